"""A sheet's rows, cells and columns, and where there is room for more."""

from collections.abc import Iterable, Iterator, Sequence

from shiwake.writing.workbook.addresses import Area, position_of
from shiwake.writing.workbook.markup import Element, children, find, find_all
from shiwake.writing.xlsx import MOST_COLUMNS


def numbered_rows(sheet_data: Element) -> Iterator[tuple[int, Element]]:
    """A row with no number follows the one before it."""
    number = 0
    for row in find_all(sheet_data.body, "row"):
        number = int(row.get("r") or number + 1)
        yield number, row


def numbered_cells(row: Element) -> dict[int, Element]:
    cells, column = {}, 0
    for cell in find_all(row.body, "c"):
        column = position_of(cell.get("r"))[0] or column + 1
        cells[column] = cell
    return cells


def last_filled(cells: dict[int, Element]) -> int:
    """The last column with a value or a formula. Other cells have only a format."""
    return next((column for column in reversed(cells) if cells[column].body.strip()), 0)


def column_spans(sheet: str) -> list[tuple[range, Element]]:
    """Each run of columns that has settings of its own."""
    columns = children(sheet, "cols", "col")
    return [(range(int(each.get("min")), int(each.get("max")) + 1), each) for each in columns]


def hidden_columns(sheet: str) -> set[int]:
    return {
        column
        for span, settings in column_spans(sheet)
        if settings.get("hidden") in ("1", "true") or float(settings.get("width", "1")) == 0
        for column in span
    }


def free_area(sheet: str, tables: Iterable[Area], top: int, bottom: int, width: int) -> Area:
    """The first visible columns to the right of everything that those rows hold."""
    rows = Area(1, top, MOST_COLUMNS, bottom)
    data = find(sheet, "sheetData")
    ends = {n: last_filled(numbered_cells(row)) for n, row in numbered_rows(data)} if data else {}
    merged = [Area.parse(each.get("ref")) for each in children(sheet, "mergeCells", "mergeCell")]
    taken = [area.right for area in (*merged, *tables) if area.shares_rows_with(rows)]
    taken += [end for number, end in ends.items() if top <= number <= bottom]
    first, hidden = max(taken, default=0) + 1, hidden_columns(sheet)
    starts = range(first, MOST_COLUMNS - width + 2)
    visible = (start for start in starts if hidden.isdisjoint(range(start, start + width)))
    # Some sheets hide all their unused columns. Empty ones are then shown again.
    left = next(visible, max(first, max(ends.values(), default=0) + 1))
    return Area(left, top, left + width - 1, bottom)


def with_widths(sheet: str, parent: Element, left: int, widths: Sequence[int]) -> Element:
    """The sheet's `cols`, with the columns from `left` visible and of those widths."""
    right = left + len(widths) - 1
    columns = {
        number: parent.new("col", min=number, max=number, width=width, customWidth=1)
        for number, width in enumerate(widths, left)
    }
    for span, settings in column_spans(sheet):
        for low, high in (span.start, min(span[-1], left - 1)), (max(span[0], right + 1), span[-1]):
            if low <= high:
                columns[low] = settings.with_attributes(min=low, max=high)
    return parent.new("cols", "".join(str(columns[number]) for number in sorted(columns)))
