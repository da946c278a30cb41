"""Refuses a huge sheet: calamine allocates its whole rectangle, and aborts if that fails."""

import io
import re

from shiwake import Source
from shiwake_plugins.readers.ods import ods_extent

MAX_SHEET_CELLS = 20_000_000
ADDRESS = re.compile(rb""" r=["']([A-Za-z]*)(\d+)[^<>]*+(?<!/)>""")
"""The address of a row or a cell, unless it is empty and only has a format."""
STRING_COUNT = re.compile(rb"""uniqueCount\s*=\s*["'](\d+)""")
XLSB_ROW = 0
XLSB_FILLED_CELLS = range(2, 12)
MAIN_PARTS = {"workbook.xml", "workbook.bin", "content.xml"}


def check_zipped_workbook(source: Source) -> None:
    import zipfile

    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        members = archive.infolist()
        source.limit_unpacking(len(source.data), sum(member.file_size for member in members))
        names = [re.split(r"[/\\]", member.filename.lower())[-1] for member in members]
        if MAIN_PARTS.isdisjoint(names):
            raise source.error("it is a zip file, but no .xlsx workbook. Unpack or convert it.")
        for name, member in zip(names, members, strict=True):
            if _extent(name, archive.read(member)) > MAX_SHEET_CELLS:
                raise source.error(
                    f"a sheet spans more than {MAX_SHEET_CELLS:,} cells. "
                    "Delete any stray cell far from the table, or save the table as CSV."
                )


def _extent(name: str, content: bytes) -> int:
    """The cells from A1 to the last filled row and column, or 0 if the part is no sheet."""
    if any(int(count) > MAX_SHEET_CELLS for count in STRING_COUNT.findall(content)):
        raise ValueError("it claims more strings than it can hold")
    if name == "content.xml":
        return ods_extent(content)
    if name.endswith(".bin") and content.startswith(b"\x81\x01"):
        return _xlsb_extent(content)
    return _xlsx_extent(content) if b"sheetData" in content else 0


def _xlsx_extent(sheet: bytes) -> int:
    addresses = ADDRESS.findall(sheet)
    addresses = [(letters, row) for letters, row in addresses if letters] or addresses
    rows = max(map(int, {row for _, row in addresses}), default=0)
    columns = max(map(_column_number, {letters for letters, _ in addresses}), default=0)
    return rows * max(columns, 1)


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters[:10].upper():
        number = 26 * number + letter - ord("A") + 1
    return number


def _xlsb_extent(sheet: bytes) -> int:
    """A sheet is a run of records: a type, a size, and data that starts with the row or column."""
    stream = io.BytesIO(sheet)
    row = height = width = 0
    while stream.tell() < len(sheet):
        kind = _read_varint(stream)
        index = int.from_bytes(stream.read(_read_varint(stream))[:4], "little")
        if kind == XLSB_ROW:
            row = index
        elif kind in XLSB_FILLED_CELLS:
            height, width = max(height, row + 1), max(width, index + 1)
    return height * width


def _read_varint(stream: io.BytesIO) -> int:
    number = 0
    for shift in range(0, 28, 7):
        byte = int.from_bytes(stream.read(1))
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return number
