"""Reads texts and labels from files, through whichever readers the plugins offer."""

from shiwake.reading.columns import ColumnRequest
from shiwake.reading.dataset import Dataset, read
from shiwake.reading.formats import Reader, Row
from shiwake.reading.source import NotTextError, Source
from shiwake.reading.wording import counted, listed, option

__all__ = [
    "ColumnRequest",
    "Dataset",
    "NotTextError",
    "Reader",
    "Row",
    "Source",
    "counted",
    "listed",
    "option",
    "read",
]
