"""The `mecab` tokenizer."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import shiwake
from shiwake.plugin import IpadicTokenizer, Morpheme

from shiwake_mecab.engine import Engine, engine_for


class MecabTokenizer(IpadicTokenizer):
    """Japanese words by MeCab's morphological analysis, with the options of janome."""

    characters_per_second = 1_000_000

    def analyze(self, text: str) -> Iterator[tuple[int, Morpheme]]:
        end = 0
        for morpheme in map(self._engine.morpheme, self._engine.records(text)):
            # MeCab skips only blanks, so the first match is the right one.
            start = text.index(morpheme.surface, end)
            end = start + len(morpheme.surface)
            yield start, morpheme

    def tokenize_batch(self, texts: Iterable[str]) -> shiwake.Tokens:
        """Read and filter each distinct record once, however often it occurs."""
        records = shiwake.Tokens.from_lists(map(self._engine.records, texts))
        forms = map(self.form, map(self._engine.morpheme, records.distinct))
        return records.replace([form] if form else [] for form in forms)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        state.pop("_engine", None)
        return state

    @cached_property
    def _engine(self) -> Engine:
        return engine_for(self.user_words)
