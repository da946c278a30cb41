"""Tells Japanese from other scripts, and from Chinese."""

import re

from shiwake import Verdict

_PIECE_LENGTH = 48
_MAX_KANJI_PER_KANA = 20
_MAX_FOREIGN_WORDS_PER_LETTER = 2

_KANA_RANGES = "ぁ-ゖァ-ヺｦ-ｯｱ-ﾝ"
_KANA_MARKS = "ーｰﾞﾟ"
_KANJI = "々㐀-䶿一-鿿"
_JAPANESE_LETTER = re.compile(f"[{_KANA_RANGES}{_KANJI}]")
# A katakana, っ or つ on its own is part of an emoticon, as in ¯\_(ツ)_/¯, and not of a word.
_KANA_RUN = re.compile(f"[{_KANA_RANGES}][{_KANA_RANGES}{_KANA_MARKS}]+|[ぁ-ぢて-ゖ]")
_KANJI_RUN = re.compile(f"[{_KANJI}]+")
_FOREIGN_WORD = re.compile(rf"[^\W\d_{_KANA_RANGES}{_KANA_MARKS}{_KANJI}]+")


class Japanese:
    """Japanese: a real share of kana, or kanji that could be Japanese."""

    def recognize(self, text: str) -> Verdict:
        if text.isascii():
            return Verdict.NO
        sample = _start_middle_end(text)
        if not _JAPANESE_LETTER.search(sample):
            return Verdict.NO
        kana = len("".join(_KANA_RUN.findall(sample)))
        if 4 * kana >= len(sample):  # Most Japanese is settled here.
            return Verdict.YES
        kanji = "".join(_KANJI_RUN.findall(sample))
        letters = kana + len(kanji)
        foreign_words = len(_FOREIGN_WORD.findall(sample))
        if not letters or foreign_words > _MAX_FOREIGN_WORDS_PER_LETTER * letters:
            return Verdict.NO
        # The Japanese code page has two bytes for each kanji in use, and lacks the other hanzi.
        chinese_only = len(kanji) - len(kanji.encode("cp932", "ignore")) // 2
        if kana > chinese_only and _MAX_KANJI_PER_KANA * kana >= len(kanji):
            return Verdict.YES
        if chinese_only:
            return Verdict.LOOKALIKE
        return Verdict.MAYBE


def _start_middle_end(text: str) -> str:
    """Three pieces of a long text, or all of a short one."""
    if len(text) <= 3 * _PIECE_LENGTH:
        return text
    middle = (len(text) - _PIECE_LENGTH) // 2
    return text[:_PIECE_LENGTH] + text[middle : middle + _PIECE_LENGTH] + text[-_PIECE_LENGTH:]
