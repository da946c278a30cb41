"""Bytes that are set aside for later, on disk if they are many."""

import io
import weakref
from collections.abc import Iterable
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO, Any, BinaryIO

from shiwake._util.files import file_errors

IN_MEMORY = 4_000_000


class Scratch:
    """Its file has no name, and lasts only as long as this object and what it has opened."""

    def __init__(self, blocks: Iterable[bytes] = ()) -> None:
        self._file = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115 (the next line closes it)
        weakref.finalize(self, _discard, self._file)
        self.size = 0
        for block in blocks:
            self.append(block)

    def append(self, block: bytes) -> None:
        with file_errors("write", "to the temporary folder (TMPDIR)"):
            self._file.seek(self.size)
            self.size += self._file.write(block)
            self._file.flush()

    def read(self, start: int, size: int) -> bytes:
        self._file.seek(start)
        return self._file.read(size)

    def open(self) -> BinaryIO:
        """A file to read from the start, whose position no other shares."""
        return io.BufferedReader(_View(self), 2**16)


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # On a full disk, it fails again to write what is no longer wanted.
        file.close()


class _View(io.RawIOBase):
    def __init__(self, scratch: Scratch) -> None:
        self._scratch, self._position = scratch, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._scratch.size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        block = self._scratch.read(self._position, len(buffer))
        buffer[: len(block)] = block
        self._position += len(block)
        return len(block)
