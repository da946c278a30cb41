"""The list from `audit` that a person fills in. Users keep these, so its names never change."""

import re
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from shiwake.data.columns import ColumnRequest
from shiwake.data.dataset import Dataset
from shiwake.data.source import Source
from shiwake.errors import DataError, ShiwakeError
from shiwake.reading.formats import choose_reader
from shiwake.registry import default_registry
from shiwake.writing.table import added_suffix
from shiwake.writing.values import as_text

CORRECTION, AUDITED_LABEL = "correction", "audited_label"
ACCEPT, KEEP = "accept", "keep"
_REQUIRED = ("suggested", AUDITED_LABEL, CORRECTION)
_ADDED = (*_REQUIRED, "doubt", "doubt_reason", "row", "file", "sheet")
_SUFFIXES = (".csv", ".tsv", ".jsonl", ".xlsx", ".xls", ".ods")
_LARGEST_SHEET = 50_000_000
"""In bytes. Larger data is not read a second time to see whether it is a sheet."""


@dataclass(frozen=True)
class ReviewedRow:
    """One row of the list.

    Attributes:
        number: Its row in the list.
        cells: The data's own columns.
        added: The columns that `audit` added, without the number that their names may have.
    """

    number: int
    cells: dict[str, Any]
    added: dict[str, str]


@dataclass(frozen=True)
class ReviewSheet:
    name: str
    rows: list[ReviewedRow]


def label_cells(row: Mapping[str, Any], data: Dataset) -> str:
    """A row's label as its file has it, before any merging of labels."""
    columns = [*data.label_choice, *sorted(data.label_columns.difference(data.label_choice))]
    return " | ".join(as_text(row.get(name)) for name in columns)


def read_review_sheet(path: str) -> ReviewSheet:
    # Naming the columns lets the reader find the header, whatever the data's own are called.
    names = tuple(name + suffix for name in _REQUIRED for suffix in ("", "_2", "_3", "_4"))
    source = Source(Path(path), ColumnRequest(names, labelled=False))
    reader = choose_reader(source, None, default_registry())
    with closing(row for row in reader.instance.read(source)) as rows:
        first = next(rows, None)
        suffix = added_suffix(first[1] if first else source.header, _REQUIRED)
        if suffix is None and (first or source.header):
            raise DataError(
                f"{path} is no list of corrections: it lacks the columns that audit adds. "
                f"Write one with `shiwake audit DATA -o FILE`, and fill in {CORRECTION!r}."
            )
        added = {name + (suffix or ""): name for name in _ADDED}
        reviewed = [
            ReviewedRow(
                number,
                {name: value for name, value in row.items() if name not in added},
                {name: _unescaped(as_text(row.get(column))) for column, name in added.items()},
            )
            for number, row in chain([first] if first else [], rows)
        ]
    return ReviewSheet(path, reviewed)


def recognize_review_sheet(source: str) -> ReviewSheet | None:
    """The sheet, if that is what a source of data turns out to be."""
    path = Path(source)
    with suppress(ShiwakeError, OSError):  # A fault is reported when it is read as data.
        is_likely = path.suffix.lower() in _SUFFIXES and path.is_file()
        if is_likely and path.stat().st_size <= _LARGEST_SHEET:
            sheet = read_review_sheet(source)
            return sheet if sheet.rows else None
    return None


def _unescaped(cell: str) -> str:
    """Without the apostrophe that CSV puts before a formula."""
    return re.sub(r"^'(?=\s*[-=+@－＝＋＠])", "", cell).strip()
