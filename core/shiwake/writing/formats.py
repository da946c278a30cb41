"""The formats that a table can be written in."""

from codecs import BOM_UTF8
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from shiwake.errors import SettingsError
from shiwake.files import atomic_write
from shiwake.writing.csv import encode_csv
from shiwake.writing.table import Table
from shiwake.writing.values import as_json
from shiwake.writing.xlsx import encode_xlsx


@dataclass(frozen=True)
class Format:
    """A way to turn a table into bytes, and what a file of them must begin with."""

    encode: Callable[[Table], bytes]
    signature: bytes = b""


def encode_jsonl(table: Table) -> bytes:
    return "".join(f"{as_json(row)}\n" for row in table.rows).encode()


FORMATS = {
    "csv": Format(encode_csv, signature=BOM_UTF8),  # Without the mark, Excel garbles Japanese.
    "jsonl": Format(encode_jsonl),
    "xlsx": Format(encode_xlsx),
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
    chosen = FORMATS[format_of(path, format_name)]
    with atomic_write(path) as file:
        file.write(chosen.signature)
        file.write(chosen.encode(table))
