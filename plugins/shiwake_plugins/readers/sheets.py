"""Tells the sheets that hold rows of data from a cover, a summary or a list of categories."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from shiwake import Source
from shiwake.plugin import ColumnRequest
from shiwake_plugins.readers.headers import CLEAR_EVIDENCE, Header, RawRow, filled_width
from shiwake_plugins.readers.totals import FOOT_ROWS, total_rows


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    records: list[RawRow]
    header: Header | None

    @cached_property
    def rows(self) -> list[Any]:
        start = self.header.number if self.header else 0
        rows = [(number, cells) for number, cells in self.records[start:] if filled_width(cells)]
        totals = total_rows(rows[-FOOT_ROWS:], rows)
        return [cells for number, cells in rows if number not in totals]

    @cached_property
    def columns(self) -> dict[str, int]:
        """The position of each column that has a name."""
        cells = self.header.cells if self.header else ()
        return {name: column for column, x in enumerate(cells) if (name := str(x).strip())}

    def values(self, name: str) -> list[Any]:
        return [cell for cells in self.rows if (cell := cells[self.columns[name]]) != ""]

    def rank(self, source: Source) -> tuple[int, int]:
        """How well its header has the names that were asked for, and then the usual ones."""
        if self.header is None:
            return 0, 0
        asked = source.columns.evidence(self.columns) - ColumnRequest().evidence(self.columns)
        return asked, min(self.header.evidence, CLEAR_EVIDENCE)

    def resembles(self, other: Sheet) -> bool:
        return 2 * len(self.columns.keys() & other.columns.keys()) > len(self.columns)

    def lists_values_of(self, other: Sheet) -> bool:
        """Whether it is another kind of table, with one row for each category of the other."""
        if len(self.columns.keys() & other.columns.keys()) > 1:
            return False
        lists = {name: self.values(name) for name in self.columns}
        keys = {name: set(x) for name, x in lists.items() if 1 < len(set(x)) == len(x)}
        for name in other.columns if keys else ():
            values = other.values(name)
            if not values and name in keys:  # No row has its category yet.
                return True
            used = {value for value in values if isinstance(value, str)}
            if 1 < len(used) < len(values) and any(
                2 * len(used & key) > len(used) for key in keys.values()
            ):
                return True
        return False


def data_sheets(sheets: list[Sheet], source: Source) -> list[Sheet]:
    """The sheets with the best headers, and those with mostly the same columns as one of them."""
    filled = [sheet for sheet in sheets if sheet.rows and sheet.header]
    tables = [
        sheet
        for sheet in filled
        if not any(sheet.lists_values_of(other) for other in filled if other is not sheet)
    ]
    # A table with no rows yet is still more likely to be meant than a cover.
    headed = [sheet for sheet in sheets if sheet.header]
    candidates = tables or headed or [sheet for sheet in sheets if sheet.rows] or sheets[:1]
    best = max((sheet.rank(source) for sheet in candidates), default=None)
    likely = [sheet for sheet in candidates if sheet.rank(source) == best]
    return [sheet for sheet in candidates if sheet in likely or any(map(sheet.resembles, likely))]
