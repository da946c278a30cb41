"""One field: how it was asked for, and reading its values in every row."""

import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, TypeVar

import numpy as np

from shiwake import DataError
from shiwake.plugin import Array, counted, listed
from shiwake_plugins.fields.values import listed_items, name_of, number_of, tidy

KINDS = ("number", "category", "tags", "vector")
AUTO = "auto"

Result = TypeVar("Result")
_UNREADABLE = (ValueError, TypeError, OverflowError)


@dataclass(frozen=True)
class Field:
    name: str
    kind: str = AUTO
    separator: str = ","
    decimal: str | None = None

    @classmethod
    def of(cls, name: object, spec: Any) -> "Field":
        """From a kind, a `(kind, options)` pair, or a table of options with "kind" among them."""
        match spec:
            case [kind, Mapping() as options]:
                options = {"kind": kind, **options}
            case Mapping():
                options = spec
            case _:
                options = {"kind": spec or AUTO}
        if unknown := [key for key in options if key not in ("kind", "separator", "decimal")]:
            raise ValueError(f"a field has a kind, a separator and a decimal, not {unknown[0]!r}.")
        field = cls(str(name), **options)
        if field.kind not in (*KINDS, AUTO):
            raise ValueError(
                f"the kind of {name!r} must be one of {', '.join(KINDS)} or {AUTO}, "
                f"not {field.kind!r}."
            )
        if not (isinstance(field.separator, str) and field.separator):
            raise ValueError(f"the separator of {name!r} must be text, not {field.separator!r}.")
        if field.decimal not in (None, ".", ","):
            raise ValueError(f'the decimal of {name!r} must be "." or ",", not {field.decimal!r}.')
        return field

    def numbers(self, values: list[Any]) -> Array:
        """NaN for each that is missing."""
        if self.decimal != ",":
            with suppress(*_UNREADABLE):
                return np.fromiter(values, np.float64, len(values))
        read = partial(number_of, decimal=self.decimal)
        return np.array(self._each(read, values, "a number"), np.float64)

    def names(self, values: list[Any]) -> list[str]:
        return self._each(lru_cache(None, typed=True)(name_of), values, "one category")

    def tags(self, values: list[Any]) -> list[list[str]]:
        name = lru_cache(None, typed=True)(name_of)

        def of_items(items: list[Any]) -> list[str]:
            return list(filter(None, dict.fromkeys(map(name, items))))

        @lru_cache(None)
        def of_text(text: str) -> list[str]:
            items = listed_items(text)
            separator = tidy(self.separator) or self.separator
            return of_items(tidy(text).split(separator) if items is None else items)

        def of_value(value: Any) -> list[str]:
            if isinstance(value, str):
                return of_text(value)
            return of_items([value] if (items := listed_items(value)) is None else items)

        return self._each(of_value, values, "a list of tags")

    def vectors(self, values: list[Any], length: int | None) -> Array:
        """A row for each, of NaN if it is missing. With no `length`, the commonest one holds."""
        vectors = self._each(self._vector, values, "a vector")
        lengths = np.fromiter(map(len, vectors), np.int64, len(vectors))
        if length is None:
            length = int(np.bincount(lengths, lengths > 0, 1).argmax())
        if length and (wrong := np.flatnonzero((lengths != length) & (lengths > 0))).size:
            raise DataError(
                f"The field {self.name!r} holds vectors of {counted(length, 'number')}, but "
                f"{_shown(values[wrong[0]])} has {lengths[wrong[0]]:,}."
            )
        table = np.full((len(values), length), np.nan)
        if length and lengths.any():
            table[lengths > 0] = [vector for vector in vectors if len(vector)]
        return table

    def _vector(self, value: Any) -> Array:
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            return value.ravel()
        if (items := listed_items(value)) is None:
            items = [value]
            if isinstance(value, str):
                items = re.split(rf"\s*{re.escape(self.separator)}\s*|\s+", value.strip())
        vector = self.numbers(items)
        return vector[:0] if len(vector) == 1 and math.isnan(vector[0]) else vector

    def _each(self, read: Callable[[Any], Result], values: list[Any], wanted: str) -> list[Result]:
        results = []
        for value in values:
            try:
                results.append(read(value))
            except DataError:
                raise
            except _UNREADABLE:
                raise DataError(
                    f"The field {self.name!r} holds {_shown(value)}, which is not {wanted}. "
                    f"{self._remedy(value)}"
                ) from None
        return results

    def _remedy(self, value: Any) -> str:
        if isinstance(value, str) and re.fullmatch(r"[-+]?\d+([,. ']\d+)+", tidy(value)):
            return (
                f"If it is one, name the decimal mark: --field '{self.name}:number(decimal=\".\")' "
                'for 1,234.5, or decimal="," for 1.234,5.'
            )
        return f"Mend it, or train with another kind for the field: {', '.join(KINDS)}."


def _shown(value: Any) -> str:
    return listed([value if isinstance(value, str) else str(value)])
