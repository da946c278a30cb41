"""NLTK's three stemmers. None needs NLTK's data."""

from collections.abc import Callable
from functools import cache
from typing import Any

from shiwake import SettingsError

# Hardly any word is longer, and stemming takes more than linear time.
_MAX_STEMMED_LENGTH = 64
_SNOWBALL_NAMES = {
    "ar": "Arabic",
    "da": "Danish",
    "de": "German",
    "en": "English",
    "es": "Spanish",
    "fi": "Finnish",
    "fr": "French",
    "hu": "Hungarian",
    "it": "Italian",
    "nb": "Norwegian",
    "nl": "Dutch",
    "nn": "Norwegian",
    "no": "Norwegian",
    "pt": "Portuguese",
    "ro": "Romanian",
    "ru": "Russian",
    "sv": "Swedish",
}
_NOT_IN_LATIN_LETTERS = ("ar", "ru")


class _Stemmer:
    languages = frozenset({"en"})
    _nltk_name: str

    def normalize_token(self, token: str) -> str:
        return token if len(token) > _MAX_STEMMED_LENGTH else self._stem(token)

    def _stem(self, token: str) -> str:
        return _stem_function(self._nltk_name)(token)


class Porter(_Stemmer):
    """English stems by Porter's rules: generously is gener."""

    _nltk_name = "porter.PorterStemmer"


class Lancaster(_Stemmer):
    """English stems by the Lancaster rules, which cut the most: generously is gen."""

    _nltk_name = "lancaster.LancasterStemmer"


class Snowball(_Stemmer):
    """Stems by Snowball, in English or 14 other languages: generously is generous.

    Args:
        language: A code, such as "de". By default the model's language, or else English.
    """

    other_languages = frozenset(_SNOWBALL_NAMES) - {"en"}

    def __init__(self, language: str | None = None) -> None:
        self.language = language
        code = "en" if language is None else str(language).replace("_", "-").split("-")[0].lower()
        if code not in _SNOWBALL_NAMES:
            choices = ", ".join(f"{each} ({name})" for each, name in _SNOWBALL_NAMES.items())
            raise SettingsError(f"snowball has no language {language!r}. The codes are: {choices}.")
        self._nltk_name = f"snowball.{_SNOWBALL_NAMES[code]}Stemmer"
        if code != "en":
            # With no language named, its texts are "und", or pass for English if they are short.
            lookalikes = () if code in _NOT_IN_LATIN_LETTERS else ("en",)
            same = (each for each, name in _SNOWBALL_NAMES.items() if name == _SNOWBALL_NAMES[code])
            self.languages = frozenset({*same, "und", *lookalikes})

    def _stem(self, token: str) -> str:
        # A new stemmer each time: the Arabic one carries flags from one word over to the next.
        stem: str = _stemmer_class(self._nltk_name)().stem(token)
        return stem


@cache
def _stemmer_class(nltk_name: str) -> Any:
    from pkgutil import resolve_name

    return resolve_name(f"nltk.stem.{nltk_name}")


@cache
def _stem_function(nltk_name: str) -> Callable[[str], str]:
    stem: Callable[[str], str] = _stemmer_class(nltk_name)().stem
    stem("words")  # Lancaster parses its rules on the first call, which threads must not share.
    return stem
