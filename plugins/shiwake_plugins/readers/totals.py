"""Finds the rows of totals at the foot of a table."""

import math
import re
import unicodedata
from collections.abc import Sequence

from shiwake_plugins.readers.headers import Cells, RawRow, filled_width

FOOT_ROWS = 6
"""Totals are looked for among so many last rows."""
LONGEST_CAPTION, SAMPLE_ROWS = 20, 50
FEWEST_ADDENDS = 3
"""With fewer, a row number can be the sum of those above it."""

_CAPTION = re.compile(
    r"(grand|sub)?totals?|sum|count|average|(総|総合|合|小|累|集|[年月]間?合?)?計(件数|金額)?|件数|平均"
)
_NUMBER = re.compile(r"[$€£¥]?(-?\d[\d,]*+(?:\.\d+)?)[%€円件名人個分]?")


def total_rows(foot: Sequence[RawRow], rows: Sequence[RawRow]) -> list[int]:
    """The numbers of those rows of the `foot` that are totals.

    Args:
        rows: Those below the header: all of them, or the first of a table that is streamed.
    """
    totals: list[int] = []
    for number, cells in foot:
        # Most rows have real text, and the others need not be looked at for them.
        if filled_width(cells) and (words := _words(cells)) is not None:
            end = min(totals, default=number)
            above = [other for at, other in rows if at < end and filled_width(other)]
            if _is_total(cells, words, above):
                totals.append(number)
    return totals


def _words(cells: Cells) -> str | None:
    """The row's one short text, which may be empty; or None if it says more."""
    words = {_plain(cell) for cell in cells if _number(cell) is None} - {""}
    caption = "".join(words)
    return caption if len(words) <= 1 and len(caption) <= LONGEST_CAPTION else None


def _is_total(cells: Cells, words: str, above: list[Cells]) -> bool:
    """Beside a usual caption any figures will do. Without one, they must be sums or counts."""
    figures = {at: value for at, value in enumerate(map(_number, cells)) if value is not None}
    has_gap = any(
        _is_gap(cell, _column(above[:SAMPLE_ROWS], at))
        for at, cell in enumerate(cells)
        if at not in figures
    )
    has_caption = bool(_CAPTION.fullmatch(re.sub(r"\W", "", words)))
    if not (has_caption or has_gap):
        return False
    has_sum = is_numbered = exceeds = False
    for at, value in figures.items():
        addends = list(filter(None, map(_number, _column(above, at))))
        is_sum = math.isclose(value, total := sum(addends), abs_tol=0.005)
        if not (has_caption or is_sum or value == len(above)):
            return False
        is_numbered |= addends[-2:] == [value - 2, value - 1]
        if len(addends) >= FEWEST_ADDENDS:
            has_sum |= is_sum
            exceeds |= value > total  # As the sum of more rows than were given does.
    return has_sum or (has_caption and not is_numbered and (has_gap or exceeds))


def _is_gap(cell: object, column: list[object]) -> bool:
    """Whether a cell that is no number lacks what every cell above it has."""
    if _plain(cell):
        return bool(column) and None not in map(_number, column)
    return all(map(_plain, column))


def _column(rows: list[Cells], position: int) -> list[object]:
    return [row[position] if position < len(row) else "" for row in rows]


def _plain(cell: object) -> str:
    return "".join(unicodedata.normalize("NFKC", str(cell)).casefold().split())


def _number(cell: object) -> float | None:
    match = _NUMBER.fullmatch(_plain(cell))
    return float(match[1].replace(",", "")) if match else None
