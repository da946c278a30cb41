"""What part each character plays in a word."""

import sys
import unicodedata

import numpy as np

from shiwake.plugin import Bytes, Int32s

NOT_LOOKED_UP, SPACE, LETTER, MARK, UNSPACED, SYMBOL = range(6)

KINDS: Bytes = np.zeros(sys.maxunicode + 1, np.uint8)
"""The kind of each code point, filled on demand: all of it would take longer than most jobs."""

# The scripts written without spaces between words, as their characters' names begin.
_UNSPACED_NAMES = (
    *("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "BOPOMOFO", "YI "),
    *("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN", "TAI ", "NEW TAI", "JAVANESE", "BALINESE"),
)
_JOINERS = "\u200c\u200d\u00ad"


def look_up(codes: Int32s) -> None:
    """Fill in the kinds of these characters."""
    for code in set(codes[KINDS.take(codes) == NOT_LOOKED_UP].tolist()):
        KINDS[code] = _kind(chr(code))


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if category[0] == "M" or character in _JOINERS:
        return MARK
    if category[0] in "LN":
        unspaced = category[0] == "L" and unicodedata.name(character, "").startswith(
            _UNSPACED_NAMES
        )
        return UNSPACED if unspaced else LETTER
    # Unassigned characters are mostly emoji newer than this Python.
    return SYMBOL if category[0] in "PS" or category == "Cn" else SPACE


look_up(np.arange(128, dtype=np.int32))
