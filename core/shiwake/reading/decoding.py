"""Names the encoding of some bytes."""

import codecs

from shiwake.errors import SettingsError

UTF8 = "utf-8"


def detect_encoding(data: bytes) -> str | None:
    """UTF-8 if the bytes are that, or else what chardet says. None means that they are no text."""
    try:
        data.decode(UTF8)
    except UnicodeDecodeError:
        import chardet

        name = chardet.detect(data, prefer_superset=True, max_bytes=len(data))["encoding"]
        return name and codecs.lookup(name).name
    return UTF8


def named_encoding(name: str) -> str:
    """Python's name for an encoding that a user gave."""
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise SettingsError(
            f"There is no encoding called {name!r}. Common ones are utf-8, utf-16, cp932, euc-jp "
            "and cp1252."
        ) from None
    codec = codecs.lookup(name).name
    # What people call Shift_JIS is Windows' superset of it, which adds ① and 髙.
    return "cp932" if codec == "shift_jis" else codec
