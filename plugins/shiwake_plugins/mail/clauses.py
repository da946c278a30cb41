"""A message as clauses, and each clause as a pattern that has no contact detail in it."""

import operator
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from shiwake_plugins.mail import formulas
from shiwake_plugins.mail.history import Span

WORD = 3
"""The size of a word. In a script without spaces, that of a character is 1."""
LONGEST_BOILERPLATE = 400
EDGE = 10_000
"""A very long text is split only so far from each end, since boilerplate is not in its middle."""

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff々〇ぁ-ヺー㐀-鿿ｦ-ﾟ"
_STOPS, _WIDE_STOPS = ".!?,;:|،؟।", "。、！？，；：｜"
# It ends at punctuation, at a line break that is no wrapping, or at a space in a script that has
# none between its words.
_CLAUSE = re.compile(
    rf"(?=[^\s>＞])(?:[^\s{_STOPS}{_WIDE_STOPS}]++|[{_STOPS}]++(?=[^\s{_UNSPACED}])"
    rf"|: (?=\d)|：(?=\d)|(?<![{_UNSPACED}]) (?=[^\s{_UNSPACED}])| (?=[a-z])|(?<=[a-z]) (?=\S)"
    r"|(?<=\d)\s{1,2}+(?=\d)"  # A number stays whole, for a later normalizer to mask.
    rf"|(?<=[^\n]{{50}})\r?\n(?=[a-z]))*+[{_STOPS}{_WIDE_STOPS}]*+"
)
_TERM = re.compile(rf"([{_UNSPACED}]++)|(\w[^\s{_UNSPACED}]*+)")
_CONTACT = re.compile(r"[\d@＠]|[.．]\w")
_KANJI_NUMBER = re.compile("[〇零一二三四五六七八九]{2,}")
_CODE = re.compile(
    r"(?a)(?:\b[A-Za-z]{1,4}-?|(?i:error|code|status|エラー|コード)[ :：]{1,2})"
    r"\d{2,6}\b(?![-@.]\w)"
    r"|\b0x[\dA-Fa-f]{2}"
)
_DIGIT = re.compile(r"\d")
_DASHES = "--", "—"
_HIRAGANA = re.compile("[ぁ-ん]")
_PUNCTUATION = _STOPS + _WIDE_STOPS + "\"'()<>[]*¡¿-–—＞ "


class Clause(NamedTuple):
    """What a clause says, apart from its names and numbers.

    Attributes:
        pattern: A hash of its words, with a placeholder for each name, number and address.
        terms: The size of each word or pair of characters, by its hash. That of a name is 0.
        is_formula: Whether it is a greeting or a closing.
        must_stay: Whether it has an error or product code, or is too long to be boilerplate.
    """

    pattern: int
    terms: dict[int, int]
    size: int
    hiragana: int
    is_formula: bool
    is_closing: bool
    is_sentence: bool
    is_label: bool
    must_stay: bool

    @classmethod
    def of(cls, text: str) -> Clause:
        words: list[str] = []
        terms: dict[int, int] = {}
        for run, word in _TERM.findall(text):
            if run:
                form = _KANJI_NUMBER.sub("0", run)
                pairs = map(operator.add, form, form[1:], strict=False) if len(form) > 1 else form
                terms |= dict.fromkeys(map(_hash, pairs), 1)
            else:
                form, term, size = _read_word(word)
                if term is not None:
                    terms[term] = size
                    form = "*" if words and not size else form
            if [form] != words[-1:]:
                words.append(form)
        bare, size = text.strip(_PUNCTUATION), sum(terms.values())
        closes = bool(formulas.CLOSING.fullmatch(bare)) or (text.startswith(_DASHES) and not size)
        return cls(
            _hash(" ".join(words)),
            terms,
            size,
            len(_HIRAGANA.findall(text)),
            closes or bool(formulas.GREETING.fullmatch(bare)),
            closes,
            text[-1] in ".!?。！？",
            text[-1] in ":：",
            len(text) >= LONGEST_BOILERPLATE or bool(_DIGIT.search(text) and _CODE.search(text)),
        )


def split_clauses(text: str, spans: list[Span]) -> Iterator[Span]:
    """The clauses within these spans, without disclaimers or a signature that is marked as one."""
    for start, end in spans:
        if signature := formulas.SIGNATURE.search(text, start, end):
            end = signature.start()
        if formulas.DISCLAIMER_HINT.search(text, start, end):
            for disclaimer in formulas.DISCLAIMER.finditer(text, start, end):
                yield from _split(text, start, disclaimer.start())
                start = disclaimer.end()
        yield from _split(text, start, end)


def _split(text: str, start: int, end: int) -> Iterator[Span]:
    if end - start > 3 * EDGE:
        yield from _split(text, start, start + EDGE)
        yield start + EDGE, end - EDGE
        start = end - EDGE
    for cut in [*(x.start() for x in formulas.RUN_ON_CLOSING.finditer(text, start, end)), end]:
        yield from map(re.Match.span, _CLAUSE.finditer(text, start, cut))
        start = cut


@lru_cache(2**14)
def _read_word(word: str) -> tuple[str, int | None, int]:
    """Its form, hash and size. A number or an address has no hash, so none can be guessed."""
    if _CONTACT.search(word):
        return "0", None, 0
    form = word.rstrip(_PUNCTUATION).casefold()
    return form, _hash(form), 0 if word.istitle() else WORD


@lru_cache(2**14)
def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))
