"""Names the encoding of some bytes."""

import codecs

from shiwake.errors import SettingsError


def detect_encoding(data: bytes) -> str | None:
    """What chardet says, or None if it sees no text."""
    import chardet

    name = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        # With the old Mac, DOS and mainframe encodings in the running, short cp1252 files lose.
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    return name and _as_used(name)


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
