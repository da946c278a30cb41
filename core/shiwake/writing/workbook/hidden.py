"""Keeps a workbook's hidden columns out of a list of its rows, which may go to other people."""

from pathlib import Path

from shiwake.data.columns import match_fields
from shiwake.data.dataset import Dataset
from shiwake.writing.table import ResultTable
from shiwake.writing.workbook.layout import hidden_columns
from shiwake.writing.workbook.package import open_package


def visible_table(data: Dataset) -> ResultTable:
    """The rows without their hidden cells, except those that a model learns from."""
    fields = match_fields(list(data.fields), data.columns, "The data").values()
    needed = {*data.text_columns, *data.label_columns, *fields}
    places = list(zip(data.files, data.sheets, strict=True))
    hidden = {place: _hidden_in(*place) for place in set(places)}
    rows = [
        {x: row[x] for n, x in enumerate(row, 1) if x in needed or n not in hidden[place]}
        for row, place in zip(data.rows, places, strict=True)
    ]
    dropped = set[str]().union(*data.rows).difference(*rows)
    return ResultTable([name for name in data.columns if name not in dropped], rows)


def _hidden_in(file: str, sheet: str | None) -> set[int]:
    if sheet is None:
        return set()
    with open_package(Path(file)) as package:
        return hidden_columns(package.read(package.sheets.get(sheet, ""))) if package else set()
