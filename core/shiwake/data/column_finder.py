"""Looks up the columns of one table by their names."""

import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from shiwake._util.wording import listed, option
from shiwake.data.column_contents import ColumnContents
from shiwake.data.column_names import normalize_name
from shiwake.errors import DataError

Sample = Sequence[Mapping[str, Any]]
"""Some rows from all over a table."""


@dataclass(frozen=True)
class ColumnFinder:
    """Finds a column for a role, "text" or "label".

    Attributes:
        origin: What errors call the table.
        taken: The columns that have another role, and so are found only when they are named.
    """

    names: Sequence[str]
    origin: str
    sample: Sample = ()
    taken: Collection[str] = ()
    _contents: dict[str, ColumnContents] = field(default_factory=dict)

    def without(self, columns: Iterable[str]) -> Self:
        return replace(self, taken={*self.taken, *columns})

    @property
    def free(self) -> list[str]:
        return [name for name in self.names if name not in self.taken]

    def contents(self, name: str) -> ColumnContents:
        if name not in self._contents:
            self._contents[name] = ColumnContents([row.get(name) for row in self.sample])
        return self._contents[name]

    def named(self, name: str, role: str) -> str:
        if (column := self.find(name, role)) is None:
            raise self.error(f"there is no column called {name!r}", role)
        return column

    def find(self, name: str, role: str) -> str | None:
        """By its name, or else its position from 1."""
        positions = {str(position): column for position, column in enumerate(self.names, 1)}
        return self.by_name(name, role) or positions.get(name)

    def by_name(self, name: str, role: str) -> str | None:
        if name in self.names:
            return name
        return self.only(replace(self, taken=()).among({normalize_name(name)}), role)

    def among(self, names: Collection[str]) -> list[str]:
        return [name for name in self.free if normalize_name(name) in names]

    def only(self, candidates: Sequence[str], role: str) -> str | None:
        if candidates[1:]:
            raise self.error(f"{listed(candidates)} could each be the {role}", role)
        return candidates[0] if candidates else None

    def error(self, problem: str, role: str, advice: str = "") -> DataError:
        return DataError(
            f"{self.origin}: {problem}. Its columns are {listed(self.names) or 'none'}. "
            f"Name the {role} column with {option(f'{role}_column')}. {advice}".rstrip()
        )


def as_options(role: str, columns: Iterable[str]) -> str:
    """What to type in a shell to name these columns."""
    return " ".join(f"--{role}-column {_quoted(column)}" for column in columns)


def _quoted(name: str) -> str:
    return name if name.isalnum() else shlex.quote(name)  # shlex would quote all Japanese.
