"""The encoders of numeric fields (numbers, vectors) and categorical ones (categories, tags)."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from shiwake.plugin import Array, Masker, checked_array, offsets_of
from shiwake_plugins.fields.field import Field
from shiwake_plugins.fields.pseudonyms import ALL_BUCKETS, Pseudonyms
from shiwake_plugins.fields.scaling import QuantileScaler

FieldValues = Mapping[str, list[Any]]

NUMBER_RANGE = 2.0
"""Scaled to this range, a number has about the variance of a balanced binary feature."""
FEWEST_TO_SHOW, LEAST_SHARE_TO_SHOW = 3, 0.01
"""A value in fewer training rows may be a customer's name, so a server does not list it."""
MAX_COMPLEMENTED = 32
"""With up to this many numeric columns, each column `x` also gets a complement, `(1 - x)²`.

Naive Bayes and cosine similarity see only the proportions within a row, and a single number has
none. The square also lets a linear model favour the middle of the range.
"""


class CooEntries(NamedTuple):
    """Nonzero features in coordinate form. `known` counts each row's fields with a known value."""

    rows: Array
    columns: Array
    values: Array
    known: Array


class ColumnDescription(NamedTuple):
    """What a column's low and high values mean, in words."""

    low: str
    high: str


@dataclass
class NumericEncoder:
    """Encodes numbers and vectors as scaled columns, their complements, and missing indicators.

    Attributes:
        lengths: The number of scaled columns of each field, shape (n_fields,).
        with_missing: The indices of the fields that had missing values in training. They are saved
            as "gappy".
    """

    fields: Sequence[Field]
    lengths: Array
    with_missing: Array
    scaler: QuantileScaler

    @classmethod
    def fit_transform(
        cls, fields: Sequence[Field], table: FieldValues, rows: int
    ) -> tuple[NumericEncoder, CooEntries]:
        numbers, lengths = _parse_numeric(fields, repeat(None), table, rows)
        missing = _missing_mask(numbers, lengths)
        encoder = cls(fields, lengths, np.flatnonzero(missing.any(0)), QuantileScaler.fit(numbers))
        return encoder, encoder._encode(numbers, missing)

    @classmethod
    def from_state(cls, fields: Sequence[Field], state: dict[str, Any]) -> NumericEncoder:
        lengths = checked_array(state["lengths"], np.int64, (len(fields),), below=2**31)
        if any(field.kind == "number" and n != 1 for field, n in zip(fields, lengths, strict=True)):
            raise ValueError("a number has several columns")
        with_missing = checked_array(state["gappy"], np.int64, (None,), below=len(fields))
        return cls(
            fields, lengths, with_missing, QuantileScaler.from_state(state, int(lengths.sum()))
        )

    def to_state(self) -> dict[str, Any]:
        scaler = {"knots": self.scaler.knots, "medians": self.scaler.medians}
        return {"lengths": self.lengths, "gappy": self.with_missing, **scaler}

    @property
    def field_indices(self) -> Array:
        """The index of each output column's field."""
        numbers = np.repeat(np.arange(len(self.fields)), self.lengths)
        return np.concatenate([numbers, numbers[: self.n_complements], self.with_missing])

    @property
    def n_numbers(self) -> int:
        return len(self.scaler.medians)

    @property
    def n_complements(self) -> int:
        return self.n_numbers if self.n_numbers <= MAX_COMPLEMENTED else 0

    def transform(self, table: FieldValues, rows: int) -> CooEntries:
        numbers, _ = _parse_numeric(self.fields, iter(self.lengths.tolist()), table, rows)
        return self._encode(numbers, _missing_mask(numbers, self.lengths))

    def _encode(self, numbers: Array, missing: Array) -> CooEntries:
        scaled = self.scaler.transform(numbers)
        complement = (1 - scaled[:, : self.n_complements]) ** 2
        values = np.hstack(
            [NUMBER_RANGE * scaled, NUMBER_RANGE * complement, missing[:, self.with_missing]]
        )
        rows, columns = filled = np.nonzero(values)
        return CooEntries(rows, columns, values[filled], (~missing).sum(axis=1))

    @cached_property
    def _names(self) -> list[str]:
        return [
            f"{field.name}[{index}]" if field.kind == "vector" else field.name
            for field, length in zip(self.fields, self.lengths.tolist(), strict=True)
            for index in range(length)
        ]

    def descriptions(self) -> Iterator[ColumnDescription]:
        for name in self._names:
            yield ColumnDescription(f"low {name}", f"high {name}")
        for name in self._names[: self.n_complements]:
            yield ColumnDescription(f"high {name}", f"low {name}")
        for index in self.with_missing.tolist():
            yield _describe_missing(self.fields[index])

    def describe_threshold(self, column: int, value: float) -> tuple[str, str] | None:
        """Describe both sides of a threshold in the field's own units. None for an indicator."""
        if column >= self.n_numbers + self.n_complements:
            return None
        complement, column = divmod(column, self.n_numbers)
        share = max(value / NUMBER_RANGE, 0)
        limit = self.scaler.inverse_transform(column, 1 - share**0.5 if complement else share)
        name = self._names[column]
        sides = [f"{name} {sign} {limit!r}".removesuffix(".0") for sign in ("<=", ">")]
        if self.field_indices[column] in self.with_missing:
            sides[int(self.scaler.medians[column] > limit)] += " (or missing)"
        return sides[complement], sides[1 - complement]


