"""Writes tables of results, row for row and with the user's own values unchanged."""

from shiwake.writing.destination import check_destination
from shiwake.writing.formats import FORMATS, Format, format_of, write_table
from shiwake.writing.table import Table
from shiwake.writing.values import as_json, as_text, escape_controls

__all__ = [
    "FORMATS",
    "Format",
    "Table",
    "as_json",
    "as_text",
    "check_destination",
    "escape_controls",
    "format_of",
    "write_table",
]
