"""Unicode normalization, lower-casing and folding."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, partial
from typing import Literal

MAX_UNSPLIT_LENGTH = 10_000

# No-break space, general punctuation, circled and squared signs, and full- and half-width forms.
_OFTEN_REPLACED = re.compile("[\xa0\u2000-\u24ff\u3000\u3200-\u33ff\uff00-\uffef]")
# A piece ends before a letter or digit, where nothing can combine, unless there is none for long.
_NORMALIZATION_CHUNK = re.compile(r"(?s).{1,1000}[\W\u1161-\u11ff]{0,1000}")

# Text with none of these, as most is, has no mark to drop or to join.
_MAY_NEED_FOLDING = re.compile(
    "[\xad\u0300-\u036f\u0483-\u200f\u202a-\u202e\u2060-\u206f\u3099\u309a\u3164"
    "\ufb1d-\ufeff\uffa0-\U0010ffff]"
)
# Madda and hamza make other letters, so they are not optional.
_OPTIONAL_MARK = r"[[\p{InHebrew}\p{InArabic}\p{InSyriac}]&&\p{Mn}--[\u0653-\u0655]]"
_DROPPED = rf"(?V1)[\p{{Default_Ignorable_Code_Point}}\N{{ARABIC TATWEEL}}{_OPTIONAL_MARK}]+"


class Nfkc:
    """Unicode NFKC: one form for full-width, half-width and composed characters."""

    def normalize_text(self, text: str) -> str:
        if text.isascii():
            return text
        # With these replaced, the rest mostly passes Python's quick check, which skips a
        # composition step that is very slow on Chinese and Japanese.
        for character in set(_OFTEN_REPLACED.findall(text)):
            text = text.replace(character, unicodedata.normalize("NFKC", character))
        return _normalize("NFKC", text)


class Lowercase:
    """Lower case, in every script that has case."""

    def normalize_text(self, text: str) -> str:
        return text.lower()


class Fold:
    """Folds case fully, and drops invisible characters and optional marks."""

    def normalize_text(self, text: str) -> str:
        if text.isascii():
            return text.lower()
        text = text.casefold()
        if not _MAY_NEED_FOLDING.search(text):
            return text
        # İ folds to i and a second dot. Other marks are joined to their letters again.
        return _normalize("NFC", _dropper()(text).replace("i\u0307", "i"))


@cache
def _dropper() -> Callable[[str], str]:
    import regex

    return partial(regex.compile(_DROPPED).sub, "")


def _normalize(form: Literal["NFC", "NFKC"], text: str) -> str:
    # Python sorts a run of combining marks in quadratic time.
    chunks = _NORMALIZATION_CHUNK.findall(text) if len(text) > MAX_UNSPLIT_LENGTH else [text]
    return "".join([unicodedata.normalize(form, chunk) for chunk in chunks])
