"""The rows that a command gives back."""

import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count

from shiwake._util.wording import listed
from shiwake.errors import ShiwakeWarning

Values = Mapping[str, object]


@dataclass(frozen=True)
class LazyRows:
    """A known number of rows, which are made as they are written, and so can be had only once."""

    rows: Iterator[Values]
    count: int

    def __iter__(self) -> Iterator[Values]:
        return self.rows

    def __len__(self) -> int:
        return self.count


@dataclass(frozen=True)
class Table:
    """Named columns, and rows that may each lack some of them."""

    columns: Sequence[str]
    rows: Sequence[Values] | LazyRows

    def grid(self) -> Iterator[Sequence[object]]:
        """The header and then each row, with None where a row has no value."""
        yield self.columns
        for row in self.rows:
            yield [row.get(column) for column in self.columns]

    def with_columns(self, added: Mapping[str, Sequence[object]]) -> "Table":
        """Add columns on the right."""
        names = free_names(added, self.columns)
        rows = extended(self.rows, dict(zip(names, added.values(), strict=True)))
        return Table([*self.columns, *names], list(rows))


def free_names(wanted: Collection[str], columns: Sequence[str]) -> list[str]:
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


def extended(rows: Iterable[Values], added: Mapping[str, Sequence[object]]) -> Iterator[Values]:
    """Each row, with its value in each of the added columns."""
    for row, *values in zip(rows, *added.values(), strict=True):
        yield {**row, **dict(zip(added, values, strict=True))}
