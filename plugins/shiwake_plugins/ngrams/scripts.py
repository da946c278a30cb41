"""The writing systems that a vectorizer with no vocabulary has seen, such as Latin or Hangul."""

import sys
import unicodedata
from collections import Counter
from functools import cache, lru_cache

import numpy as np

import shiwake
from shiwake.plugin import Array, code_points, offsets_of

INCIDENTAL = 0.2
"""A script with under this share of a text's letters is incidental: a brand name, an emoticon."""

_UNCHECKED, _FAMILIAR, _UNFAMILIAR = range(3)
_WIDTHS = ("FULLWIDTH", "HALFWIDTH")
_SAME_SCRIPT = {"HIRAGANA": "KANA", "KATAKANA": "KANA"}


def learn_scripts(known: frozenset[str], texts: list[str]) -> frozenset[str]:
    """Add the scripts in which these texts are written."""
    rows = _rows_with_other_scripts(known, texts)
    shares = (_shares(texts[row]).items() for row in rows)
    return known.union(script for row in shares for script, share in row if share >= INCIDENTAL)


def scale_familiarity(known: frozenset[str], batch: shiwake.Batch, familiarity: Array) -> None:
    """Multiply each row's familiarity by the share of its letters that are in known scripts."""
    for row in _rows_with_other_scripts(known, batch.texts):
        share = sum(part for name, part in _shares(batch.texts[row]).items() if name in known)
        # Normalizing makes letters of symbols such as ™ and ℃.
        is_written = not known.isdisjoint(_shares(batch.raw_texts[row]))
        familiarity[row] *= share if share >= INCIDENTAL and is_written else 0


def _rows_with_other_scripts(known: frozenset[str], texts: list[str]) -> list[int]:
    joined = "".join(texts)
    if joined.isascii() and "LATIN" in known:
        return []
    table, characters = _character_table(known), code_points(joined)
    kinds = table.take(characters)
    if kinds.tobytes().count(_FAMILIAR) == len(kinds):  # For one text, quicker than NumPy's all().
        return []
    for code in np.unique(characters[kinds == _UNCHECKED]).tolist():
        script = _script_of(chr(code))
        table[code] = _FAMILIAR if not script or script in known else _UNFAMILIAR
    positions = np.flatnonzero(table.take(characters) == _UNFAMILIAR)
    ends = offsets_of(list(map(len, texts)))[1:]
    rows: list[int] = np.unique(np.searchsorted(ends, positions, side="right")).tolist()
    return rows


@lru_cache(16)
def _character_table(known: frozenset[str]) -> Array:
    """Whether each code point is familiar, given these scripts. It is filled in as they occur."""
    return np.zeros(sys.maxunicode + 1, np.uint8)


def _shares(text: str) -> dict[str, float]:
    """The share of a text's letters that is in each script."""
    letters = Counter(filter(None, map(_script_of, text)))
    total = letters.total()
    return {script: count / total for script, count in letters.items()}


@cache
def _script_of(character: str) -> str:
    """The first word of a letter's Unicode name, or "" for anything but a letter."""
    if not character.isalpha() or unicodedata.category(character) == "Lm":  # Such as ー and 々.
        return ""
    words = unicodedata.name(character, "UNNAMED").split()
    script = words[1] if words[0] in _WIDTHS else words[0]
    return _SAME_SCRIPT.get(script, script)
