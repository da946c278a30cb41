"""The formats that a table can be written in."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from shiwake._util.files import atomic_write
from shiwake.errors import SettingsError
from shiwake.writing.csv import csv_records
from shiwake.writing.table import Table
from shiwake.writing.values import as_json
from shiwake.writing.xlsx import write_xlsx


def jsonl_records(table: Table) -> Iterator[str]:
    return (f"{as_json(row)}\n" for row in table.rows)


def _write_csv(table: Table, file: BinaryIO) -> None:
    file.write(BOM_UTF8)  # Without the mark, Excel garbles Japanese.
    file.writelines(map(str.encode, csv_records(table)))


def _write_jsonl(table: Table, file: BinaryIO) -> None:
    file.writelines(map(str.encode, jsonl_records(table)))


TEXT_FORMATS: dict[str, Callable[[Table], Iterator[str]]] = {
    "csv": csv_records,
    "jsonl": jsonl_records,
}
FORMATS: dict[str, Callable[[Table, BinaryIO], None]] = {
    "csv": _write_csv,
    "jsonl": _write_jsonl,
    "xlsx": write_xlsx,
}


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


def write_table(table: Table, path: Path, format_name: str | None = None) -> None:
    """Write a whole file, or leave what was there."""
    write = FORMATS[format_of(path, format_name)]
    with atomic_write(path) as file:
        write(table, file)
