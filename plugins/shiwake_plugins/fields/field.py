"""A field's options, and parsing its column of values."""

import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np

from shiwake import DataError
from shiwake.plugin import Array, FieldValueError, counted, listed
from shiwake_plugins.fields.values import normalize_cell, parse_category, parse_list, parse_number

KINDS = ("number", "category", "tags", "vector")
AUTO_KIND = "auto"
OPTIONS = ("kind", "separator", "decimal", "cased")

_PARSE_ERRORS = (ValueError, TypeError, OverflowError)


@dataclass(frozen=True)
class Field:
    name: str
    kind: str = AUTO_KIND
    separator: str = ","
    decimal: str | None = None
    cased: bool = False
    trailing_zeros: bool = True

    @classmethod
    def of(cls, name: object, spec: Any) -> Field:
        """Build from a kind, a `(kind, options)` pair, or a mapping of options with a "kind"."""
        match spec:
            case [kind, Mapping() as options]:
                options = {"kind": kind, **options}
            case Mapping():
                options = spec
            case _:
                options = {"kind": spec or AUTO_KIND}
        if unknown := [key for key in options if key not in OPTIONS]:
            raise ValueError(f"a field has the options {listed(OPTIONS)}, not {unknown[0]!r}.")
        field = cls(str(name), **options)
        if field.kind not in (*KINDS, AUTO_KIND):
            raise ValueError(
                f"the kind of {name!r} must be one of {', '.join(KINDS)} or {AUTO_KIND}, "
                f"not {field.kind!r}."
            )
        if not (isinstance(field.separator, str) and field.separator):
            raise ValueError(f"the separator of {name!r} must be text, not {field.separator!r}.")
        if field.decimal not in (None, ".", ","):
            raise ValueError(f'the decimal of {name!r} must be "." or ",", not {field.decimal!r}.')
        if not isinstance(field.cased, bool):
            raise ValueError(f"cased for {name!r} must be true or false, not {field.cased!r}.")
        return field

    def key(self, name: str) -> str:
        """What all the spellings of a category or a tag share."""
        return name if self.cased else name.casefold()

    def numbers(self, values: list[Any]) -> Array:
        """Parse the values as floats, shape (n_rows,). A missing one is NaN."""
        if self.decimal != ",":
            with suppress(*_PARSE_ERRORS):
                return np.fromiter(values, np.float64, len(values))
        parse = partial(parse_number, decimal=self.decimal)
        return np.array(self._parse_each(parse, values, "a number"), np.float64)

    def names(self, values: list[Any]) -> list[str]:
        return self._parse_each(self._category_parser(), values, "one category")

    def _category_parser(self) -> Callable[[Any], str]:
        parse = partial(parse_category, trailing_zeros=self.trailing_zeros)
        return lru_cache(None, typed=True)(parse)

    def tags(self, values: list[Any]) -> list[list[str]]:
        name = self._category_parser()

        def of_items(items: list[Any]) -> list[str]:
            return list({self.key(tag): tag for tag in map(name, items) if tag}.values())

        @lru_cache(None)
        def of_text(text: str) -> list[str]:
            items = parse_list(text)
            separator = normalize_cell(self.separator) or self.separator
            return of_items(normalize_cell(text).split(separator) if items is None else items)

        def of_value(value: Any) -> list[str]:
            if isinstance(value, str):
                return of_text(value)
            return of_items([value] if (items := parse_list(value)) is None else items)

        return self._parse_each(of_value, values, "a list of tags")

    def vectors(self, values: list[Any], length: int | None) -> Array:
        """Parse the values as vectors, shape (n_rows, length). A missing one is a row of NaN.

        If `length` is None, the most common length is required of them all.
        """
        vectors = self._parse_each(self._vector, values, "a vector")
        lengths = np.fromiter(map(len, vectors), np.int64, len(vectors))
        if length is None:
            length = int(np.bincount(lengths, lengths > 0, 1).argmax())
        if length and (wrong := np.flatnonzero((lengths != length) & (lengths > 0))).size:
            raise FieldValueError(
                f"The field {self.name!r} holds vectors of {counted(length, 'number')}, but "
                f"{_quote_value(values[wrong[0]])} has {lengths[wrong[0]]:,}.",
                self.name,
            )
        table = np.full((len(values), length), np.nan)
        if length and lengths.any():
            table[lengths > 0] = [vector for vector in vectors if len(vector)]
        return table

    def _vector(self, value: Any) -> Array:
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            return value.ravel()
        if (items := parse_list(value)) is None:
            items = [value]
            if isinstance(value, str):
                items = re.split(rf"\s*{re.escape(self.separator)}\s*|\s+", value.strip())
        vector = self.numbers(items)
        return vector[:0] if len(vector) == 1 and math.isnan(vector[0]) else vector

    def _parse_each[T](self, parse: Callable[[Any], T], values: list[Any], wanted: str) -> list[T]:
        results = []
        for value in values:
            try:
                results.append(parse(value))
            except DataError:
                raise
            except _PARSE_ERRORS:
                raise FieldValueError(
                    f"The field {self.name!r} holds {_quote_value(value)}, which is not {wanted}. "
                    f"{self._advice(value)}",
                    self.name,
                ) from None
        return results

    def _advice(self, value: Any) -> str:
        if isinstance(value, str) and re.fullmatch(r"[-+]?\d+([,. ']\d+)+", normalize_cell(value)):
            return (
                f"If it is one, name the decimal mark: --field '{self.name}:number(decimal=\".\")' "
                'for 1,234.5, or decimal="," for 1.234,5.'
            )
        return f"Mend it, or train with another kind for the field: {', '.join(KINDS)}."


def _quote_value(value: Any) -> str:
    return listed([value if isinstance(value, str) else str(value)])
