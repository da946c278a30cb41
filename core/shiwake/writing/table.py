"""The rows that a command gives back."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count

from shiwake.errors import ShiwakeWarning
from shiwake.reading import listed


@dataclass(frozen=True)
class Table:
    """Named columns, and rows that may each lack some of them."""

    columns: Sequence[str]
    rows: Sequence[Mapping[str, object]]

    def grid(self) -> Iterator[Sequence[object]]:
        """The header and then each row, with None where a row has no value."""
        yield self.columns
        for row in self.rows:
            yield [row.get(column) for column in self.columns]

    def with_columns(self, added: Mapping[str, Sequence[object]]) -> "Table":
        """Add columns on the right. If a name is taken, all the new names get a number."""
        suffixes = chain([""], (f"_{number}" for number in count(2)))
        candidates = ([name + suffix for name in added] for suffix in suffixes)
        names = next(filter(set(self.columns).isdisjoint, candidates))
        if taken := [name for name in added if name in self.columns]:
            warnings.warn(
                f"The input already has {listed(taken)}, kept unchanged. "
                f"The new columns are {listed(names)}.",
                ShiwakeWarning,
                stacklevel=2,
            )
        rows = [
            {**row, **dict(zip(names, values, strict=True))}
            for row, *values in zip(self.rows, *added.values(), strict=True)
        ]
        return Table([*self.columns, *names], rows)
