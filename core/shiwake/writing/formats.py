"""The formats that a table can be written in."""

import csv
import re
import warnings
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import compress, count
from pathlib import Path
from types import SimpleNamespace

from shiwake._util.files import atomic_write
from shiwake.errors import SettingsError, ShiwakeWarning
from shiwake.writing.stamp import stamp, stamp_text
from shiwake.writing.table import ResultTable
from shiwake.writing.values import as_json, as_text
from shiwake.writing.xlsx import write_xlsx

FORMATS = ("csv", "jsonl", "xlsx")
# Japanese Excel takes the full-width signs for formulas too.
_FORMULA = re.compile(r"\s*[-=+@－＝＋＠]\s*\S")
_NUMBER = re.compile(r"[-+](\d[\d,]*(\.\d*)?|\.\d+)([eE][-+]?\d+)?%?")
_CELLS_LISTED = 3


def text_records(table: ResultTable, format_name: str) -> Iterator[str]:
    """Each record of the table as "csv" or "jsonl", with its line ending."""
    if format_name == "csv":
        return _csv_records(table)
    return (f"{as_json(row)}\n" for row in table.rows)


def format_of(path: Path, asked: str | None = None) -> str:
    """The name of the format for a file: what its ending says, or else the one asked for."""
    ending = path.suffix.lower().removeprefix(".")
    ending = "xlsx" if ending == "xlsm" else ending
    if ending in FORMATS and asked not in (None, ending):
        raise SettingsError(f"Cannot write {path} as {asked}: its name says {ending}.")
    name = asked or ending
    if name not in FORMATS:
        endings = ", ".join(f".{known}" for known in FORMATS)
        raise SettingsError(f"Cannot write {path}: give it a name that ends in one of {endings}.")
    return name


def write_table(table: ResultTable, path: Path, format_name: str | None = None) -> None:
    """Write a whole file, or leave what was there."""
    format_name = format_of(path, format_name)
    if path.suffix.lower() == ".xlsm":
        raise SettingsError(f"Cannot write {path}: only predict's copy of a workbook can be .xlsm.")
    with atomic_write(path) as file:
        if format_name == "csv":
            file.write(BOM_UTF8)  # Without the mark, Excel garbles Japanese.
        if format_name == "xlsx":
            write_xlsx(table, file)
            stamp(file)
        else:
            file.writelines(map(str.encode, text_records(table, format_name)))
    if format_name != "xlsx":
        stamp_text(path)


def _csv_records(table: ResultTable) -> Iterator[str]:
    """Cells that a spreadsheet would run as formulas are escaped, against CSV injection."""
    writer = csv.writer(SimpleNamespace(write=str))  # `writerow` gives back what `write` does.
    escaped, done = 0, 0
    firsts: list[tuple[int, int]] = []
    for batch in table.column_batches():
        columns = [list(map(as_text, values)) for values in batch]
        found = [(done + row + 1, n) for n, cells in enumerate(columns) for row in _escape(cells)]
        escaped, firsts = escaped + len(found), sorted(firsts + found)[:_CELLS_LISTED]
        done += max(map(len, columns), default=0)
        yield from map(writer.writerow, zip(*columns, strict=True))
    if escaped:
        others = escaped - _CELLS_LISTED
        named = (f"{table.columns[position]!r} in row {number}" for number, position in firsts)
        where = ", ".join(named) + (f" and {others:,} more" * (others > 0))
        warnings.warn(
            f"Escaped text that a spreadsheet would run as a formula, with a leading ': {where}. "
            "The xlsx and JSON Lines formats keep such text as it is.",
            ShiwakeWarning,
            stacklevel=2,
        )


def _escape(cells: list[str]) -> list[int]:
    """Put a quote before each formula. Gives their positions."""
    signed = compress(count(), map(_FORMULA.match, cells))
    formulas = [row for row in signed if not _NUMBER.fullmatch(cells[row].strip())]
    for row in formulas:
        cells[row] = f"'{cells[row]}"
    return formulas