def _parse_numeric(
    fields: Sequence[Field], lengths: Iterator[int | None], table: FieldValues, rows: int
) -> tuple[Array, Array]:
    """Parse the fields into an array (n_rows, n_numbers), and give each field's length."""
    parts = [
        field.vectors(table[field.name], length).T
        if field.kind == "vector"
        else field.numbers(table[field.name])[None]
        for field, length in zip(fields, lengths, strict=False)
    ]
    return np.concatenate([np.empty((0, rows)), *parts]).T, np.fromiter(map(len, parts), np.int64)


def _missing_mask(numbers: Array, lengths: Array) -> Array:
    """A mask of shape (n_rows, n_fields), true where all of a field's numbers are NaN."""
    missing = np.ones((len(numbers), len(lengths)), bool)
    if lengths.any():
        starts = offsets_of(lengths)[:-1][lengths > 0]
        missing[:, lengths > 0] = np.logical_and.reduceat(np.isnan(numbers), starts, axis=1)
    return missing


class CategoricalEncoder:
    """One-hot encodes categories, and multi-hot encodes tags. "" is the missing category."""

    def __init__(
        self, fields: Sequence[Field], names: list[list[str]], buckets: int, common: Iterable[int]
    ) -> None:
        """`common` are the columns of the values that many training rows have."""
        self.fields, self.names, self._common = fields, names, frozenset(common)
        starts = offsets_of(list(map(len, names))).tolist()
        self._columns = [
            {name: column for column, name in enumerate(each, start)}
            for each, start in zip(names, starts, strict=False)
        ]
        self._spellings = list(map(_spellings, fields, names, strict=True))
        self._pseudonyms = Pseudonyms(chain.from_iterable(names), buckets, _all_cased(fields))

    @classmethod
    def fit_transform(
        cls, fields: Sequence[Field], table: FieldValues, rows: int, masker: Masker
    ) -> tuple[CategoricalEncoder, CooEntries]:
        """In the result, a name is known only if another row has it too, as for a new row."""
        parsed = [_parse_categorical(field, table) for field in fields]
        pseudonyms = Pseudonyms.fit([names for _, names in parsed], masker, _all_cased(fields))
        parsed = [(row_indices, pseudonyms.apply(names)) for row_indices, names in parsed]
        counts = [Counter(filter(pseudonyms.names.__contains__, names)) for _, names in parsed]
        sizes = np.array([each[name] * (name != "") for each in counts for name in sorted(each)])
        common = np.flatnonzero(sizes >= max(FEWEST_TO_SHOW, LEAST_SHARE_TO_SHOW * rows)).tolist()
        encoder = cls(fields, [sorted(each) for each in counts], pseudonyms.buckets, common)
        # The last entry is for the column -1, of a name that was not kept.
        return encoder, encoder._encode(parsed, rows, np.append(sizes > 1, False))

    @classmethod
    def from_state(cls, fields: Sequence[Field], state: dict[str, Any]) -> CategoricalEncoder:
        names, buckets = state["marks"], state.get("buckets", ALL_BUCKETS)
        if type(buckets) is not int or not 0 <= buckets <= ALL_BUCKETS:
            raise ValueError("the number of hashes for pseudonyms is out of range")
        if len(names) != len(fields) or any(each != sorted(set(map(str, each))) for each in names):
            raise ValueError("the categories and tags do not suit the fields")
        # Where a file does not say so, case was not ignored and trailing zeros were.
        uncased, zeros = state.get("uncased", ()), bool(state.get("trailing_zeros"))
        fields = [replace(x, cased=x.name not in uncased, trailing_zeros=zeros) for x in fields]
        return cls(fields, names, buckets, map(int, state.get("common", ())))

    def to_state(self) -> dict[str, Any]:
        state: dict[str, Any] = {"marks": self.names, "buckets": self._pseudonyms.buckets}
        state["common"] = sorted(self._common)
        if any(field.trailing_zeros for field in self.fields):
            state["trailing_zeros"] = True
        uncased = [field.name for field in self.fields if not field.cased]
        return state | {"uncased": uncased} if uncased else state

    def values_to_show(self, masker: Masker) -> Iterator[tuple[str, list[str], bool]]:
        """Each field's name, its common values but no contact detail, and whether those are all."""
        for field, columns in zip(self.fields, self._columns, strict=True):
            names = list(filter(None, columns))
            shown = [
                name
                for name in names
                if columns[name] in self._common
                and not (self._pseudonyms.is_pseudonym(name) or masker.find(name))
            ]
            yield field.name, shown, len(shown) == len(names)

    @property
    def field_indices(self) -> Array:
        """The index of each output column's field."""
        return np.repeat(np.arange(len(self.fields)), np.fromiter(map(len, self.names), np.int64))

    def transform(self, table: FieldValues, rows: int) -> CooEntries:
        parsed = map(_parse_categorical, self.fields, repeat(table), self._spellings)
        return self._encode([(at, self._pseudonyms.apply(names)) for at, names in parsed], rows)

    def _encode(
        self, parsed: list[tuple[Array, list[str]]], rows: int, is_known: Array | None = None
    ) -> CooEntries:
        all_rows, all_columns = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        known = np.zeros(rows)
        for (row_indices, names), column_of in zip(parsed, self._columns, strict=True):
            columns = np.fromiter(map(column_of.get, names, repeat(-1)), np.int64, len(names))
            seen = columns >= 0
            all_rows.append(row_indices[seen])
            all_columns.append(columns[seen])
            seen &= columns != column_of.get("", -1) if is_known is None else is_known[columns]
            names_per_row = np.bincount(row_indices, minlength=rows).clip(1)
            known += np.bincount(row_indices, seen, rows) / names_per_row
        columns = np.concatenate(all_columns)
        return CooEntries(np.concatenate(all_rows), columns, np.ones(len(columns)), known)

    def descriptions(self) -> Iterator[ColumnDescription]:
        for field, names in zip(self.fields, self.names, strict=True):
            signs = ("lacks", "has") if field.kind == "tags" else ("!=", "=")
            for name in names:
                low, high = (f"{field.name} {sign} {name}" for sign in signs)
                yield ColumnDescription(low, high) if name else _describe_missing(field)


def _parse_categorical(
    field: Field, table: FieldValues, spellings: dict[str, str] | None = None
) -> tuple[Array, list[str]]:
    """A field's categories or tags, flattened: `(row indices, names)`.

    Each name is respelled as in training or, without `spellings`, in its commonest way here.
    """
    values = table[field.name]
    if field.kind == "category":
        rows, names = np.arange(len(values)), field.names(values)
    else:
        tags = field.tags(values)
        counts = np.fromiter(map(len, tags), np.int64, len(tags))
        rows, names = np.repeat(np.arange(len(tags)), counts), list(chain.from_iterable(tags))
    if spellings is None:
        uses = Counter(names)
        spellings = _spellings(field, sorted(uses, key=lambda name: (uses[name], name)))
    respelled = {name: spellings.get(field.key(name), name) for name in set(names)}
    return rows, list(map(respelled.__getitem__, names))


def _spellings(field: Field, names: Iterable[str]) -> dict[str, str]:
    """The last of the names that have each key."""
    return {field.key(name): name for name in names}


def _all_cased(fields: Sequence[Field]) -> bool:
    return all(field.cased for field in fields)


def _describe_missing(field: Field) -> ColumnDescription:
    return ColumnDescription(f"{field.name} is given", f"{field.name} is missing")
