"""Cells and ranges in A1 notation. Rows and columns count from 1."""

from functools import cache
from string import digits
from typing import NamedTuple, Self

from shiwake.writing.xlsx import MOST_COLUMNS, MOST_ROWS


class Area(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def parse(cls, reference: str) -> Self:
        corners = reference.split(":")
        (left, top), (right, bottom) = map(position_of, (corners[0], corners[-1]))
        return cls(left or 1, top or 1, right or MOST_COLUMNS, bottom or MOST_ROWS)

    def shares_rows_with(self, other: Area) -> bool:
        return self.top <= other.bottom and other.top <= self.bottom

    def format(self, sign: str = "") -> str:
        """With the sign "$", the reference is absolute."""
        corners = (self.left, self.top), (self.right, self.bottom)
        return ":".join(f"{sign}{letters_of(column)}{sign}{row}" for column, row in corners)


def position_of(address: str) -> tuple[int, int]:
    """The column and the row. Either is 0 if the address lacks it."""
    letters = address.rstrip(digits)
    return _column_of(letters), int(address.removeprefix(letters) or 0)


@cache
def _column_of(letters: str) -> int:
    column = 0
    for letter in filter(str.isalpha, letters.upper()):
        column = 26 * column + ord(letter) - ord("A") + 1
    return column


def letters_of(column: int) -> str:
    higher, last = divmod(column - 1, 26)
    return (letters_of(higher) if higher else "") + chr(ord("A") + last)
