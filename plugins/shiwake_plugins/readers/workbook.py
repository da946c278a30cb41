"""Workbooks of Excel and LibreOffice."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from shiwake import ShiwakeError, Source
from shiwake.plugin import NumberedRow
from shiwake_plugins.readers.formulas import without_placeholders
from shiwake_plugins.readers.headers import HEADER_SEARCH_ROWS, RawRow, find_header
from shiwake_plugins.readers.number_formats import with_codes_as_text
from shiwake_plugins.readers.ods import CellRange, ods_cells_merged_down
from shiwake_plugins.readers.sheets import Sheet, data_sheets
from shiwake_plugins.readers.tables import table_rows
from shiwake_plugins.readers.workbook_size import check_zipped_workbook

ZIP_SIGNATURE = b"PK\x03\x04"
OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"


class WorkbookReader:
    """calamine knows the format by the content. The workbook stays open for its other sheets."""

    labels_as_text = True

    def __init__(self) -> None:
        self._opened: _OpenWorkbook | None = None

    def sheets(self, source: Source) -> list[str]:
        return self._open(source).book.sheet_names

    def data_sheets(self, source: Source) -> list[str]:
        from python_calamine import SheetTypeEnum, SheetVisibleEnum

        opened = self._open(source)
        visible = [
            opened.take(sheet.name, source)
            for sheet in opened.book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
        opened.unread = {sheet.name: sheet for sheet in data_sheets(visible, source)}
        return list(opened.unread)

    def read(self, source: Source) -> Iterator[NumberedRow]:
        source.sheet = source.sheet or next(iter(self.data_sheets(source)), "")
        sheet = self._open(source).take(source.sheet, source)
        head = sheet.records[:HEADER_SEARCH_ROWS]
        yield from table_rows(sheet.records, head, sheet.header, source)

    def _open(self, source: Source) -> _OpenWorkbook:
        if self._opened is None or self._opened.data != source.data:
            self._opened = _OpenWorkbook(source)
        return self._opened


class XlsxReader(WorkbookReader):
    """An Excel workbook."""

    suffixes = (".xlsx", ".xlsm")

    def recognize(self, source: Source) -> float:
        return source.startswith(ZIP_SIGNATURE, OLD_OFFICE_SIGNATURE)


class XlsReader(WorkbookReader):
    """An Excel workbook in the format of 1997 to 2003."""

    suffixes = (".xls",)


class XlsbReader(WorkbookReader):
    """An Excel binary workbook."""

    suffixes = (".xlsb",)


class OdsReader(WorkbookReader):
    """An OpenDocument spreadsheet, as LibreOffice saves."""

    suffixes = (".ods",)


class _OpenWorkbook:
    """A workbook, and the sheets that were parsed to choose among them but are not yet read."""

    def __init__(self, source: Source) -> None:
        from python_calamine import CalamineWorkbook

        data = calculated = self.data = source.data
        self.unread: dict[str, Sheet] = {}
        with _workbook_errors(source):
            if not data.startswith(OLD_OFFICE_SIGNATURE):
                check_zipped_workbook(source)
                calculated = without_placeholders(data)
                data = with_codes_as_text(calculated)
            self.book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if calculated is not self.data:
            source.warn(
                f"The formulas of {source.name} were never calculated, so they were read as empty. "
                "To get their values, recalculate and save it in a spreadsheet."
            )

    def take(self, name: str, source: Source) -> Sheet:
        if name in self.unread:
            return self.unread.pop(name)
        with _workbook_errors(source):
            records: list[RawRow] = list(enumerate(self._grid(name), 1))
        return Sheet(name, records, find_header(records[:HEADER_SEARCH_ROWS], source))

    def _grid(self, name: str) -> list[list[Any]]:
        from python_calamine import MergedCellsNotSupported

        try:
            sheet = self.book.get_sheet_by_name(name, load_merged_cells=True)
            merged = sheet.merged_cell_ranges
        except MergedCellsNotSupported:
            sheet = self.book.get_sheet_by_name(name, load_merged_cells=False)
            merged = self._merged_in_ods.get(self.book.sheet_names.index(name), [])
        grid = [list(map(_cell_value, row)) for row in sheet.to_python(skip_empty_area=False)]
        # A cell merged downwards is stored in its top row, but belongs to each row that it covers.
        for (top, left), (bottom, _) in merged:
            for row in grid[top + 1 : bottom + 1]:
                row[left : left + 1] = grid[top][left : left + 1]
        return grid

    @cached_property
    def _merged_in_ods(self) -> dict[int, list[CellRange]]:
        return ods_cells_merged_down(self.data)


@contextmanager
def _workbook_errors(source: Source) -> Iterator[None]:
    try:
        yield
    except ShiwakeError, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:  # A panic in calamine's Rust code is not an Exception.
        locked = "has a password, or " if source.startswith(OLD_OFFICE_SIGNATURE) else ""
        raise source.error(
            f"it {locked}is not a sound Excel workbook ({error}). "
            "Open it in a spreadsheet, and save it as a plain .xlsx."
        ) from error


def _cell_value(cell: Any) -> Any:
    """Excel stores every number as a float, and shows 1.0 as 1."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell
