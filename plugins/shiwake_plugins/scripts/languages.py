"""Recognizes a language by the share of a text's letters that are in its script."""

import re

from shiwake import Verdict

_HANGUL = "\u1100-\u11ff\u3131-\u318e\uac00-\ud7a3\uffa1-\uffdc"
_HANZI = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_KANA = "\u3041-\u3096\u30a1-\u30fa\uff66-\uff9d"

SCRIPTS = {
    "am": ("Amharic", "\u1200-\u139f"),
    "bn": ("Bengali", "\u0980-\u09ff"),
    "bo": ("Tibetan", "\u0f00-\u0fff"),
    "dv": ("Dhivehi", "\u0780-\u07bf"),
    "el": ("Greek", "\u0370-\u03ff\u1f00-\u1fff"),
    "gu": ("Gujarati", "\u0a80-\u0aff"),
    "he": ("Hebrew", "\u0590-\u05ff"),
    "hy": ("Armenian", "\u0530-\u058f"),
    "ka": ("Georgian", "\u10a0-\u10ff\u1c90-\u1cbf"),
    "km": ("Khmer", "\u1780-\u17ff"),
    "kn": ("Kannada", "\u0c80-\u0cff"),
    "ko": ("Korean", _HANGUL),
    "lo": ("Lao", "\u0e80-\u0eff"),
    "ml": ("Malayalam", "\u0d00-\u0d7f"),
    "my": ("Burmese", "\u1000-\u109f"),
    "or": ("Odia", "\u0b00-\u0b7f"),
    "pa": ("Punjabi", "\u0a00-\u0a7f"),
    "si": ("Sinhala", "\u0d80-\u0dff"),
    "ta": ("Tamil", "\u0b80-\u0bff"),
    "te": ("Telugu", "\u0c00-\u0c7f"),
    "th": ("Thai", "\u0e00-\u0e7f"),
}
"""Each language that is by far the commonest in its script, with the script's Unicode blocks."""

_SAMPLE_LENGTH = 160
# Text in any script has names and addresses in Latin letters, so its own letters count for more.
_OWN_LETTER_WEIGHT = 3
_MIN_HANZI_PER_KANA_OR_HANGUL = 5
_KANA_OR_HANGUL = re.compile(f"[{_KANA}{_HANGUL}]")


class ScriptLanguage:
    def __init__(self, letters: str) -> None:
        self._own = re.compile(f"[{letters}]")
        self._other = re.compile(rf"[^\W\d_{letters}]")

    def recognize(self, text: str) -> Verdict:
        if text.isascii():
            return Verdict.NO
        # Characters from all over a long text, which may have headers or quotes in another script.
        sample = text[:: 1 + len(text) // _SAMPLE_LENGTH]
        own, other = len(self._own.findall(sample)), len(self._other.findall(sample))
        return self._verdict(sample, own, other) if _OWN_LETTER_WEIGHT * own > other else Verdict.NO

    def _verdict(self, sample: str, own: int, other: int) -> Verdict:
        # One letter among others is a symbol or part of an emoticon, as in 5 μm.
        return Verdict.NO if own == 1 and other else Verdict.YES


class Chinese(ScriptLanguage):
    """Chinese: hanzi, unless Japanese claims them as kanji."""

    on_request = True

    def __init__(self) -> None:
        super().__init__(_HANZI)

    def _verdict(self, sample: str, own: int, other: int) -> Verdict:
        if _MIN_HANZI_PER_KANA_OR_HANGUL * len(_KANA_OR_HANGUL.findall(sample)) > own:
            return Verdict.NO
        # Never YES, which would take kanji alone from Japanese whatever the training data says.
        return Verdict.MAYBE
