"""Names the encoding of some bytes, and finds where they are not valid in it."""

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
FAULT = "\udfff"
"""No decoded file holds this character."""


def blocks(file: IO[AnyStr]) -> Iterator[AnyStr]:
    return iter(partial(file.read, BLOCK), file.read(0))


def sample_of(file: BinaryIO) -> tuple[bytes, bool]:
    """The start of a file, less any long run of ASCII, and whether the file goes on past it."""
    rest = blocks(file)
    first = next(rest, b"")
    if first.isascii():
        rest = dropwhile(bytes.isascii, rest)
    return b"".join([first, *islice(rest, SAMPLE_BLOCKS)]), bool(file.read(1))


def detect_encoding(data: bytes, *, cut_short: bool) -> str | None:
    """What chardet says, or None if it sees no text."""
    import chardet

    name = chardet.detect(
        data,
        max_bytes=len(data) + (-1 if cut_short else 1),  # It then forgives half a character.
        # With the old Mac, DOS and mainframe encodings in the running, short cp1252 files lose.
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    return name and _as_used(name)


def line_of_fault(file: BinaryIO, codec: str) -> int:
    """The line of the first bytes that are not valid."""
    codecs.register_error(__name__, lambda error: (FAULT, getattr(error, "end", 0)))
    line = 1
    with suppress(UnicodeError), io.TextIOWrapper(file, codec, errors=__name__) as stream:
        for piece in blocks(stream):
            before, fault, _ = piece.partition(FAULT)
            line += before.count("\n")
            if fault:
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
    return _as_used(codec) if codec == "shift_jis" else codec


def _as_used(codec: str) -> str:
    """Shift_JIS files are really in Windows' form of it, which has ① and 髙, and keeps `\\`."""
    return "cp932" if codec.startswith("shift_jis") else codec
