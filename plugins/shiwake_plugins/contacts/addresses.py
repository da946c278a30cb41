"""Finds mail addresses in plainly spelled text."""

import re
from collections.abc import Iterator
from functools import cache

# The letters and marks of the scripts that have spaces, from Latin to Sinhala, and Georgian.
_LETTERS = r"a-zß-öø-\u060b\u0620-\u06d3\u0900-\u0963\u0971-\u0dff\u10a0-\u10ff\u1e00-\u1fff"
_WORD = rf"{_LETTERS}0-9_"
# In Thai, Chinese, Japanese and Korean, the next word follows an address with no space.
_UNSPACED = r"\u0e01-\u0e4e\u3005\u3041-\u9fff\uac00-\ud7a3"
_KANJI, _KATAKANA = r"\u3005\u4e00-\u9fff", "ァ-ヺ"
_AT = r"(?:@|[ ]@[ ]|%40|[ ]?[(\[]at[)\]][ ]?)"
_SPELLED_DOT = r"[ ]?[(\[]dot[)\]][ ]?"


def find_addresses(text: str) -> Iterator[tuple[int, int, str]]:
    return ((*match.span(), "email") for match in _address_pattern().finditer(text))


@cache
def _address_pattern() -> re.Pattern[str]:
    """Every repeat is bounded, so that the time is linear."""
    return re.compile(
        rf"""[{_WORD}{_KANJI}{_KATAKANA}"] (?:
            (?<=[{_WORD}]) (?<![{_WORD}].)
                [-+'&.{_WORD}]{{0,127}}+ (?:{_SPELLED_DOT}[-+{_WORD}]{{1,64}}+){{0,4}}+
          | (?<=") [^"\n]{{1,64}}+ "(?=@)
          | (?<=[{_KANJI}]) (?<![{_KANJI}].) [{_KANJI}]{{0,7}}+ (?=@)
          | (?<=[{_KATAKANA}]) (?<![{_KATAKANA}].) [{_KATAKANA}]{{0,15}}+ (?=@)
        )
        {_AT}
        (?: (?: (?:[-{_WORD}]{{1,63}}+ | [{_UNSPACED}]{{1,16}}+) (?:\.|{_SPELLED_DOT}) ){{1,16}}
            [{_LETTERS}]{{2,63}}+
          | \[[\d.]{{7,15}}+]
        )""",
        re.VERBOSE,
    )
