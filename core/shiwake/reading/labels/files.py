"""The files of `--label-map` and `--categories`."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

from shiwake._util.files import StrPath
from shiwake._util.wording import listed
from shiwake.data.cells import UnusableValueError, text_of
from shiwake.data.columns import ColumnRequest
from shiwake.data.source import Source
from shiwake.errors import DataError
from shiwake.reading.formats import choose_reader
from shiwake.reading.labels.cells import DITTO_MARKS
from shiwake.reading.labels.spellings import NAMES_HEADER
from shiwake.registry import Registry

LabelMap = StrPath | Mapping[Any, Any] | None
Categories = StrPath | Iterable[Any] | None

_SHEET_OF_LABELS = re.compile("(?i)categor|label|map|カテゴリ|分類|ラベル")


def read_label_map(given: LabelMap, registry: Registry) -> dict[str, Any]:
    """Each old label's new one. A header, if there is one, does no harm as one more pair."""
    if given is None or isinstance(given, Mapping):
        return {text_of(old): new for old, new in (given or {}).items()}
    label_map: dict[str, Any] = {}
    rows = [row for row in _read_table(given, registry) if row[0]]
    if not any(row[1:] for row in rows):
        raise DataError(f"{given}: a map needs two columns: the old label, and the new one.")
    above = None
    for old, new, *_ in ([*row, ""] for row in rows):
        if new in DITTO_MARKS:
            if above is None:
                raise DataError(f"{given}: {old!r} is mapped to {new!r}, but no label is above it.")
            new = above
        above = None if (old, new) == NAMES_HEADER else new
        if label_map.setdefault(old, new) != new:
            raise DataError(f"{given}: {old!r} is mapped to both {listed([label_map[old], new])}.")
    return label_map


def read_categories(given: Categories, registry: Registry) -> list[list[str]]:
    """The columns of a table in which the valid labels are, beside any codes or descriptions."""
    if given is None:
        return []
    if not isinstance(given, str | os.PathLike):
        return [list(map(text_of, given))]
    if not (rows := _read_table(given, registry, spread_lists=True)):
        raise DataError(f"{given}: it lists no category.")
    return list(map(list, zip_longest(*rows, fillvalue="")))


def _read_table(
    path: StrPath, registry: Registry, *, spread_lists: bool = False
) -> list[list[str]]:
    """Every row with any header, since a first row of labels can look like one."""
    source = Source(Path(path), ColumnRequest(text=("1",), labelled=False, has_header=False))
    try:
        rows = _json_rows(source) if source.suffix == ".json" else _rows(source, registry)
        rows = list(map(_spread, rows)) if spread_lists else rows
        return [cells for row in rows if any(cells := [text_of(cell).strip() for cell in row])]
    except UnusableValueError as error:
        raise source.error(f"it {error}.") from None


def _rows(source: Source, registry: Registry) -> list[Iterable[Any]]:
    if source.suffix == ".txt":  # A name may have a comma in it.
        return [line.split("\t") for line in source.lines()]
    reader = choose_reader(source, None, registry)

    def read(part: Source) -> list[Iterable[Any]]:
        return [values.values() for _, values in reader.instance.read(part)]

    if not (list_sheets := reader.capabilities.sheets):
        return read(source)
    sheets = list_sheets(source)
    sheets = [name for name in sheets if _SHEET_OF_LABELS.search(name)] or sheets
    tables = {name: read(source.at_sheet(name, one_of_several=False)) for name in sheets}
    if len(filled := [name for name, rows in tables.items() if rows]) > 1:
        raise source.error(
            f"the sheets {listed(filled)} could each hold the labels. "
            'Name only that one "Categories", or save it as a file of its own.'
        )
    return tables[filled[0]] if filled else []


def _json_rows(source: Source) -> list[Iterable[Any]]:
    try:
        value = json.loads(source.text())
    except (ValueError, RecursionError) as error:
        raise source.error(f"it is not JSON ({error}).") from None
    items = value.items() if isinstance(value, dict) else value if isinstance(value, list) else []
    return [
        item.values()
        if isinstance(item, dict)
        else item
        if isinstance(item, list | tuple)
        else [item]
        for item in items
    ]


def _spread(row: Iterable[Any]) -> list[Any]:
    """A list within a row, as of example words, gives a cell for each."""
    return [each for cell in row for each in (cell if isinstance(cell, list) else [cell])]
