"""Decodes the bytes of a message, whose declared charset may be wrong or missing."""

import binascii
import codecs
import io
import re
from contextlib import suppress

from shiwake.plugin import detect_encoding

_LABELS = {
    "cp932": "shift_jis shift-jis sjis x-sjis windows-31j",
    "euc_jis_2004": "euc-jp x-euc-jp",
    "gb18030": "gb2312 gbk x-gbk",
    "cp949": "euc-kr ks_c_5601-1987",
    "cp950": "big5",
    "cp874": "tis-620 windows-874",
    "cp1252": "iso-8859-1 latin1 latin-1 windows-1252",
    "cp1255": "iso-8859-8-i",
    "utf-8": "utf8 us-ascii ascii",
}
CODECS = {label: codec for codec, labels in _LABELS.items() for label in labels.split()}
"""Mail programs write with the Windows superset of the charset that they declare."""
MOST_DAMAGE = 0.05
"""With a larger share of invalid characters, the declared charset is taken to be wrong."""

_JIS_ESCAPE = re.compile(rb"\x1b(?:\$[B@]|\(I)")
_SHIFTED_KANA = re.compile(rb"\x0e([\x21-\x5f]*+)\x0f?")
_ENCODED_WORD = re.compile(rb"=\?([^?*\s]++)[^?\s]*+\?([bq])\?([^?]*+)\?=", re.IGNORECASE)


def decode_text(data: bytes, charset: str | None) -> str:
    """It never fails. A byte that is valid in no likely charset becomes U+FFFD."""
    codec = CODECS.get((charset or "utf-8").lower(), charset or "").lower()
    if not codec.startswith(("utf-7", "utf-16", "utf-32", "hz", "iso-2022-kr", "iso-2022-jp-")):
        # These two are seldom valid by chance, so they overrule what is declared.
        if _JIS_ESCAPE.search(data):
            return _decode_jis(data)
        with suppress(UnicodeError):
            return data.decode("utf-8-sig")
    with suppress(LookupError, ValueError):
        text = data.decode(codec, "replace")
        if _is_plausible(text, codec):
            return text
    return data.decode(detect_encoding(io.BytesIO(data)) or "utf-8", "replace")


def _is_plausible(text: str, codec: str) -> bool:
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    if codec == "cp1252" and beyond_ascii > max(4, len(text) / 3):
        return False  # Nearly any bytes are valid in it, but Western text is mostly ASCII.
    return text.count("\ufffd") <= MOST_DAMAGE * beyond_ascii


def _decode_jis(data: bytes) -> str:
    """ISO-2022-JP with what Windows adds: half-width kana, and characters such as ① and 髙."""
    codecs.register_error(__name__, _windows_character)
    return _SHIFTED_KANA.sub(b"\x1b(I\\1\x1b(B", data).decode("iso2022_jp_ext", __name__)


def _windows_character(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    code = error.object[error.start : error.end]
    if len(code) == 2 and min(code) > 0x20 and max(code) < 0x7F:
        row, cell = code  # The arithmetic from JIS X 0208 to Shift_JIS.
        lead = (row + 1) // 2 + (0x70 if row < 0x5F else 0xB0)
        code = bytes([lead, cell + (0x1F + (cell >= 0x60) if row % 2 else 0x7E)])
    return code.decode("cp932", "replace"), error.end


def decode_header(value: bytes, charset: str | None) -> str:
    """A header's text on one line. `charset` is for bytes outside RFC 2047's encoded words."""
    first, *rest = _ENCODED_WORD.split(re.sub(rb"[\r\n]", b"", value))
    runs = [(charset, bytearray(first))]
    for label, method, word, after in zip(*[iter(rest)] * 4, strict=True):
        its_charset = label.decode("latin-1").lower()
        # A character may be split between two words, so they are joined before decoding.
        if runs[1:] and not runs[-1][1].strip():
            runs.pop()
        if runs[-1][0] != its_charset or not runs[1:]:
            runs.append((its_charset, bytearray()))
        runs[-1][1].extend(_word_bytes(word, method))
        runs.append((charset, bytearray(after)))
    text = "".join(decode_text(bytes(data), its_charset) for its_charset, data in runs)
    return " ".join(text.splitlines()).replace("\t", " ").strip()


def _word_bytes(word: bytes, method: bytes) -> bytes:
    if method in b"qQ":
        return binascii.a2b_qp(word, header=True)
    try:
        return binascii.a2b_base64(word + b"==")
    except binascii.Error:
        return word
