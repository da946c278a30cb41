"""A temporary byte store, which spills from memory to disk."""

import io
import weakref
from collections.abc import Iterable
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO, Any, BinaryIO

from shiwake._util.files import file_errors

IN_MEMORY = 4_000_000


class Scratch:
    """Append-only bytes in an unnamed file, which lives as long as this object or a reader."""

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
        """A reader with a position of its own, at the start."""
        return io.BufferedReader(_ScratchReader(self), 2**16)


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # Closing flushes, which fails again on a full disk.
        file.close()


class _ScratchReader(io.RawIOBase):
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
