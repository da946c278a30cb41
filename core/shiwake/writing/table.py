"""The table of results that a command writes."""

import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count

from shiwake._util.wording import listed
from shiwake.errors import ShiwakeWarning

Record = Mapping[str, object]


@dataclass(frozen=True)
class LazyRows:
    """A known number of rows, generated as they are written. They can be iterated only once."""

    rows: Iterator[Record]
    count: int

    def __iter__(self) -> Iterator[Record]:
        return self.rows

    def __len__(self) -> int:
        return self.count


@dataclass(frozen=True)
class ResultTable:
    """Named columns, and rows that may each lack some of them."""

    columns: Sequence[str]
    rows: Sequence[Record] | LazyRows

    def grid(self) -> Iterator[Sequence[object]]:
        """The header and then each row, with None where a row has no value."""
        yield self.columns
        for row in self.rows:
            yield [row.get(column) for column in self.columns]

    def with_columns(self, added: Mapping[str, Sequence[object]]) -> "ResultTable":
        """Add columns on the right."""
        names = unused_names(added, self.columns)
        rows = add_columns(self.rows, names, added.values())
        return ResultTable([*self.columns, *names], list(rows))


def unused_names(wanted: Collection[str], columns: Sequence[str]) -> list[str]:
    """Names for new columns. If one is taken they all get a number, and a warning says so."""
    suffixes = chain([""], (f"_{number}" for number in count(2)))
    candidates = ([name + suffix for name in wanted] for suffix in suffixes)
    names = next(filter(set(columns).isdisjoint, candidates))
    if taken := [name for name in wanted if name in columns]:
        warnings.warn(
            f"The input already has {listed(taken)}, kept unchanged. "
            f"The new columns are {listed(names)}.",
            ShiwakeWarning,
            stacklevel=3,
        )
    return names


def add_columns(
    rows: Iterable[Record], names: Sequence[str], columns: Iterable[Sequence[object]]
) -> Iterator[Record]:
    """Each row, with its value in each of the new columns."""
    for row, *values in zip(rows, *columns, strict=True):
        yield {**row, **dict(zip(names, values, strict=True))}
