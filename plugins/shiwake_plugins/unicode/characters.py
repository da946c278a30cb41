"""The character classes that word segmentation uses."""

import sys
import unicodedata

import numpy as np

from shiwake.plugin import Bytes, Int32s

UNCLASSIFIED, SPACE, LETTER, MARK, UNSPACED, SYMBOL = range(6)

CHARACTER_KINDS: Bytes = np.zeros(sys.maxunicode + 1, np.uint8)
"""The class of each code point, filled on demand: all of it would take longer than most jobs."""

# The scripts written without spaces between words, as their characters' names begin.
_UNSPACED_NAMES = (
    *("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "BOPOMOFO", "YI "),
    *("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN", "TAI ", "NEW TAI", "JAVANESE", "BALINESE"),
)
_JOINERS = "\u200c\u200d\u00ad"


def classify_characters(codes: Int32s) -> None:
    """Fill in `CHARACTER_KINDS` for these code points."""
    for code in set(codes[CHARACTER_KINDS.take(codes) == UNCLASSIFIED].tolist()):
        CHARACTER_KINDS[code] = _character_kind(chr(code))


def _character_kind(character: str) -> int:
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


classify_characters(np.arange(128, dtype=np.int32))
