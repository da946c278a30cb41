"""Marks a result as shiwake's, in a way that any later change undoes."""

import os
from contextlib import suppress
from hashlib import file_digest, sha256
from pathlib import Path
from typing import BinaryIO

_MICROSECONDS = 100_000
"""The stamp of a text file moves its time by less than so many."""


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


def stamp_text(path: Path) -> None:
    """CSV and JSON Lines have no place for a digest, so it ends the file's modification time."""
    with suppress(OSError):  # A file with no stamp is only kept from being replaced.
        status = path.stat()
        written = status.st_mtime_ns // 1000
        stamped = written - (written - _text_digest(path)) % _MICROSECONDS
        os.utime(path, ns=(status.st_atime_ns, stamped * 1000))


def is_untouched_text(path: Path) -> bool:
    return path.stat().st_mtime_ns // 1000 % _MICROSECONDS == _text_digest(path)


def _text_digest(path: Path) -> int:
    with path.open("rb") as file:
        return int.from_bytes(file_digest(file, sha256).digest()) % _MICROSECONDS


def _digest(checksums: list[tuple[str, int]]) -> bytes:
    return f"shiwake {sha256(ascii(checksums).encode()).hexdigest()}".encode()
