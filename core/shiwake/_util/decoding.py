"""Detects the encoding of bytes, and finds where they are not valid in it."""

import codecs
import io
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import dropwhile, islice
from typing import IO, AnyStr, BinaryIO

from shiwake.errors import SettingsError

BLOCK = 2**20
SAMPLE_BLOCKS = 4
ERROR_MARK = "\udfff"
"""A lone surrogate, which no decoded file holds."""


def blocks(file: IO[AnyStr]) -> Iterator[AnyStr]:
    return iter(partial(file.read, BLOCK), file.read(0))


def read_sample(file: BinaryIO) -> tuple[bytes, bool]:
    """The start of a file, less any long run of ASCII, and whether the file goes on past it."""
    rest = blocks(file)
    first = next(rest, b"")
    if first.isascii():
        rest = dropwhile(bytes.isascii, rest)
    return b"".join([first, *islice(rest, SAMPLE_BLOCKS)]), bool(file.read(1))


def detect_encoding(data: bytes, *, truncated: bool) -> str | None:
    """The codec that chardet detects, or None if the bytes are not text."""
    import chardet

    name = chardet.detect(
        data,
        max_bytes=len(data) + (-1 if truncated else 1),  # It then forgives half a character.
        # With the old Mac, DOS and mainframe encodings in the running, short cp1252 files lose.
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    return name and _windows_variant(name)


def first_invalid_line(file: BinaryIO, codec: str) -> int:
    """The number of the first line that the codec cannot decode."""
    codecs.register_error(__name__, lambda error: (ERROR_MARK, getattr(error, "end", 0)))
    line = 1
    with suppress(UnicodeError), io.TextIOWrapper(file, codec, errors=__name__) as stream:
        for piece in blocks(stream):
            before, found, _ = piece.partition(ERROR_MARK)
            line += before.count("\n")
            if found:
                break
    return line


def named_encoding(name: str) -> str:
    """Python's name for an encoding that a user gave."""
    try:
        b" ".decode(name, "replace")
    except (LookupError, ValueError):
        raise SettingsError(
            f"There is no encoding called {name!r}. Common ones are utf-8, utf-16, cp932, euc-jp "
            "and cp1252."
        ) from None
    codec = codecs.lookup(name).name
    return _windows_variant(codec) if codec == "shift_jis" else codec


def _windows_variant(codec: str) -> str:
    """Files that look like Shift_JIS are really cp932, which has ① and 髙, and keeps `\\`."""
    return "cp932" if codec.startswith("shift_jis") else codec
