"""Normalizers that make different spellings of a character the same."""

import re
import unicodedata

LONG_TEXT = 10_000

# No-break space, general punctuation, circled and squared signs, and full- and half-width forms.
_OFTEN_REPLACED = re.compile("[\xa0\u2000-\u24ff\u3000\u3200-\u33ff\uff00-\uffef]")
# A piece ends before a letter or digit, where nothing can combine, unless there is none for long.
_PIECE = re.compile(r"(?s).{1,1000}[\W\u1161-\u11ff]{0,1000}")


class Nfkc:
    """Unicode NFKC: one form for full-width, half-width and composed characters."""

    def normalize_text(self, text: str) -> str:
        if text.isascii():
            return text
        # With these replaced, Python mostly sees at a glance that the rest is normal, and skips a
        # composition that is very slow on Chinese and Japanese.
        for character in set(_OFTEN_REPLACED.findall(text)):
            text = text.replace(character, unicodedata.normalize("NFKC", character))
        # Python sorts a run of combining marks in quadratic time.
        pieces = _PIECE.findall(text) if len(text) > LONG_TEXT else [text]
        return "".join([unicodedata.normalize("NFKC", piece) for piece in pieces])


class Lowercase:
    """Lower case, in every script that has case."""

    def normalize_text(self, text: str) -> str:
        return text.lower()
