"""Finds the header among the first rows of a table."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from statistics import median
from typing import Any

from shiwake import Source

Cells = Sequence[Any]
RawRow = tuple[int, Cells]
"""A row's number as a spreadsheet shows it, and its cells."""

HEADER_SEARCH_ROWS = 50
"""The header must be among this many first rows."""
CLEAR_EVIDENCE = 2
"""From this value of `ColumnRequest.evidence`, a row is a header wherever it is."""
NAME = re.compile(r"(?=.*[^\W\d])[^。!?！？]{1,40}|[#№]", re.DOTALL)
"""What could name a column: it is short, has a letter, and is no sentence."""
FIGURE = re.compile(r"\D{0,5}+\d[\d\W_TZ年月日時分円件]*+")
"""A number, a date or an id."""
FEWEST_VALUES, CLEAR_CONTRAST = 3, 3
CONTRAST_WITHOUT_GROUPS = 5
"""Where no cell seems merged, a second row of names is rarer, and takes more to believe."""


@dataclass(frozen=True)
class Header:
    """The names of the columns. Of a header of two rows, `number` is that of the lower."""

    number: int
    cells: Cells
    evidence: int
    has_two_rows: bool = False

    @property
    def rank(self) -> tuple[int, bool]:
        # A title such as "Reviews" is one cell, which a header seldom is.
        return self.evidence, filled_width(self.cells) > 1


def filled_width(cells: Cells) -> int:
    """The number of cells, not counting the empty ones at the end."""
    end = len(cells)
    while end and isinstance(cells[end - 1], str) and not cells[end - 1].strip():
        end -= 1
    return end


def find_header(head: Sequence[RawRow], source: Source) -> Header | None:
    """The row, or two rows, that best name a text column and a label column."""
    candidates = []
    widest_above = position = 0
    while position < len(head):
        header = _header_at(head[position:], source)
        evidence, width = header.evidence, filled_width(header.cells)
        # Below rows as wide as itself, "question" is more likely a label than a column's name.
        placed_like_header = evidence and width > widest_above
        if evidence > CLEAR_EVIDENCE or (
            (evidence == CLEAR_EVIDENCE or placed_like_header)
            and (header.has_two_rows or not _names_recur_as_values(header.cells, head, source))
        ):
            candidates.append(header)
        widest_above = max(widest_above, width)
        position += 1 + header.has_two_rows
    return max(candidates, key=lambda header: header.rank, default=None)


def _header_at(rows: Sequence[RawRow], source: Source) -> Header:
    """The header that starts at the first of these rows, if one does."""
    number, cells = rows[0]
    evidence = source.columns.evidence(cells)
    # A line such as "Author, , Date" would pair with the upper row of the real header.
    if (pair := _two_rows_at(rows, source)) and not _two_rows_at(rows[1:], source):
        # The upper names count too: "Inquiry" may stand over names that say nothing.
        names = pair.names(source)
        evidence = max(evidence, source.columns.evidence(names))
        return Header(number + 1, names, evidence, has_two_rows=True)
    return Header(number, cells, evidence)


def _two_rows_at(rows: Sequence[RawRow], source: Source) -> _TwoRows | None:
    if not rows[1:]:
        return None
    pair, below = _TwoRows.of(rows[0][1], rows[1][1]), rows[2:]
    is_title = len(set(rows[0][1]) - {""}) < 2
    is_header = not is_title and pair.lower_is_header(below, source)
    return pair if is_header or pair.lower_is_unlike_data(below, source) else None


def _contrast(name: str, values: list[str]) -> int:
    """How unlike the values below it a cell is, from 0 to `CLEAR_CONTRAST`."""
    filled = [value for value in values if value]
    if len(filled) < FEWEST_VALUES:
        return 0
    if not name:
        return int(len(filled) == len(values))
    if _are_figures(filled):
        return CLEAR_CONTRAST
    are_categories = 3 * len(set(filled)) <= len(filled)
    return int(are_categories or 2 * len(name) < median(map(len, filled)))


