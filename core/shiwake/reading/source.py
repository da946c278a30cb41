"""One input, as a reader sees it: unpacked, decoded, and able to say where a fault lies."""

import io
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from shiwake.errors import DataError
from shiwake.files import file_errors
from shiwake.reading.columns import ColumnRequest
from shiwake.reading.decoding import detect_encoding
from shiwake.reading.wording import option

FOLDER = "/"
GZIP_SIGNATURE = b"\x1f\x8b"
BYTE_ORDER_MARK = "\ufeff"

MB = 1_000_000
ALWAYS_UNPACKED = 100 * MB
MOST_UNPACKED = 2_000 * MB
MOST_EXPANSION = 200


class NotTextError(DataError):
    """A file that was to be read as text holds something else, such as a picture."""


@dataclass
class Source:
    """A file, a folder or standard input.

    Attributes:
        path: Where it is, or None for standard input.
        columns: The columns that the caller asked for.
        encoding: The encoding that the caller named, if any.
        sheet: The sheet that the caller named, if any.
        unit: What row numbers count. A reader whose format has no lines changes it.
        notes: Sentences for the user. A reader adds what it assumed or passed over.
        header: The names of the columns, from a reader that knows them even with no rows.
        encodings: How many files were decoded with each encoding.
    """

    path: Path | None
    columns: ColumnRequest = field(default_factory=ColumnRequest)
    encoding: str | None = None
    sheet: str | None = None
    unit: str = "line"
    notes: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    encodings: Counter[str] = field(default_factory=Counter)

    @property
    def name(self) -> str:
        return "standard input" if self.path is None else str(self.path)

    @property
    def suffix(self) -> str:
        """The suffix in lower case, before any ".gz". That of a folder is "/"."""
        if self.path is None:
            return ""
        with file_errors("read", self.name):
            if self.path.is_dir():
                return FOLDER
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    @cached_property
    def data(self) -> bytes:
        """The bytes, unpacked if they were gzipped."""
        with file_errors("read", self.name):
            data = _standard_input() if self.path is None else self.path.read_bytes()
        return self._gunzip(data) if data.startswith(GZIP_SIGNATURE) else data

    def text(self) -> str:
        """The whole text, without a byte order mark."""
        try:
            return self.data.decode(self._codec).removeprefix(BYTE_ORDER_MARK)
        except UnicodeError as error:
            raise self._invalid_bytes(getattr(error, "start", 0)) from error

    def lines(self) -> Iterator[str]:
        """The lines with their own endings, from the first each time that it is called."""
        try:
            for line in io.TextIOWrapper(io.BytesIO(self.data), self._codec, newline=""):
                # Files that were joined end to end have a mark in the middle too.
                yield line.removeprefix(BYTE_ORDER_MARK)
        except UnicodeError as error:
            self.text()  # A stream does not know where the fault is, but this does.
            raise self._invalid_bytes(0) from error

    def part(self, path: Path) -> "Source":
        """A file inside this folder, which shares its options and notes."""
        return replace(self, path=path, unit="line")

    def error(self, cause: str, number: int | None = None) -> DataError:
        """The error to raise for a fault, at a line or row if its number is given."""
        place = self.name if number is None else f"{self.name}, {self.unit} {number}"
        return DataError(f"{place}: {cause}")

    def limit_unpacking(self, packed: int, unpacked: int) -> None:
        """Refuse compressed data that would fill the memory."""
        limit = min(MOST_UNPACKED, max(ALWAYS_UNPACKED, MOST_EXPANSION * packed))
        if unpacked > limit:
            raise self.error(
                f"it unpacks to more than {limit // MB:,} MB, the limit for a file of its size. "
                "Save its rows uncompressed, as CSV or JSON Lines."
            )

    def _gunzip(self, packed: bytes) -> bytes:
        import gzip
        import zlib

        unpacked = io.BytesIO()
        try:
            with gzip.GzipFile(fileobj=io.BytesIO(packed)) as file:
                while unpacked.write(file.read(MB)):
                    self.limit_unpacking(len(packed), unpacked.tell())
        except (OSError, EOFError, zlib.error) as error:
            raise self.error(f"the gzip data is damaged or cut short ({error}).") from error
        return unpacked.getvalue()

    @cached_property
    def _codec(self) -> str:
        codec = self.encoding or detect_encoding(self.data)
        if codec is None:
            raise NotTextError(
                f"{self.name} is not text. If it is, name its encoding with {option('encoding')}; "
                f"if not, name its format with {option('reader')}."
            )
        self.encodings["utf-8" if codec == "cp1252" and self.data.isascii() else codec] += 1
        return codec

    def _invalid_bytes(self, position: int) -> DataError:
        before = self.data[:position].decode(self._codec, "replace")
        return self.error(
            f"some bytes are not valid {self._codec}. Mend them or, if the whole file is in "
            f"another encoding, name it with {option('encoding')}.",
            1 + before.count("\n") + before.count("\r") - before.count("\r\n"),
        )


def _standard_input() -> bytes:
    if sys.stdin is None:
        return b""
    # Notebooks and tests put in a stream that has text but no bytes.
    return sys.stdin.buffer.read() if hasattr(sys.stdin, "buffer") else sys.stdin.read().encode()
