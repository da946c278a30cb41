"""What delimited text and spreadsheets share: finding the header, and naming each row's cells."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from shiwake import DataError, Source
from shiwake.plugin import NumberedRow, counted, listed, option

Cells = Sequence[Any]
RawRow = tuple[int, Cells]
"""A row's line or row number, and its cells."""

HEADER_SEARCH_ROWS = 50
"""The header must be among this many first rows."""
CLEAR_EVIDENCE = 2
"""From this value of `ColumnRequest.evidence`, a row is a header wherever it is."""


@dataclass(frozen=True)
class Header:
    number: int
    cells: Cells
    evidence: int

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
    """The row among a table's first that best names a text column and a label column."""
    candidates = []
    widest_above = 0
    for number, cells in head:
        evidence, width = source.columns.evidence(cells), filled_width(cells)
        # Below rows as wide as itself, "question" is more likely a label than a column's name.
        placed_like_header = evidence and width > widest_above
        if evidence > CLEAR_EVIDENCE or (
            (evidence == CLEAR_EVIDENCE or placed_like_header)
            and not _names_recur_as_values(cells, head, source)
        ):
            candidates.append(Header(number, cells, evidence))
        widest_above = max(widest_above, width)
    return max(candidates, key=lambda header: header.rank, default=None)


def _names_recur_as_values(cells: Cells, head: Sequence[RawRow], source: Source) -> bool:
    """Whether every name in a row is also a value of other rows, as labels are."""
    others = [other for _, other in head if other != cells]
    return all(
        any(cell in other[position : position + 1] for other in others)
        for position, cell in enumerate(cells)
        if source.columns.evidence([cell])
    )


def table_rows(
    records: Iterable[RawRow], head: Sequence[RawRow], header: Header | None, source: Source
) -> Iterator[NumberedRow]:
    """The rows below the header. Blank ones are kept, except at the end."""
    if not any(filled_width(cells) for _, cells in head):
        if any(filled_width(cells) for _, cells in records):
            raise source.error(
                f"there is no header in its first {HEADER_SEARCH_ROWS} {source.unit}s."
            )
        return
    header = header or _numbered_columns(head, source)
    if above := [number for number, cells in head if number < header.number and any(cells)]:
        source.notes.append(
            f"The header is {source.unit} {header.number}; what is above it, "
            f"from {source.unit} {above[0]}, was passed over."
        )
    names = source.header = _unique_names(header.cells)
    width, padding = len(names), [""] * len(names)
    first_width = 0
    blanks = array("q")  # A spreadsheet may save a million of them after its last row.
    for number, cells in records:
        if number <= header.number:
            continue
        filled = filled_width(cells)
        # A lone "" was written on purpose: it is an empty text in a table of one column.
        if not filled and cells != [""]:
            blanks.append(number)
            continue
        if len(cells) != width:
            # Some programs end the header, or every other row, with a spare separator.
            first_width = first_width or len(cells)
            spare = len(cells) == first_width and filled_width(header.cells) <= len(cells)
            if filled and (filled > width or not spare):
                raise _ragged_row_error(source, number, len(cells), width)
            cells = [*cells, *padding][:width]
        first_width = first_width or width
        if blanks:
            yield from ((blank, dict.fromkeys(names, "")) for blank in blanks)
            del blanks[:]
        yield number, dict(zip(names, cells, strict=True))


def _numbered_columns(head: Sequence[RawRow], source: Source) -> Header:
    """Make a header of column numbers, if the user chose columns by position. Otherwise raise."""
    first = max((cells for _, cells in head), key=lambda cells: min(filled_width(cells), 2))
    if source.columns.by_number:
        source.notes.append(f"Found no header in {source.name}, so its first row is data.")
        return Header(0, [str(position + 1) for position in range(len(first))], evidence=0)
    wanted = listed([*source.columns.text, *source.columns.fields]) or "a text column"
    label = f" and {option('label_column')}" if source.columns.labelled else ""
    lines = f" If each line is one text, give 'lines' to {option('reader')}."
    raise source.error(
        f"found no header that names {wanted}. Its first row has {listed(map(str, first))}. "
        f"Name the columns with {option('text_column')}{label}, "
        "or give their positions from 1 if there is no header."
        + (lines if source.unit == "line" and not source.columns.labelled else "")
    )


def _unique_names(cells: Cells) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        name = str(cell).strip() or f"column {position}"
        while name in names:
            name += f" ({position})"
        names[name] = None
    return list(names)


def _ragged_row_error(source: Source, number: int, found: int, expected: int) -> DataError:
    return source.error(
        f"this row has {counted(found, 'cell')} where the table has {expected}. "
        "A cell that holds the separator or a line break must be in double quotes.",
        number,
    )
