"""The `stopwords` normalizer, for English and Japanese."""

import unicodedata
from collections.abc import Callable, Collection, Mapping
from functools import cache

import shiwake


class StopWords:
    """Drops the commonest function words of English and Japanese, but never negation.

    Args:
        extra: More words to drop.
        keep: Words not to drop.
    """

    languages = frozenset({"en", "ja"})

    def __init__(self, extra: Collection[str] = (), keep: Collection[str] = ()) -> None:
        self.extra = extra
        self.keep = keep
        built_in = frozenset[str]().union(*map(_word_list, self.languages))
        self._dropped = (built_in | _checked_words("extra", extra)) - _checked_words("keep", keep)

    def normalize_token(self, token: str) -> str | None:
        return None if _normalize_word(token) in self._dropped else token


def _normalize_word(word: str) -> str:
    return unicodedata.normalize("NFKC", word).lower().replace("’", "'")


def _checked_words(name: str, words: object) -> set[str]:
    if isinstance(words, list | tuple | set | frozenset) and all(isinstance(w, str) for w in words):
        return set(map(_normalize_word, words))
    raise shiwake.SettingsError(f"{name} must be a list of words, not {words!r}.")


@cache
def _word_list(language: str) -> list[str]:
    from importlib.resources import files

    lines = (files(__name__) / f"{language}.txt").read_text(encoding="utf-8").splitlines()
    return [word for line in lines if not line.startswith("#") for word in line.split()]


@shiwake.hookimpl
def shiwake_normalizers() -> Mapping[str, Callable[..., shiwake.Normalizer]]:
    return {"stopwords": StopWords}
