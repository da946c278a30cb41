"""Excel workbooks."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from shiwake import ShiwakeError, Source
from shiwake.plugin import NumberedRow, listed, option
from shiwake_plugins.readers.tables import (
    CLEAR_EVIDENCE,
    HEADER_SEARCH_ROWS,
    Header,
    RawRow,
    find_header,
    table_rows,
)

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

ZIP_SIGNATURE = b"PK\x03\x04"
OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"
MAX_SHEET_CELLS = 20_000_000
ADDRESS = re.compile(rb""" r=["']([A-Za-z]*)(\d+)[^<>]*+(?<!/)>""")
"""The address of a row or a cell, unless it is empty and only has a format."""
STRING_COUNT = re.compile(rb"""uniqueCount\s*=\s*["'](\d+)""")


@dataclass(frozen=True)
class Sheet:
    name: str
    records: list[RawRow]
    header: Header | None

    @property
    def evidence(self) -> int:
        return min(self.header.evidence, CLEAR_EVIDENCE) if self.header else 0


class XlsxReader:
    """One sheet of an Excel workbook."""

    suffixes = (".xlsx", ".xlsm")
    labels_as_text = True

    def recognize(self, source: Source) -> float:
        return source.startswith(ZIP_SIGNATURE, OLD_OFFICE_SIGNATURE)

    def read(self, source: Source) -> Iterator[NumberedRow]:
        from python_calamine import CalamineWorkbook

        if source.data.startswith(OLD_OFFICE_SIGNATURE):
            raise source.error(
                "it has a password, or is in the old .xls format. Save it as a plain .xlsx."
            )
        source.unit = "row"
        with _workbook_errors(source):
            _check_size(source)
            with CalamineWorkbook.from_filelike(io.BytesIO(source.data)) as book:
                sheet = _choose_sheet(book, source)
                if others := [name for name in book.sheet_names if name != sheet.name]:
                    source.notes.append(f"Read the sheet {sheet.name!r}, and not {listed(others)}.")
        yield from table_rows(
            sheet.records, sheet.records[:HEADER_SEARCH_ROWS], sheet.header, source
        )


@contextmanager
def _workbook_errors(source: Source) -> Iterator[None]:
    try:
        yield
    except (ShiwakeError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in calamine's Rust code is not an Exception.
        raise source.error(f"it is not a sound Excel workbook ({error}).") from error


def _check_size(source: Source) -> None:
    """Refuse a huge sheet: calamine allocates its whole rectangle, and aborts if that fails."""
    import zipfile

    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        members = archive.infolist()
        source.limit_unpacking(len(source.data), sum(member.file_size for member in members))
        if "xl/workbook.xml" not in (member.filename.lower() for member in members):
            raise source.error("it is a zip file, but no .xlsx workbook. Unpack or convert it.")
        for member in members:
            content = archive.read(member)
            if any(int(count) > MAX_SHEET_CELLS for count in STRING_COUNT.findall(content)):
                raise ValueError("it claims more strings than it can hold")
            if b"sheetData" in content and _extent(content) > MAX_SHEET_CELLS:
                raise source.error(
                    f"a sheet spans more than {MAX_SHEET_CELLS:,} cells. "
                    "Delete any stray cell far from the table, or save the table as CSV."
                )


def _extent(sheet: bytes) -> int:
    addresses = ADDRESS.findall(sheet)
    addresses = [(letters, row) for letters, row in addresses if letters] or addresses
    rows = max(map(int, {row for _, row in addresses}), default=0)
    columns = max(map(_column_number, {letters for letters, _ in addresses}), default=0)
    return rows * max(columns, 1)


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters[:10].upper():
        number = 26 * number + letter - ord("A") + 1
    return number


def _choose_sheet(book: "CalamineWorkbook", source: Source) -> Sheet:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    names = book.sheet_names
    advice = f"Choose one with {option('sheet')}."
    if source.sheet is not None:
        choices = {str(position): name for position, name in enumerate(names, 1)}
        choices |= {name.strip().casefold(): name for name in names}
        name = choices.get(source.sheet.strip().casefold())
        if name is None:
            raise source.error(f"it has no sheet {source.sheet!r}, only {listed(names)}. {advice}")
        return _load_sheet(book, name, source)

    sheets = [
        _load_sheet(book, sheet.name, source)
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    sheets = [sheet for sheet in sheets if sheet.records] or sheets[:1]
    best = max((sheet.evidence for sheet in sheets), default=0)
    likely = [sheet for sheet in sheets if sheet.evidence == best]
    if len(likely) != 1:
        candidates = listed([sheet.name for sheet in likely] or names)
        raise source.error(f"the sheets {candidates} could each hold the data. {advice}")
    return likely[0]


def _load_sheet(book: "CalamineWorkbook", name: str, source: Source) -> Sheet:
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    grid = [[_cell_value(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    # A cell merged downwards is stored in its top row, but belongs to each row that it covers.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            row[left : left + 1] = grid[top][left : left + 1]
    records: list[RawRow] = list(enumerate(grid, 1))
    return Sheet(name, records, find_header(records[:HEADER_SEARCH_ROWS], source))


def _cell_value(cell: Any) -> Any:
    """Excel stores every number as a float, and shows 1.0 as 1."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell
