"""A new Excel workbook, in which text is always text."""

import io
import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, datetime, time, timedelta
from itertools import accumulate
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from shiwake._util.progress import track
from shiwake.errors import DataError
from shiwake.writing.table import LazyRows, ResultTable
from shiwake.writing.values import as_text

# Excel's own limits. Past them, xlsxwriter cuts the data short without raising an error.
MOST_ROWS = 1_048_576
MOST_COLUMNS = 16_384
MOST_CHARACTERS = 32_767
FIRST_ROUNDED_INTEGER = 10**15
FIRST_YEAR = 1901  # Excel has no dates before 1900, and miscounts the days of that year.
HIGHLIGHT = "FFEB9C"
LONGEST_LIST = 255

_ADVICE = "Write CSV or JSON Lines instead."
_DATE_FORMATS = {
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


def write_xlsx(table: ResultTable, file: BinaryIO) -> None:
    height = len(table.rows) + 1
    if height > MOST_ROWS or len(table.columns) > MOST_COLUMNS:
        raise DataError(
            f"An Excel sheet holds {MOST_ROWS:,} rows of {MOST_COLUMNS:,} columns, and the result "
            f"has {height:,} of {len(table.columns):,}. {_ADVICE}"
        )
    open_book = _book_on_disk if isinstance(table.rows, LazyRows) else _book_in_memory
    with open_book(file) as (book, sheet):
        styles = {
            kind: book.add_format({"num_format": code}) for kind, code in _DATE_FORMATS.items()
        }
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(table.columns) - 1, 20)  # Any narrower, and dates show as ####.
        _mark_for_people(table, book, sheet)
        for row, values in enumerate(track(table.grid(), "Writing", height)):
            for column, value in enumerate(values):
                if not has_excel_type(value):
                    _write_text(sheet, row, column, as_text(value))
                else:
                    sheet.write(row, column, value, styles.get(type(value)))


def check_length(text: str, row: int, column: int) -> None:
    """Excel counts UTF-16 units, so an emoji or a rare kanji counts twice."""
    if (length := _utf16_length(text)) > MOST_CHARACTERS:
        raise DataError(
            f"An Excel cell holds {MOST_CHARACTERS:,} characters, and row {row}, "
            f"column {column} has {length:,}. {_ADVICE}"
        )


def _utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def _mark_for_people(table: ResultTable, book: Any, sheet: Any) -> None:
    from xlsxwriter.utility import xl_rowcol_to_cell

    if not (last := len(table.rows)):
        return
    highlight = {"format": book.add_format({"bg_color": f"#{HIGHLIGHT}"})}
    if table.flag:
        flag = xl_rowcol_to_cell(1, table.columns.index(table.flag), col_abs=True)
        rule = {"type": "formula", "criteria": f'={flag}<>""'}
        sheet.conditional_format(1, 0, last, len(table.columns) - 1, rule | highlight)
    for name, choices in table.choices.items():
        column = table.columns.index(name)
        sheet.conditional_format(1, column, last, column, {"type": "blanks"} | highlight)
        # Excel keeps the list as one short string, divided by commas. Others can still be typed.
        listed = [choice for choice in choices if not {",", '"'} & set(choice)]
        ends = accumulate(_utf16_length(choice) + 1 for choice in listed)
        source = [choice for choice, end in zip(listed, ends, strict=True) if end <= LONGEST_LIST]
        validation = {"validate": "list", "source": source, "show_error": False}
        sheet.data_validation(1, column, last, column, validation)


@contextmanager
def _book_in_memory(file: BinaryIO) -> Iterator[tuple[Any, Any]]:
    """A book and its one sheet. It stores each distinct string once, as Excel does."""
    from xlsxwriter import Workbook

    book = Workbook(output := io.BytesIO(), {"in_memory": True})
    yield book, book.add_worksheet()
    book.close()
    file.write(output.getbuffer())


@contextmanager
def _book_on_disk(file: BinaryIO) -> Iterator[tuple[Any, Any]]:
    """The same, for more rows than memory holds. They wait in the temporary folder."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with TemporaryDirectory() as folder:
        book = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet = book.add_worksheet()
        with closing(sheet.row_data_fh):
            yield book, sheet
            try:
                book.close()
            except FileCreateError as error:
                raise error.args[0] from None  # The system's own error, such as a full disk.


def has_excel_type(value: object) -> bool:
    """Whether Excel can hold the value, unchanged, as something other than text."""
    match value:
        case int():
            return abs(value) < FIRST_ROUNDED_INTEGER
        case float():
            return math.isfinite(value)
        case datetime() | time() if value.tzinfo:
            return False
        case date():
            return value.year >= FIRST_YEAR
        case _:
            return isinstance(value, time | timedelta)


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    check_length(text, row + 1, column + 1)
    if text.startswith("<r>"):
        # xlsxwriter takes such a string for its own markup, unless it comes in pieces.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    elif text:
        sheet.write_string(row, column, text)
