"""The two halves of the block: columns that measure, and columns that are there or not."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from shiwake.plugin import Array, checked_array, offsets_of
from shiwake_plugins.fields.field import Field
from shiwake_plugins.fields.scaling import Scaling

Table = Mapping[str, list[Any]]

NUMBER_RANGE = 2.0
"""At this range a number varies about as much as a column of 0 and 1 in equal shares."""
FEW_NUMBERS = 32
"""Up to this many columns of numbers, each is mirrored by one that is high where it is low.

Naive Bayes and cosines see only the proportions within a row, and a lone number has none. The
mirror is curved, which lets a linear model favour the middle.
"""


class Cells(NamedTuple):
    """The values that are not zero, and how many of each row's fields hold something known."""

    rows: Array
    columns: Array
    values: Array
    known: Array


class Wording(NamedTuple):
    """A column's name, and what its low and its high values say."""

    name: str
    low: str
    high: str


@dataclass
class Measures:
    """A column for each number and each place of a vector, any mirrors, and a mark for gaps.

    Attributes:
        lengths: The number of columns of each field.
        gappy: The places among `fields` of those that some training rows missed.
    """

    fields: Sequence[Field]
    lengths: Array
    gappy: Array
    scaling: Scaling

    @classmethod
    def learn(cls, fields: Sequence[Field], table: Table, rows: int) -> tuple["Measures", Cells]:
        numbers, lengths = _read(fields, repeat(None), table, rows)
        missing = _missing(numbers, lengths)
        measures = cls(fields, lengths, np.flatnonzero(missing.any(0)), Scaling.learn(numbers))
        return measures, measures._cells(numbers, missing)

    @classmethod
    def restore(cls, fields: Sequence[Field], state: dict[str, Any]) -> "Measures":
        lengths = checked_array(state["lengths"], np.int64, (len(fields),), below=2**31)
        if any(field.kind == "number" and n != 1 for field, n in zip(fields, lengths, strict=True)):
            raise ValueError("a number has several columns")
        gappy = checked_array(state["gappy"], np.int64, (None,), below=len(fields))
        return cls(fields, lengths, gappy, Scaling.restore(state, int(lengths.sum())))

    def state(self) -> dict[str, Any]:
        scaling = {"knots": self.scaling.knots, "medians": self.scaling.medians}
        return {"lengths": self.lengths, "gappy": self.gappy, **scaling}

    @property
    def owners(self) -> Array:
        """For each column, the place of its field."""
        numbers = np.repeat(np.arange(len(self.fields)), self.lengths)
        return np.concatenate([numbers, numbers[: self.mirrors], self.gappy])

    @property
    def count(self) -> int:
        return len(self.scaling.medians)

    @property
    def mirrors(self) -> int:
        return self.count if self.count <= FEW_NUMBERS else 0

    def cells(self, table: Table, rows: int) -> Cells:
        numbers, _ = _read(self.fields, iter(self.lengths.tolist()), table, rows)
        return self._cells(numbers, _missing(numbers, self.lengths))

    def _cells(self, numbers: Array, missing: Array) -> Cells:
        scaled = self.scaling.apply(numbers)
        mirrored = (1 - scaled[:, : self.mirrors]) ** 2
        values = np.hstack([NUMBER_RANGE * scaled, NUMBER_RANGE * mirrored, missing[:, self.gappy]])
        rows, columns = filled = np.nonzero(values)
        return Cells(rows, columns, values[filled], (~missing).sum(axis=1))

    @cached_property
    def _names(self) -> list[str]:
        return [
            f"{field.name}[{place}]" if field.kind == "vector" else field.name
            for field, length in zip(self.fields, self.lengths.tolist(), strict=True)
            for place in range(length)
        ]

    def wordings(self) -> Iterator[Wording]:
        for name in self._names:
            yield Wording(name, f"low {name}", f"high {name}")
        for name in self._names[: self.mirrors]:
            yield Wording(f"low {name}", f"high {name}", f"low {name}")
        for place in self.gappy.tolist():
            yield _gap(self.fields[place])

    def comparisons(self, column: int, value: float) -> tuple[str, str] | None:
        """A threshold in the field's own units, or None if the column only marks a gap."""
        if column >= self.count + self.mirrors:
            return None
        mirrored, column = divmod(column, self.count)
        share = max(value / NUMBER_RANGE, 0)
        limit = self.scaling.original(column, 1 - share**0.5 if mirrored else share)
        name = self._names[column]
        sides = [f"{name} {sign} {limit!r}".removesuffix(".0") for sign in ("<=", ">")]
        if self.owners[column] in self.gappy:
            sides[int(self.scaling.medians[column] > limit)] += " (or missing)"
        return sides[mirrored], sides[1 - mirrored]


