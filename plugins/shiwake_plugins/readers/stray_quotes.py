"""Two stray double quotes can make one valid CSV row out of several."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from shiwake import Source
from shiwake.plugin import FirstFew
from shiwake_plugins.readers.headers import Cells, RawRow

MOST_CLUES = 10_000


class Clue(NamedTuple):
    """A piece of a quoted cell, and the column that it would be in without the quotes.

    It is a cell of that column if it `recurs` there as a label would, or does not as a serial
    number would not.
    """

    row: int
    column: int
    piece: str
    recurs: bool


def checked_records(
    read: Callable[[], Iterable[RawRow]],
    separator: str,
    source: Source,
    line_of: Callable[[int], int],
) -> Iterator[RawRow]:
    """The rows, and then an error if one is several. If that is only possible, it gets a note."""
    suspects, clues = FirstFew(), list[Clue]()
    for number, cells in read():
        if len(cells) > 1 and "\n" in (joined := separator.join(cells)):
            rows = [line.rstrip("\r").split(separator) for line in joined.split("\n")]
            # Prose has a space after its commas.
            if all(len(row) == len(cells) and not row[-1].startswith(" ") for row in rows):
                if all(row[-1] for row in rows):
                    suspects.append(number)
                if len(clues) < MOST_CLUES:
                    clues += _clues(number, cells, rows)
        yield number, cells
    if clues and (merged := _first_merged_row(clues, read())):
        raise source.error(
            "a double quote opens a cell, and takes in lines that are rows of their own. "
            'Inside a quoted cell, a quote is written twice (""). '
            "If the lines are one cell, save the table as .xlsx or JSON Lines.",
            line_of(merged),
            unit="line",
        )
    if suspects:
        source.warn(
            f"In {source.name}, a quoted cell holds lines that look like rows of their own. "
            f"Check for a stray double quote in row {suspects}."
        )


def _clues(number: int, cells: Cells, rows: list[list[str]]) -> Iterator[Clue]:
    quoted = next(column for column, cell in enumerate(cells) if "\n" in cell)
    if not all(row[quoted] for row in rows):
        return
    for column in set(range(len(cells))) - {quoted}:
        inside = rows[1:] if column < quoted else rows[:-1]
        if _are_consecutive([row[column] for row in rows]):
            yield Clue(number, column, inside[0][column], recurs=False)
        for row in inside:
            # A number may be part of an amount such as 1,500, unless it follows a word.
            follows_word = column > quoted and not row[column - 1][-1:].isdecimal()
            if row[column] and (follows_word or not row[column].isdecimal()):
                yield Clue(number, column, row[column], recurs=True)


def _are_consecutive(cells: list[str]) -> bool:
    if not all(cell.isdecimal() and len(cell) < 20 for cell in cells):
        return False
    return all(int(cell) == number for number, cell in enumerate(cells, int(cells[0])))


def _first_merged_row(clues: list[Clue], records: Iterable[RawRow]) -> int | None:
    wanted = {(clue.column, clue.piece) for clue in clues}
    seen = {place for _, cells in records for place in wanted.intersection(enumerate(cells))}
    return next((x.row for x in clues if ((x.column, x.piece) in seen) == x.recurs), None)
