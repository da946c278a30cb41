"""Writes a copy of a workbook that has new columns."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from shiwake._util.files import atomic_write
from shiwake.errors import ShiwakeWarning
from shiwake.writing.stamp import stamp
from shiwake.writing.workbook.addresses import Area
from shiwake.writing.workbook.package import Package
from shiwake.writing.workbook.sheet import NewCells, SheetEditor
from shiwake.writing.workbook.styles import Styles

_CONTENT_TYPES = {
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml",
    ".xlsm": "application/vnd.ms-excel.sheet.macroEnabled.main+xml",
}


def write_copy(
    package: Package,
    path: Path,
    headings: Sequence[str],
    sheets: Mapping[str, Mapping[int, NewCells]],
) -> dict[str, Area]:
    """`sheets` has the new cells by sheet and row number. Returns where they went."""
    styles, areas = Styles(package), {}
    for name, rows in sheets.items():
        editor = SheetEditor(package, styles, name, headings, rows)
        editor.add_columns()
        areas[name] = editor.area
    styles.save()
    # Excel refuses a workbook whose type, or whose macros, do not go with its ending.
    ending = path.suffix.lower()
    package.declare(package.book, _CONTENT_TYPES[ending])
    if ending == ".xlsx" and package.remove("vbaProject"):
        message = f"{path} cannot hold the workbook's macros. To keep them, write an .xlsm file."
        warnings.warn(message, ShiwakeWarning, stacklevel=2)
    with atomic_write(path) as file:
        package.save(file)
        stamp(file)
    return areas
