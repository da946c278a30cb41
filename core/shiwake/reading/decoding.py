"""Names the encoding of some bytes. chardet does the detecting; we choose what it sees."""

import codecs
import re

from shiwake.errors import SettingsError

UTF8 = "utf-8"
SAMPLE_SIZE = 50_000
CONTEXT = 40
ASCII_STRETCH = re.compile(rb"[\t-\r -~]{82,}")
INVALID = "\ufffd"
TO_JIS_KANJI = b"\x1b$B"


def detect_encoding(data: bytes) -> str | None:
    """UTF-8 if the bytes are that, or else what chardet says. None means that they are no text."""
    # UTF-16 with no byte order mark, and the JIS of Japanese mail, can pass for UTF-8.
    wide = b"\0\0" in (data[0:4:2], data[1:4:2])
    jis = data.isascii() and TO_JIS_KANJI in data
    if not (wide or jis) and _is_utf8(data):
        return UTF8
    sample = _telling_part(data)
    if _is_damaged_utf8(sample):
        return UTF8  # The caller then names the line; any other answer would garble the whole.

    import chardet

    # With the old Mac, DOS and mainframe encodings in the running, short cp1252 files lose to them.
    era = chardet.EncodingEra.MODERN_WEB
    guess = chardet.detect(sample, encoding_era=era, prefer_superset=True, compat_names=False)
    name = guess["encoding"]
    return name and _as_used(name)


def _is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode(UTF8))
    except UnicodeDecodeError:
        return False


def _telling_part(data: bytes) -> bytes:
    """The start of the data with long stretches of ASCII cut short, for they drown the rest."""

    def shortened(match: re.Match[bytes]) -> bytes:
        stretch = match[0]
        return stretch[: CONTEXT + len(stretch) % 2] + stretch[-CONTEXT:]  # UTF-16 stays in step.

    if data.isascii():
        return data[data.rfind(b"\n", 0, max(data.find(TO_JIS_KANJI), 0)) + 1 :]
    sample = b""
    for start in range(0, len(data), SAMPLE_SIZE):
        sample += ASCII_STRETCH.sub(shortened, data[start : start + SAMPLE_SIZE])
        if len(sample) >= SAMPLE_SIZE:
            break
    return sample


def _is_damaged_utf8(sample: bytes) -> bool:
    """Whether far more of it is valid UTF-8 than other encodings give by chance."""
    text = sample.decode(UTF8, "replace")
    runs = re.findall(r"[^\0-\x7f]+", text)
    return (
        sample.startswith(codecs.BOM_UTF8)
        or sum(map(len, runs)) > 2 * text.count(INVALID)
        or any(len(run) >= 8 and INVALID not in run for run in runs)
    )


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
