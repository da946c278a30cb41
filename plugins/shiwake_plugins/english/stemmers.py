"""NLTK's three English stemmers. None needs NLTK's data."""

from collections.abc import Callable
from functools import cache
from typing import ClassVar

# No English word is longer, and stemming takes more than linear time.
_MAX_STEMMED_LENGTH = 64


class _Stemmer:
    languages = frozenset({"en"})
    _nltk_name: ClassVar[str]

    def normalize_token(self, token: str) -> str:
        return token if len(token) > _MAX_STEMMED_LENGTH else _stem_function(self._nltk_name)(token)


class Porter(_Stemmer):
    """English stems by Porter's rules: generously is gener."""

    _nltk_name = "porter.PorterStemmer"


class Lancaster(_Stemmer):
    """English stems by the Lancaster rules, which cut the most: generously is gen."""

    _nltk_name = "lancaster.LancasterStemmer"


class Snowball(_Stemmer):
    """English stems by Snowball, the revision of Porter's rules: generously is generous."""

    _nltk_name = "snowball.EnglishStemmer"


@cache
def _stem_function(nltk_name: str) -> Callable[[str], str]:
    from pkgutil import resolve_name

    stem: Callable[[str], str] = resolve_name(f"nltk.stem.{nltk_name}")().stem
    stem("words")  # Lancaster parses its rules on the first call, which threads must not share.
    return stem
