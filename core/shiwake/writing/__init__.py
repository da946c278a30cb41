"""Writes tables of results, row for row and with the user's own values unchanged."""

from shiwake.writing.destination import check_destination
from shiwake.writing.formats import TEXT_FORMATS, format_of, write_table
from shiwake.writing.table import LazyRows, Table, Values, extended, free_names
from shiwake.writing.values import as_json, as_text, escape_controls

__all__ = [
    "TEXT_FORMATS",
    "LazyRows",
    "Table",
    "Values",
    "as_json",
    "as_text",
    "check_destination",
    "escape_controls",
    "extended",
    "format_of",
    "free_names",
    "write_table",
]
