"""Marks a workbook as shiwake's, in a way that any later change undoes."""

from hashlib import sha256
from pathlib import Path
from typing import BinaryIO


def stamp(file: BinaryIO) -> None:
    """Put a digest of the parts in the comment of the zip archive."""
    from zipfile import ZipFile

    with ZipFile(file, "a") as archive:
        archive.comment = _digest([(x.filename, x.CRC) for x in archive.infolist()])


def is_untouched(path: Path) -> bool:
    from zipfile import BadZipFile, ZipFile

    try:
        with ZipFile(path) as archive:
            return archive.comment == _digest([(x.filename, x.CRC) for x in archive.infolist()])
    except BadZipFile:
        return False


def _digest(checksums: list[tuple[str, int]]) -> bytes:
    return f"shiwake {sha256(ascii(checksums).encode()).hexdigest()}".encode()
