"""Keeps a workbook's hidden columns out of a list of its rows, which may go to other people."""

import warnings
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from shiwake._util.files import file_errors
from shiwake.answers.file import AnswerFile, is_answer_file
from shiwake.data.columns import match_fields
from shiwake.data.dataset import Dataset
from shiwake.errors import ShiwakeWarning
from shiwake.writing.table import ResultTable
from shiwake.writing.workbook.layout import hidden_columns
from shiwake.writing.workbook.markup import find_all
from shiwake.writing.workbook.package import open_package
from shiwake.writing.xlsx import MOST_COLUMNS

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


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
        return _hidden_in_answered(Path(file)) if is_answer_file(Path(file)) else set()
    with open_package(path := Path(file)) as package:
        if package:
            return hidden_columns(package.read(package.sheets.get(sheet, "")))
    is_ods = path.suffix.lower() == ".ods" and path.is_file() and is_zipfile(path)
    if is_ods:
        return _hidden_in_ods(path, sheet)
    return _every_column(file, "save it as .xlsx")


def _hidden_in_answered(answers: Path) -> set[int]:
    """Rows that are read through their answers no longer say which sheet they are from."""
    data = AnswerFile(answers).data_path
    if not data or data.suffix.lower() not in WORKBOOK_SUFFIXES:
        return set()
    with open_package(data) as package:
        if package and not any(hidden_columns(package.read(x)) for x in package.sheets.values()):
            return set()
    return _every_column(str(answers), "download the rows from the page of shiwake label")


def _every_column(file: str, remedy: str) -> set[int]:
    warnings.warn(
        f"The hidden columns of {file} cannot be told from the others, so the list has only the "
        f"columns that are learned from. To have the others, {remedy}.",
        ShiwakeWarning,
        stacklevel=2,
    )
    return set(range(1, MOST_COLUMNS + 1))


def _hidden_in_ods(path: Path, sheet: str) -> set[int]:
    with file_errors("read", path), ZipFile(path) as archive:
        tables = find_all(archive.read("content.xml").decode(errors="replace"), "table")
    body = next((table.body for table in tables if table.get("name") == sheet), "")
    hidden, start = set[int](), 1
    for columns in find_all(body, "table-column"):
        end = min(start + int(columns.get("number-columns-repeated", "1")), MOST_COLUMNS + 1)
        if columns.get("visibility", "visible") != "visible":
            hidden.update(range(start, end))
        start = end
    return hidden
