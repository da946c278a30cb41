"""What a column holds, judged by a sample of its cells."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from shiwake.data.dates import looks_like_dates
from shiwake.data.inputs import is_missing

SAMPLE_ROWS = 400
FEWEST_CELLS = 3
"""Fewer cells than this say nothing about their column."""
SHORTEST_PROSE = 16
"""The mean length of a few words, in bytes of UTF-8, which suits Japanese as well as English."""
LONGEST_CODE = 200

_CONTAINERS = (list, tuple, set, dict, bytes, np.ndarray)
_NUMBER = re.compile(r"[\W\d_]*\d[\W\d_]*(e[-+]?\d+|円|件|個|点)?")
_ID = re.compile(r"(?=.*[\d@])[!-~]+|https?://\S+")
_FLAGS = {"0", "1", "0.0", "1.0", "true", "false", "○", "◯", "〇", "×", "✓"}


class ColumnContents:
    """With too few cells to go by, a column is none of the things that it can be asked about."""

    def __init__(self, cells: Sequence[object]) -> None:
        self.rows = len(cells)
        lists = [cell for cell in cells if isinstance(cell, _CONTAINERS)]
        plain = (cell for cell in cells if not (isinstance(cell, _CONTAINERS) or is_missing(cell)))
        self.values = list(filter(None, (str(cell).strip() for cell in plain)))
        self.filled = len(self.values) + sum(len(cell) > 0 for cell in lists)

    @cached_property
    def length(self) -> float:
        """The mean over all the rows, so that a column which is seldom filled in is short."""
        total = sum(len(value.encode(errors="replace")) for value in self.values)
        return total / max(self.rows, 1)

    @cached_property
    def _distinct(self) -> set[str]:
        return {unicodedata.normalize("NFKC", x[:LONGEST_CODE]).casefold() for x in self.values}

    @cached_property
    def non_text(self) -> str | None:
        """What it holds, if that is "dates", "numbers" or "ids"."""
        if len(self.values) < FEWEST_CELLS:
            return None
        if looks_like_dates(self.values):
            return "dates"
        for kind, pattern in (("numbers", _NUMBER), ("ids", _ID)):
            if sum(bool(pattern.fullmatch(x)) for x in self._distinct) > 0.9 * len(self._distinct):
                return kind
        return None

    @property
    def is_prose(self) -> bool:
        """Whether it holds sentences. Short values that recur are the names of categories."""
        shortest = SHORTEST_PROSE * (2 if self._recurs else 1)
        return len(self.values) >= FEWEST_CELLS and self.length >= shortest and not self.non_text

    @property
    def is_categorical(self) -> bool:
        """Whether nearly every row has one of a few values."""
        is_full = len(self.values) >= 0.9 * self.rows
        return is_full and len(self._distinct) > 1 and self._recurs and self.non_text != "dates"

    @property
    def is_indicator(self) -> bool:
        return self.rows >= FEWEST_CELLS and bool(self._distinct) and self._distinct <= _FLAGS

    @property
    def is_mostly_empty(self) -> bool:
        return self.rows >= FEWEST_CELLS and self.filled < self.rows / 2

    @property
    def _recurs(self) -> bool:
        return len(self._distinct) <= len(self.values) / 2
