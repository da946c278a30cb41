"""The table of results that a command writes."""

import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count

from shiwake._util.wording import listed
from shiwake.errors import ShiwakeWarning

Record = Mapping[str, object]


@dataclass(frozen=True)
class LazyRows:
    """A known number of rows, made a batch at a time as they are written, and only once."""

    batches: Iterator[Sequence[Record]]
    count: int

    def __iter__(self) -> Iterator[Record]:
        return chain.from_iterable(self.batches)

    def __len__(self) -> int:
        return self.count


@dataclass(frozen=True)
class ResultTable:
    """Named columns, and rows that may each lack some of them.

    Attributes:
        flag: In a workbook, the rows that have a value in this column are highlighted.
        choices: In a workbook, these columns are for a person to fill in, from a list.
    """

    columns: Sequence[str]
    rows: Sequence[Record] | LazyRows
    flag: str | None = None
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def grid(self) -> Iterator[Sequence[object]]:
        """The header and then each row, with None where a row has no value."""
        for columns in self.column_batches():
            yield from zip(*columns, strict=True)

    def column_batches(self) -> Iterator[list[list[object]]]:
        """The same as a list for each column: of the header, and then of each batch of rows."""
        yield [[column] for column in self.columns]
        for rows in self.rows.batches if isinstance(self.rows, LazyRows) else [self.rows]:
            yield [[row.get(column) for row in rows] for column in self.columns]

    def with_columns(self, added: Mapping[str, Sequence[object]]) -> ResultTable:
        """Add columns on the right."""
        names = unused_names(added, self.columns)
        rows = [
            {**row, **dict(zip(names, values, strict=True))}
            for row, *values in zip(self.rows, *added.values(), strict=True)
        ]
        return ResultTable([*self.columns, *names], rows)


def unused_names(wanted: Collection[str], columns: Sequence[str]) -> list[str]:
    """Names for new columns. If one is taken they all get a number, and a warning says so."""
    suffixes = chain([""], (f"_{number}" for number in count(2)))
    candidates = ([name + suffix for name in wanted] for suffix in suffixes)
    present = set(map(str.casefold, columns))  # A table in Excel ignores case in its headings.
    names = next(filter(present.isdisjoint, candidates))
    if taken := [name for name in columns if name.casefold() in wanted]:
        warnings.warn(
            f"The input already has {listed(taken)}, kept unchanged. "
            f"The new columns are {listed(names)}.",
            ShiwakeWarning,
            stacklevel=3,
        )
    return names


def added_suffix(columns: Collection[str], wanted: Sequence[str]) -> str | None:
    """The number that `unused_names` last gave to these names, or None if they are not there."""
    suffixes = (x.removeprefix(wanted[0]) for x in columns if x.startswith(wanted[0]))
    found = [suffix for suffix in suffixes if all(name + suffix in columns for name in wanted)]
    return found[-1] if found else None
