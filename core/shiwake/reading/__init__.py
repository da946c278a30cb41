"""Reads texts and labels from files, through whichever readers the plugins offer."""

from shiwake.reading.columns import ColumnRequest
from shiwake.reading.dataset import Dataset
from shiwake.reading.formats import Reader, Row
from shiwake.reading.inputs import read, read_batches
from shiwake.reading.source import NotTextError, Source
from shiwake.reading.wording import FirstFew, counted, listed, option

__all__ = [
    "ColumnRequest",
    "Dataset",
    "FirstFew",
    "NotTextError",
    "Reader",
    "Row",
    "Source",
    "counted",
    "listed",
    "option",
    "read",
    "read_batches",
]