def _read(
    fields: Sequence[Field], lengths: Iterator[int | None], table: Table, rows: int
) -> tuple[Array, Array]:
    parts = [
        field.vectors(table[field.name], length).T
        if field.kind == "vector"
        else field.numbers(table[field.name])[None]
        for field, length in zip(fields, lengths, strict=False)
    ]
    return np.concatenate([np.empty((0, rows)), *parts]).T, np.fromiter(map(len, parts), np.int64)


def _missing(numbers: Array, lengths: Array) -> Array:
    """For each row and field, whether it has no number at all."""
    missing = np.ones((len(numbers), len(lengths)), bool)
    if lengths.any():
        starts = offsets_of(lengths)[:-1][lengths > 0]
        missing[:, lengths > 0] = np.logical_and.reduceat(np.isnan(numbers), starts, axis=1)
    return missing


class Marks:
    """A column for each category and each tag that training rows had. "" is a missing category."""

    def __init__(self, fields: Sequence[Field], names: list[list[str]]) -> None:
        self.fields, self.names = fields, names
        starts = offsets_of(list(map(len, names))).tolist()
        self._columns = [
            {name: column for column, name in enumerate(each, start)}
            for each, start in zip(names, starts, strict=False)
        ]

    @classmethod
    def learn(cls, fields: Sequence[Field], table: Table, rows: int) -> tuple["Marks", Cells]:
        """In the cells, only a name that another row has too is known, as it is for a new row."""
        found = [_found(field, table) for field in fields]
        counts = [Counter(names) for _, names in found]
        marks = cls(fields, [sorted(each) for each in counts])
        shared = [name != "" and each[name] > 1 for each in counts for name in sorted(each)]
        return marks, marks._cells(found, rows, np.array(shared, bool))

    @classmethod
    def restore(cls, fields: Sequence[Field], names: list[list[str]]) -> "Marks":
        if len(names) != len(fields) or any(each != sorted(set(map(str, each))) for each in names):
            raise ValueError("the categories and tags do not suit the fields")
        return cls(fields, names)

    @property
    def owners(self) -> Array:
        """For each column, the place of its field."""
        return np.repeat(np.arange(len(self.fields)), np.fromiter(map(len, self.names), np.int64))

    def cells(self, table: Table, rows: int) -> Cells:
        return self._cells([_found(field, table) for field in self.fields], rows)

    def _cells(
        self, found: list[tuple[Array, list[str]]], rows: int, counted: Array | None = None
    ) -> Cells:
        all_rows, all_columns = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        known = np.zeros(rows)
        for (owners, names), places in zip(found, self._columns, strict=True):
            columns = np.fromiter(map(places.get, names, repeat(-1)), np.int64, len(names))
            seen = columns >= 0
            all_rows.append(owners[seen])
            all_columns.append(columns[seen])
            seen &= columns != places.get("", -1) if counted is None else counted[columns]
            known += np.bincount(owners, seen, rows) / np.bincount(owners, minlength=rows).clip(1)
        columns = np.concatenate(all_columns)
        return Cells(np.concatenate(all_rows), columns, np.ones(len(columns)), known)

    def wordings(self) -> Iterator[Wording]:
        for field, names in zip(self.fields, self.names, strict=True):
            signs = ("lacks", "has") if field.kind == "tags" else ("!=", "=")
            for name in names:
                low, high = (f"{field.name} {sign} {name}" for sign in signs)
                yield Wording(high, low, high) if name else _gap(field)


def _found(field: Field, table: Table) -> tuple[Array, list[str]]:
    """Every name in a field, beside the number of its row."""
    values = table[field.name]
    if field.kind == "category":
        return np.arange(len(values)), field.names(values)
    tags = field.tags(values)
    counts = np.fromiter(map(len, tags), np.int64, len(tags))
    return np.repeat(np.arange(len(tags)), counts), list(chain.from_iterable(tags))


def _gap(field: Field) -> Wording:
    missing = f"{field.name} is missing"
    return Wording(missing, f"{field.name} is given", missing)
