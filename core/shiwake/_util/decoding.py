"""Detects the encoding of bytes, and finds where they are not valid in it."""

import codecs
import io
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import IO, AnyStr, BinaryIO

from shiwake.errors import SettingsError

BLOCK = 2**20
SIGNATURE_BYTES = 2**14
CHARDET_LINES = 1000
SURELY_UTF8 = 8
"""So many characters in another encoding are next to never all valid UTF-8."""
ENCODINGS_BY_COUNTRY: dict[bytes | None, list[str]] = {
    b"jp": ["utf-8", "cp932", "euc_jis_2004", "iso2022_jp_ext"]
}
SUPERSETS = {
    "big5": "cp950",
    "euc-jp": "euc_jis_2004",
    "euc-kr": "cp949",
    "gbk": "gb18030",
    "iso-2022-jp": "iso2022_jp_ext",
    "shift_jis": "cp932",
    "windows-874": "cp874",
}
"""Python's codecs for what the web means by these names. cp932 has ① and 髙, and keeps `\\`."""
ERROR_MARK = "\udfff"
"""A lone surrogate, which no decoded file holds."""


def blocks[AnyStr: (bytes, str)](file: IO[AnyStr]) -> Iterator[AnyStr]:
    return iter(partial(file.read, BLOCK), file.read(0))


def detect_encoding(file: BinaryIO, *, country: bytes | None = None) -> str | None:
    """The codec of a whole file, or None if it is not text.

    Args:
        country: Where the file is likely to come from, as a top-level domain such as `b"jp"`.
    """
    # chardetng knows neither byte order marks, nor UTF-16, nor the signatures of other formats.
    start = _ask_chardet(file.read(SIGNATURE_BYTES))
    if start is None or start.startswith(("utf-8-sig", "utf-16", "utf-32")):
        return start
    file.seek(0)
    valid, invalid = _count_utf8(file)
    # Other encodings seldom make valid sequences, so a few invalid bytes among them are damage.
    if valid >= max(invalid, 1):
        return "utf-8"
    file.seek(0)
    return _detect_legacy_encoding(file, country)


def choose_encoding(file: BinaryIO, named: str | None) -> str | None:
    """The named codec, unless it must be meant for other files, since this one is Unicode."""
    if named is None:
        return detect_encoding(file)
    if named.startswith("utf"):
        return named
    has_mark = file.read(3).startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    file.seek(0)
    valid, invalid = _count_utf8(file)
    file.seek(0)
    return detect_encoding(file) if has_mark or (valid >= SURELY_UTF8 and not invalid) else named


def _count_utf8(file: BinaryIO) -> tuple[int, int]:
    """The valid characters outside ASCII, and the invalid bytes."""
    decoder = codecs.getincrementaldecoder("utf-8")("ignore")
    valid = invalid = 0
    for block in blocks(file):
        text = decoder.decode(block)
        valid += len(text) - len(text.encode("ascii", "ignore"))
        invalid += len(block) - len(text.encode())
    return valid, invalid


def _detect_legacy_encoding(file: BinaryIO, country: bytes | None) -> str:
    try:
        from chardetng_py import EncodingDetector
    except ModuleNotFoundError:  # It has no wheel for Python 3.15, so it is not required there.
        lines = (line for line in file if not line.isascii() or b"\x1b$" in line)
        sample = b"".join(islice(lines, CHARDET_LINES))
        return _ask_chardet(sample, ENCODINGS_BY_COUNTRY.get(country)) or "utf-8"

    detector = EncodingDetector()
    for block in blocks(file):
        detector.feed(block, last=False)
    detector.feed(b"", last=True)
    return _superset(detector.guess(tld=country, allow_utf8=True))


def _ask_chardet(data: bytes, among: list[str] | None = None) -> str | None:
    import chardet

    # With the old Mac, DOS and mainframe encodings in the running, short cp1252 files lose.
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(data, encoding_era=era, prefer_superset=True, include_encodings=among)
    name = found["encoding"]
    return name and _superset(name)


def _superset(name: str) -> str:
    return SUPERSETS.get(name.lower()) or codecs.lookup(name).name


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
    except LookupError, ValueError:
        raise SettingsError(
            f"There is no encoding called {name!r}. Common ones are utf-8, utf-16, cp932, euc-jp "
            "and cp1252."
        ) from None
    codec = codecs.lookup(name).name
    return SUPERSETS[codec] if codec == "shift_jis" else codec
