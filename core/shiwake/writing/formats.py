"""The formats that a table can be written in."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path

from shiwake._util.files import atomic_write
from shiwake.errors import SettingsError
from shiwake.writing.csv import csv_records
from shiwake.writing.table import ResultTable
from shiwake.writing.values import as_json
from shiwake.writing.xlsx import write_xlsx

FORMATS = ("csv", "jsonl", "xlsx")


def text_records(table: ResultTable, format_name: str) -> Iterator[str]:
    """Each record of the table as "csv" or "jsonl", with its line ending."""
    if format_name == "csv":
        return csv_records(table)
    return (f"{as_json(row)}\n" for row in table.rows)


def format_of(path: Path, asked: str | None = None) -> str:
    """The name of the format for a file: what its ending says, or else the one asked for."""
    ending = path.suffix.lower().removeprefix(".")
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
    with atomic_write(path) as file:
        if format_name == "csv":
            file.write(BOM_UTF8)  # Without the mark, Excel garbles Japanese.
        if format_name == "xlsx":
            write_xlsx(table, file)
        else:
            file.writelines(map(str.encode, text_records(table, format_name)))