def _are_figures(values: list[str]) -> bool:
    """Whether nearly all are numbers, dates or ids. A total's caption may be among them."""
    return sum(bool(FIGURE.fullmatch(value)) for value in values) >= 0.75 * len(values) > 0


def _recurs(name: object, column: int, rows: Sequence[Cells]) -> bool:
    return any(name in cells[column : column + 1] for cells in rows)


def _names_recur_as_values(cells: Cells, head: Sequence[RawRow], source: Source) -> bool:
    """Whether every name in a row is also a value of other rows, as labels are."""
    others = [other for _, other in head if other != cells]
    return all(
        _recurs(cell, position, others)
        for position, cell in enumerate(cells)
        if source.columns.evidence([cell])
    )


@dataclass(frozen=True)
class _TwoRows:
    """Two rows that may be one header. A merged cell leaves empty cells, or copies of itself."""

    upper: list[str]
    lower: list[str]

    @classmethod
    def of(cls, upper: Cells, lower: Cells) -> _TwoRows:
        pairs = list(zip_longest(upper, lower, fillvalue=""))
        return cls([str(cell).strip() for cell, _ in pairs], [str(x).strip() for _, x in pairs])

    @property
    def groups(self) -> dict[int, str]:
        """For each column under a cell that seems merged sideways, the name in that cell."""
        groups: dict[int, str] = {}
        for right in range(1, len(self.upper)):
            left = right - 1
            name = groups.get(left, self.upper[left])
            if name and self.upper[right] in ("", name) and self.lower[left] and self.lower[right]:
                groups[left] = groups[right] = name
        return groups

    def names(self, source: Source) -> list[str]:
        """The lower names, or a column's own upper name if that is usual and no lower one is.

        A name that stands under several groups is told apart by its group.
        """
        counts, groups, evidence = Counter(self.lower), self.groups, source.columns.evidence
        names = []
        for column, (above, name) in enumerate(zip(self.upper, self.lower, strict=True)):
            if column in groups:
                names.append(f"{name} ({groups[column]})" if counts[name] > 1 else name)
            else:
                is_better = evidence([above]) and not evidence(self.lower)
                names.append(above if is_better or not name else name)
        return names

    def lower_is_header(self, below: Sequence[RawRow], source: Source) -> bool:
        """Whether the lower row has names, and is not data below a column with no name."""
        if self.lower == self.upper:
            return not _names_recur_as_values(self.lower, below, source)
        groups = self.groups
        if not groups or not all(NAME.fullmatch(name) for name in self.lower if name):
            return False
        others = [cells for _, cells in below]
        if any(_recurs(self.lower[column], column, others) for column in groups):
            return False
        merged_down = all(
            name in ("", above)
            for column, (above, name) in enumerate(zip(self.upper, self.lower, strict=True))
            if above and column not in groups
        )
        return (
            merged_down
            or source.columns.evidence(self.lower) >= CLEAR_EVIDENCE
            or (source.columns.evidence(self.lower[column] for column in groups) > 0)
        )

    def lower_is_unlike_data(self, below: Sequence[RawRow], source: Source) -> bool:
        """Whether it differs from the rows below as names do, however unusual these are."""
        evidence, groups = source.columns.evidence, self.groups
        if evidence(self.upper) < max(1, evidence(self.lower)):
            return False
        if not (groups or all(self.upper + self.lower)):
            return False
        contrast = 0
        columns = zip_longest(*(cells for _, cells in below if filled_width(cells)), fillvalue="")
        for name, cells in zip(self.lower, columns, strict=False):
            values = [str(cell).strip() for cell in cells]
            is_figure = FIGURE.fullmatch(name) and _are_figures(list(filter(None, values)))
            if name and (is_figure or name in values):
                return False
            contrast += _contrast(name, values)
        return contrast >= (CLEAR_CONTRAST if groups else CONTRAST_WITHOUT_GROUPS)
