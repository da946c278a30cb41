"""One input, as a reader sees it: decompressed, decoded, and able to locate an error."""

import copy
import io
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from shiwake._util.decoding import blocks, choose_encoding, first_invalid_line
from shiwake._util.files import file_errors
from shiwake._util.scratch import Scratch
from shiwake._util.wording import Caution, option
from shiwake.data.columns import ColumnRequest
from shiwake.errors import DataError

FOLDER = "/"
GZIP_SIGNATURE = b"\x1f\x8b"
BYTE_ORDER_MARK = "\ufeff"

MB = 1_000_000
ALWAYS_UNPACKED = 100 * MB
MOST_UNPACKED = 2_000 * MB
MOST_EXPANSION = 200
LONGEST_SNIFFED_LINE = 4_000_000


class NotTextError(DataError):
    """A file that was to be read as text holds something else, such as a picture."""


@dataclass
class Source:
    """A file, a folder or standard input.

    Attributes:
        path: Where it is, or None for standard input.
        columns: The columns that the caller asked for.
        encoding: The encoding that the caller named, if any.
        sheet: The real name of the sheet to read, if its reader has `sheets`.
        one_of_several: Whether other sheets of the same workbook are read too.
        unit: What row numbers count. A reader whose format has no lines changes it.
        notes: Sentences for the user. A reader adds what it assumed or passed over.
        header: The names of the columns, from a reader that knows them even with no rows.
        encodings: How many files were decoded with each encoding.
        detecting_format: Whether that is still under way. `lines` then ends at a very long
            line, which may be the whole of a large file.
    """

    path: Path | None
    columns: ColumnRequest = field(default_factory=ColumnRequest)
    encoding: str | None = None
    sheet: str | None = None
    unit: str = "line"
    notes: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    encodings: Counter[str] = field(default_factory=Counter)
    detecting_format: bool = False
    one_of_several: bool = False

    def warn(self, message: str) -> None:
        """Add a note that stands out, for rows that were lost or may have been misread."""
        self.notes.append(Caution(message))

    @property
    def name(self) -> str:
        return "standard input" if self.path is None else str(self.path)

    @property
    def origin(self) -> str:
        """The name for notes and errors, which has the sheet where several are read."""
        return f"{self.name}, sheet {self.sheet!r}" if self.one_of_several else self.name

    @property
    def suffix(self) -> str:
        """The suffix in lower case, before any ".gz". That of a folder is "/"."""
        if self.path is None:
            return ""
        with file_errors("read", self.name):
            if self.path.is_dir():
                return FOLDER
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The bytes, unpacked if they were gzipped, as a file of the caller's own that can seek."""
        with file_errors("read", self.name), self._open_unpacked() as file:
            yield file

    def startswith(self, *signatures: bytes) -> bool:
        with self.open() as file:
            return file.read(max(map(len, signatures))).startswith(signatures)

    @cached_property
    def data(self) -> bytes:
        """All the bytes at once."""
        with self.open() as file:
            if self._unpacked:  # So far, only the limit for streaming was checked.
                self.limit_unpacking(self._unpacked.size, self._unpacked.size)
            return file.read()

    def text(self) -> str:
        """The whole text at once, without a byte order mark."""
        with self._decoding():
            return self.data.decode(self._codec).removeprefix(BYTE_ORDER_MARK)

    def pieces(self) -> Iterator[str]:
        """That text in pieces of a bounded size, for a format whose lines may be of any length."""
        with self._open_text() as stream:
            yield stream.read(1).removeprefix(BYTE_ORDER_MARK)
            yield from blocks(stream)

    def lines(self) -> Iterator[str]:
        """The lines with their own endings, from the first each time that it is called."""
        with self._open_text() as stream:
            lines = _up_to_a_long_line(stream) if self.detecting_format else stream
            # Files that were joined end to end have a mark in the middle too.
            yield from map(str.removeprefix, lines, repeat(BYTE_ORDER_MARK))

    @property
    def in_memory(self) -> bool:
        """Whether a reader has loaded all of `data`."""
        return "data" in vars(self)

    def release(self) -> None:
        """Drop the cached bytes, which can be read again."""
        for cached in ("data", "_unpacked"):
            vars(self).pop(cached, None)

    def part(self, path: Path) -> Source:
        """A file inside this folder, which shares its options and notes."""
        return replace(self, path=path, unit="line")

    def at_sheet(self, sheet: str, *, one_of_several: bool) -> Source:
        """One sheet of this workbook, which shares its bytes but has notes of its own."""
        source = copy.copy(self)
        source.sheet, source.one_of_several = sheet, one_of_several
        source.notes, source.header = [], []
        return source

    def error(self, cause: str, number: int | None = None, *, unit: str | None = None) -> DataError:
        """The error to raise for a fault, at a line or row if its number is given."""
        place = "" if number is None else f", {unit or self.unit} {number}"
        return DataError(f"{self.origin}{place}: {cause}")

    def limit_unpacking(self, packed: int, unpacked: int, *, streamed: bool = False) -> None:
        """Refuse a decompression bomb and, unless `streamed`, data that would fill the memory."""
        limit = max(ALWAYS_UNPACKED, MOST_EXPANSION * packed)
        limit = limit if streamed else min(limit, MOST_UNPACKED)
        if unpacked > limit:
            advice = " Save its rows uncompressed, as CSV or JSON Lines."
            raise self.error(
                f"it unpacks to more than {limit // MB:,} MB, the limit for a file of its size."
                + ("" if self.unit == "file" else advice)
            )

    def _open_unpacked(self) -> BinaryIO:
        if self.in_memory:
            return io.BytesIO(self.data)
        return self._unpacked.open() if self._unpacked else self._open_packed()

    def _open_packed(self) -> BinaryIO:
        stored = self._seekable
        return stored.open("rb") if isinstance(stored, Path) else stored.open()

    @cached_property
    def _seekable(self) -> Path | Scratch:
        """The file itself, or a copy of a pipe, since readers go back to the start."""
        if self.path is None:
            return Scratch(_standard_input())
        if self.path.is_file():
            return self.path
        with self.path.open("rb") as pipe:
            return Scratch(blocks(pipe))

    @cached_property
    def _unpacked(self) -> Scratch | None:
        with self._open_packed() as file:
            return Scratch(self._gunzip(file)) if file.read(2) == GZIP_SIGNATURE else None

    def _gunzip(self, file: BinaryIO) -> Iterator[bytes]:
        import gzip
        import zlib

        packed = file.seek(0, io.SEEK_END)
        file.seek(0)
        try:
            with gzip.GzipFile(fileobj=file) as unpacking:
                for block in blocks(cast(BinaryIO, unpacking)):
                    self.limit_unpacking(packed, unpacking.tell(), streamed=True)
                    yield block
        except (OSError, EOFError, zlib.error) as error:
            raise self.error(f"the gzip data is damaged or cut short ({error}).") from error

    @contextmanager
    def _open_text(self) -> Iterator[TextIO]:
        with (
            self._decoding(),
            self.open() as file,
            io.TextIOWrapper(file, self._codec, newline="") as stream,
        ):
            yield stream

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError as error:
            with self.open() as file:
                line = first_invalid_line(file, self._codec)
            other = "give that one" if self.encoding else f"name it with {option('encoding')}"
            raise self.error(
                f"some bytes are not valid {self._codec}. Mend them or, if the whole file is in "
                f"another encoding, {other}.",
                line,
                unit="line",
            ) from error

    @cached_property
    def _codec(self) -> str:
        with self.open() as file:
            codec = choose_encoding(file, self.encoding)
        if codec is None:
            raise NotTextError(
                f"{self.name} is not text. If it is, name its encoding with {option('encoding')}; "
                f"if not, name its format with {option('reader')}."
            )
        self.encodings[codec] += 1
        return codec


def _up_to_a_long_line(stream: TextIO) -> Iterator[str]:
    while line := stream.readline(LONGEST_SNIFFED_LINE):
        yield line
        if len(line) == LONGEST_SNIFFED_LINE:
            return


def _standard_input() -> Iterator[bytes]:
    if sys.stdin is None:
        return iter(())
    if hasattr(sys.stdin, "buffer"):
        return blocks(sys.stdin.buffer)
    return map(str.encode, blocks(sys.stdin))  # Notebooks and tests put in a stream with no bytes.
