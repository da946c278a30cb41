"""Unicode normalization and lower-casing."""

import re
import unicodedata

MAX_UNSPLIT_LENGTH = 10_000

# No-break space, general punctuation, circled and squared signs, and full- and half-width forms.
_OFTEN_REPLACED = re.compile("[\xa0\u2000-\u24ff\u3000\u3200-\u33ff\uff00-\uffef]")
# A piece ends before a letter or digit, where nothing can combine, unless there is none for long.
_NORMALIZATION_CHUNK = re.compile(r"(?s).{1,1000}[\W\u1161-\u11ff]{0,1000}")


class Nfkc:
    """Unicode NFKC: one form for full-width, half-width and composed characters."""

    def normalize_text(self, text: str) -> str:
        if text.isascii():
            return text
        # With these replaced, the rest mostly passes Python's quick check, which skips a
        # composition step that is very slow on Chinese and Japanese.
        for character in set(_OFTEN_REPLACED.findall(text)):
            text = text.replace(character, unicodedata.normalize("NFKC", character))
        # Python sorts a run of combining marks in quadratic time.
        chunks = _NORMALIZATION_CHUNK.findall(text) if len(text) > MAX_UNSPLIT_LENGTH else [text]
        return "".join([unicodedata.normalize("NFKC", chunk) for chunk in chunks])


class Lowercase:
    """Lower case, in every script that has case."""

    def normalize_text(self, text: str) -> str:
        return text.lower()
