"""The `janome` tokenizer."""

from collections.abc import Iterator
from functools import cached_property

from shiwake.plugin import IpadicTokenizer, Morpheme
from shiwake_plugins.japanese.analysis import find_morphemes
from shiwake_plugins.japanese.dictionary import UserDictionary


class JanomeTokenizer(IpadicTokenizer):
    """Japanese words by Janome's morphological analysis."""

    characters_per_second = 50_000

    def analyze(self, text: str) -> Iterator[tuple[int, Morpheme]]:
        return find_morphemes(text, self._dictionary)

    @cached_property
    def _dictionary(self) -> UserDictionary | None:
        return UserDictionary(self.user_words) if self.user_words else None
