"""What delimited text and spreadsheets share: naming the cells of each row below the header."""

from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from shiwake import DataError, Source
from shiwake.plugin import NumberedRow, counted, listed, option
from shiwake_plugins.readers.headers import HEADER_SEARCH_ROWS, Cells, Header, RawRow, filled_width
from shiwake_plugins.readers.totals import FOOT_ROWS, total_rows

NOT_A_TABLE = (
    f"If each line is a label, a space and a text, give 'label-lines' to {option('reader')}. "
    "Otherwise, save it as CSV with a column of texts and a column of labels."
)


def table_rows(
    records: Iterable[RawRow],
    head: Sequence[RawRow],
    header: Header | None,
    source: Source,
    line_of: Callable[[int], int] = lambda row: row,
) -> Iterator[NumberedRow]:
    """The rows below the header. Blank ones are kept, except at the end, and totals are not.

    Args:
        line_of: The line of the file at which a row starts, for an error in its syntax.
    """
    source.unit = "row"
    if not any(filled_width(cells) for _, cells in head):
        if any(filled_width(cells) for _, cells in records):
            raise source.error(f"there is no header in its first {HEADER_SEARCH_ROWS} rows.")
        return
    header = header or _numbered_columns(head, source)
    _note_header(header, head, source)
    rows = _named_rows(records, header, source, line_of)
    known = records if isinstance(records, list) else head
    yield from _without_totals(rows, [row for row in known if row[0] > header.number], source)


def _without_totals(
    rows: Iterator[NumberedRow], known: Sequence[RawRow], source: Source
) -> Iterator[NumberedRow]:
    foot = deque(islice(rows, FOOT_ROWS))
    for row in rows:
        yield foot.popleft()
        foot.append(row)
    last = [(number, list(values.values())) for number, values in foot]
    if source.columns.has_header and (totals := total_rows(last, known)):
        place = f"row{'s' * (len(totals) > 1)} {', '.join(map(str, totals))}"
        source.notes.append(f"Passed over {counted(len(totals), 'row')} of totals ({place}).")
        filled = [number for number, cells in last if filled_width(cells) and number not in totals]
        end = max(filled, default=0)
        foot = deque(row for row in foot if row[0] <= end and row[0] not in totals)
    yield from foot


def _named_rows(
    records: Iterable[RawRow], header: Header, source: Source, line_of: Callable[[int], int]
) -> Iterator[NumberedRow]:
    names = source.header = _unique_names(header.cells)
    width, padding = len(names), [""] * len(names)
    first_width = 0
    blanks = array("q")  # A spreadsheet may save a million of them after its last row.
    for number, cells in records:
        if number <= header.number:
            continue
        if len(cells) == first_width == width and not blanks and str(cells[0]).strip():
            yield number, dict(zip(names, cells))  # noqa: B905 (the usual row, and strict is slow)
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
                raise _ragged_row_error(source, line_of(number), len(cells), width)
            cells = [*cells, *padding][:width]
        first_width = first_width or width
        if blanks:
            yield from ((blank, dict.fromkeys(names, "")) for blank in blanks)
            del blanks[:]
        yield number, dict(zip(names, cells, strict=True))


def _note_header(header: Header, head: Sequence[RawRow], source: Source) -> None:
    top = header.number - header.has_two_rows
    rows = f"rows {top} and {header.number}" if header.has_two_rows else f"row {top}"
    if above := [number for number, cells in head if number < top and any(cells)]:
        source.notes.append(
            f"The header is {rows}; what is above it, from row {above[0]}, was passed over."
        )
    elif header.has_two_rows:
        source.notes.append(f"The header is {rows}.")


def _numbered_columns(head: Sequence[RawRow], source: Source) -> Header:
    """Make a header of column numbers, if the user chose columns by position. Otherwise raise."""
    first = max((cells for _, cells in head), key=lambda cells: min(filled_width(cells), 2))
    # One column cannot hold both a text and a label.
    if source.columns.by_number and (len(first) > 1 or not source.columns.labelled):
        source.notes.append(f"Found no header in {source.origin}, so its first row is data.")
        return Header(0, [str(position + 1) for position in range(len(first))], evidence=0)
    named = [*source.columns.text, *source.columns.fields]
    if named:
        advice = "Use those names, or positions from 1 if there is no header."
    else:
        label = f" and {option('label_column')}" if source.columns.labelled else ""
        advice = (
            f"Name the columns with {option('text_column')}{label}, "
            "or give their positions from 1 if there is no header."
        )
    if source.sheet is None and not source.columns.labelled:
        advice += f" If each line is one text, give 'lines' to {option('reader')}."
    elif source.sheet is None and any(filled_width(cells) == 1 for _, cells in head[-2:]):
        advice = NOT_A_TABLE
    raise source.error(
        f"found no header that names {listed(named) or 'a text column'}. "
        f"Its first row has {listed(map(str, first))}. {advice}"
    )


def _unique_names(cells: Cells) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        name = str(cell).strip() or f"column {position}"
        while name in names:
            name += f" ({position})"
        names[name] = None
    return list(names)


def _ragged_row_error(source: Source, line: int, found: int, expected: int) -> DataError:
    return source.error(
        f"this row has {counted(found, 'cell')} where the table has {expected}. "
        "A cell that holds the separator or a line break must be in double quotes.",
        line,
        unit="line",
    )
