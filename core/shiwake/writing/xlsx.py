"""A new Excel workbook, in which text is always text."""

import io
import math
from datetime import date, datetime, time, timedelta
from typing import Any

from shiwake.errors import DataError
from shiwake.progress import track
from shiwake.writing.table import Table
from shiwake.writing.values import as_text

# Excel's own limits. Past them, xlsxwriter cuts the data short without raising an error.
MOST_ROWS = 1_048_576
MOST_COLUMNS = 16_384
MOST_CHARACTERS = 32_767
FIRST_ROUNDED_INTEGER = 10**15
FIRST_YEAR = 1901  # Excel has no dates before 1900, and miscounts the days of that year.

_ADVICE = "Write CSV or JSON Lines instead."
_DATE_FORMATS = {
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


def encode_xlsx(table: Table) -> bytes:
    from xlsxwriter import Workbook

    height = len(table.rows) + 1
    if height > MOST_ROWS or len(table.columns) > MOST_COLUMNS:
        raise DataError(
            f"An Excel sheet holds {MOST_ROWS:,} rows of {MOST_COLUMNS:,} columns, and the result "
            f"has {height:,} of {len(table.columns):,}. {_ADVICE}"
        )
    output = io.BytesIO()
    book = Workbook(output, {"in_memory": True})
    styles = {kind: book.add_format({"num_format": code}) for kind, code in _DATE_FORMATS.items()}
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, len(table.columns) - 1, 20)  # Any narrower, and dates show as ####.
    for row, values in enumerate(track(table.grid(), "Writing", height)):
        for column, value in enumerate(values):
            if not _has_excel_type(value):
                _write_text(sheet, row, column, as_text(value))
            else:
                sheet.write(row, column, value, styles.get(type(value)))
    book.close()
    return output.getvalue()


def _has_excel_type(value: object) -> bool:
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
    if len(text) > MOST_CHARACTERS:
        raise DataError(
            f"An Excel cell holds {MOST_CHARACTERS:,} characters, and row {row + 1}, "
            f"column {column + 1} has {len(text):,}. {_ADVICE}"
        )
    if text.startswith("<r>"):
        # xlsxwriter takes such a string for its own markup, unless it comes in pieces.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    elif text:
        sheet.write_string(row, column, text)
