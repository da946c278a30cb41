"""Finds the few parts of a text that may hold a detail, and spells them plainly."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

MIN_DIGITS = 7
ADDRESS_CONTEXT, NUMBER_CONTEXT = 96, 40
"""How far a detail, or what tells its kind, may reach from its at sign or its digits."""

_KANJI_DIGITS = "〇一二三四五六七八九"
_HYPHEN_LOOKALIKES = "ー−─━"
_DOT_LOOKALIKES = "・·"
# Python takes these for letters: long vowel marks, and the Hangul fillers, which are invisible.
_GAP = r"[\W_ーｰ\u115f\u1160\u3164\uffa0]*+"
# Two patterns, since `re` is fastest where a pattern starts with a fixed character.
_SPELLED_AT = re.compile(r"\([aA][tT]\)"), re.compile(r"\[[aA][tT]]")
_SIGN_BYTES = b"@%(["
_IRRELEVANT_BYTES = bytes(set(range(128)) - set(b"0123456789" + _SIGN_BYTES))


class Candidate(NamedTuple):
    start: int
    end: int
    has_at_sign: bool
    has_digits: bool


def find_candidates(text: str) -> list[Candidate]:
    """The ranges around each at sign and each group of enough digits, in order and disjoint."""
    if is_ascii := text.isascii():
        # This settles most texts, several times faster than a pattern can.
        left = text.encode().translate(None, _IRRELEVANT_BYTES)
        if not left or _has_no_candidate(text, left):
            return []
    found: list[Candidate] = []
    for match in _sign_pattern(is_ascii).finditer(text):
        at_sign = not (digits := bool(match["digits"]))
        context = ADDRESS_CONTEXT if at_sign else NUMBER_CONTEXT
        start, end = max(match.start() - context, 0), match.end() + context
        while found and start <= found[-1].end:
            last = found.pop()
            start, end = min(start, last.start), max(end, last.end)
            at_sign, digits = at_sign or last.has_at_sign, digits or last.has_digits
        found.append(Candidate(start, end, at_sign, digits))
    return found


def _has_no_candidate(text: str, left: bytes) -> bool:
    """Whether ASCII text has too few digits, and no at sign. `left` is its digits and signs."""
    if len(left.translate(None, _SIGN_BYTES)) >= MIN_DIGITS or b"@" in left or b"%40" in left:
        return False
    return left.isdigit() or not any(pattern.search(text) for pattern in _SPELLED_AT)


@cache
def _sign_pattern(is_ascii: bool) -> re.Pattern[str]:
    """It starts with one explicit set of characters, since `re` scans fastest for that."""
    digits = "0-9"
    if not is_ascii:
        digits = "".join(filter(str.isdigit, map(chr, range(0x10000))))
        digits += f"{_KANJI_DIGITS}\U00010000-\U0001efff\U0001fbf0-\U0001fbf9"
    return re.compile(
        rf"""[{digits}@＠﹫%(\[（［] (?:
            (?<=[{digits}]) (?P<digits>(?:{_GAP}[{digits}]){{{MIN_DIGITS - 1},}}+)
            | (?<=[@＠﹫]) | (?<=%)(?=40) | (?<=[(\[（［])[aA][tT][)\]）］]
        )""",
        re.VERBOSE,
    )


def to_plain(text: str) -> tuple[str, Sequence[int]]:
    """The text in small letters and ASCII signs, and where in it each of those characters was."""
    if text.isascii():
        return text.lower(), range(len(text))
    forms = list(map(_plain_character, text))
    if len(plain := "".join(forms)) == len(text):
        return plain, range(len(text))
    return plain, [position for position, form in enumerate(forms) if form]


@lru_cache(2**16)
def _plain_character(character: str) -> str:
    """One character, or none for one that is invisible."""
    import regex

    if regex.match(r"\p{Default_Ignorable_Code_Point}", character):
        return ""
    if character.isdigit():
        return str(unicodedata.digit(character))
    if character in _KANJI_DIGITS:
        return str(_KANJI_DIGITS.index(character))
    if len(form := unicodedata.normalize("NFKC", character).lower()) > 1:
        return character
    if form in _HYPHEN_LOOKALIKES or unicodedata.category(form) == "Pd":
        return "-"
    return "." if form in _DOT_LOOKALIKES else form
