"""The `count`, `one-hot`, `tfidf` and `hashing` vectorizers."""

import math
import sys
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

import shiwake
from shiwake import Block
from shiwake.plugin import Array, Int32Matrix, Int32s, Int64s
from shiwake_plugins.ngrams.alphabets import HashedWords, Vocabulary
from shiwake_plugins.ngrams.base import NgramVectorizer
from shiwake_plugins.ngrams.counting import apply_tfidf
from shiwake_plugins.ngrams.scripts import learn_scripts, scale_familiarity
from shiwake_plugins.ngrams.seen_words import SeenWords
from shiwake_plugins.ngrams.trie import Trie

_NO_IDF = np.empty(0, np.float32)


class CountVectorizer(NgramVectorizer):
    """How often each n-gram occurs.

    Args:
        ngram_range: The lengths of the shortest and the longest n-grams.
        analyzer: "word" for tokens, "char" for characters, "char_wb" for those within words.
        min_df: The fewest documents that a feature must be in or, if a float, the least share.
        max_features: Keep only this many: those in the most documents.
        edges: Whether n-grams also mark the start and the end of the text.
    """

    min_value = 1.0
    """A lower bound on the value of a feature that is present."""

    def __init__(
        self,
        ngram_range: Sequence[int] = (1, 1),
        analyzer: str = "word",
        min_df: float = 1,
        max_features: int | None = None,
        edges: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(ngram_range, analyzer, edges, n_jobs)
        is_count = isinstance(min_df, int) and min_df >= 1
        if not (is_count or (isinstance(min_df, float) and 0 < min_df <= 1)):
            raise ValueError(
                f"min_df must be a count from 1, or a share up to 1.0, not {min_df!r}."
            )
        if max_features is not None and not (isinstance(max_features, int) and max_features > 0):
            raise ValueError(f"max_features must be a whole number from 1, not {max_features!r}.")
        self.min_df, self.max_features = min_df, max_features
        self._reset()

    @property
    def incremental(self) -> bool:
        return self.min_df == 1 and isinstance(self.min_df, int) and self.max_features is None

    def fit(self, batch: shiwake.Batch, labels: object = None) -> Self:
        self._reset()
        return self.partial_fit(batch)

    def partial_fit(self, batch: shiwake.Batch, labels: object = None) -> Self:
        symbols, offsets = self.alphabet.encode(batch, learn=True)
        self.trie.add(symbols, offsets, self.spec)
        document_counts = self.trie.document_counts.copy()
        min_count = self.min_df if isinstance(self.min_df, int) else self.min_df * self.trie.rows
        features = document_counts >= min_count
        if self.max_features is not None:
            features[np.argsort(-document_counts, kind="stable")[self.max_features :]] = False
        # A Good-Turing estimate: the n-grams that would be known without their own document.
        kept = document_counts[features]
        known = kept.sum(where=kept > max(min_count, 1))
        self.expected_coverage = float(known / max(document_counts.sum(), 1))
        self.trie.prune(features)
        return self

    def strongest(self, weights: Array, count: int) -> list[tuple[str, float]]:
        if self.analyzer != "word":
            return []
        # A large weight on a rare word matters less than a moderate one on a common word.
        strengths = weights * np.log1p(self.trie.document_counts[: self.trie.width])
        best = np.flatnonzero(strengths > 0)
        if len(best) > count:
            best = best[np.argpartition(-strengths[best], count)[:count]]
        words = [
            self.alphabet.as_keyword(self.trie.symbols_of(column, self.spec[1]))
            for column in best.tolist()
        ]
        return [pair for pair in zip(words, strengths[best], strict=True) if pair[0]]

    def feature_name(self, column: int) -> str:
        return str(self.alphabet.format_ngram(self.trie.symbols_of(column, self.spec[1])))

    def describe_threshold(self, column: int, value: float) -> tuple[str, str]:
        name = f'"{self.feature_name(column)}"'
        if value < self.min_value:
            return f"lacks {name}", f"has {name}"
        return f"{name} <= {value:.3g}", f"{name} > {value:.3g}"

    def get_state(self) -> dict[str, Any]:
        state = self.trie.get_state()
        state["usual_share"] = self.expected_coverage
        if self.analyzer == "word":
            # Words that min_df or max_features dropped stay out of the file.
            symbols = state["symbols"]
            used, indices = np.unique(symbols[symbols > 0], return_inverse=True)
            symbols[symbols > 0] = indices + 1
            state["words"] = [self.alphabet.words[symbol - 1] for symbol in used.tolist()]
        return state

    def set_state(self, state: dict[str, Any]) -> None:
        self.trie.set_state(state)
        self.expected_coverage = float(state["usual_share"])
        last_symbol = sys.maxunicode
        if self.analyzer == "word":
            self.alphabet = Vocabulary(list(map(str, state["words"])))
            last_symbol = len(self.alphabet.words)
        if self.trie.symbols.max(initial=0) > last_symbol or not 0 <= self.expected_coverage <= 1:
            raise ValueError("the vocabulary is out of range")

    def _reset(self) -> None:
        self.trie = Trie()
        if self.analyzer == "word":
            self.alphabet = Vocabulary([])

    def _lookup_tables(self) -> tuple[Int32s, Int32Matrix, int]:
        return self.trie.slots, self.trie.nodes, self.trie.width


class OneHotVectorizer(CountVectorizer):
    """Whether each n-gram occurs. Its options are those of `count`."""

    def _apply_weighting(self, block: Block, unknown: Int64s) -> None:
        block.values[:] = 1


class TfidfVectorizer(CountVectorizer):
    """TF-IDF of n-grams, in rows of unit length.

    It also takes the options of `count`.

    Args:
        sublinear_tf: Whether a count `n` is replaced by `1 + log(n)`.
        count_unknown: Whether n-grams that are not features add to a row's length, so that a text
            with little that is known has weak features.
    """

    incremental = False
    min_value = 1e-9

    def __init__(
        self,
        ngram_range: Sequence[int] = (1, 1),
        analyzer: str = "word",
        min_df: float = 1,
        max_features: int | None = None,
        edges: bool = False,
        sublinear_tf: bool = False,
        count_unknown: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(ngram_range, analyzer, min_df, max_features, edges, n_jobs)
        self.sublinear_tf, self.count_unknown = bool(sublinear_tf), bool(count_unknown)

    def fit(self, batch: shiwake.Batch, labels: object = None) -> Self:
        super().fit(batch)
        self._compute_idf()
        return self

    def set_state(self, state: dict[str, Any]) -> None:
        super().set_state(state)
        self._compute_idf()

    def _compute_idf(self) -> None:
        document_counts = self.trie.document_counts[: self.trie.width]
        self.idf = (1 + np.log((1 + self.trie.rows) / (1 + document_counts))).astype(np.float32)
        self.unknown_idf = (1 + math.log((1 + self.trie.rows) / 2)) * self.count_unknown

    def _apply_weighting(self, block: Block, unknown: Int64s) -> None:
        rows = block.values, block.columns, block.offsets
        apply_tfidf(*rows, self.idf, self.sublinear_tf, unknown, self.unknown_idf)


class HashingVectorizer(NgramVectorizer):
    """Counts of n-grams hashed into a fixed number of columns, with no vocabulary.

    `ngram_range`, `analyzer` and `edges` are as for `count`.

    Args:
        n_features: The number of columns.
        normalize: Whether rows have unit length.
        sublinear_tf: Whether, in such rows, a count `n` is replaced by `1 + log(n)`.
        track_scripts: Whether it remembers the scripts of the training texts, such as Latin, so
            that a text in another is unfamiliar and the model abstains.
        track_words: Whether it remembers a hash of each token, so that a text with none that it has
            seen is unfamiliar too.
    """

    incremental = fixed_width = True

    def __init__(
        self,
        ngram_range: Sequence[int] = (1, 1),
        analyzer: str = "word",
        n_features: int = 2**18,
        edges: bool = False,
        normalize: bool = True,
        sublinear_tf: bool = False,
        track_scripts: bool = False,
        track_words: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(ngram_range, analyzer, edges, n_jobs)
        if not (isinstance(n_features, int) and 1 <= n_features <= 2**26):
            raise ValueError(f"n_features must be from 1 to {2**26:,}, not {n_features!r}.")
        self.n_features = n_features
        self.normalize, self.sublinear_tf = bool(normalize), bool(sublinear_tf)
        self.track_scripts, self.scripts = bool(track_scripts), frozenset[str]()
        self.track_words = bool(track_words)
        self.words = SeenWords() if track_words else None
        if analyzer == "word":
            self.alphabet = HashedWords()

    def fit(self, batch: shiwake.Batch, labels: object = None) -> Self:
        self.scripts, self.words = frozenset(), self.words and SeenWords()
        return self.partial_fit(batch)

    def partial_fit(self, batch: shiwake.Batch, labels: object = None) -> Self:
        if self.track_scripts:
            self.scripts = learn_scripts(self.scripts, batch.texts)
        if self.words:
            self.words.learn(batch)
        return self

    def transform(self, batch: shiwake.Batch) -> Block:
        block = super().transform(batch)
        if self.track_scripts:
            scale_familiarity(self.scripts, batch, block.familiarity)
        if self.words:
            block.familiarity *= self.words.in_each_row(batch)
        return block

    def get_state(self) -> dict[str, Any]:
        state = {"scripts": sorted(self.scripts)} if self.track_scripts else {}
        return {**state, "words": self.words.bits} if self.words else state

    def set_state(self, state: dict[str, Any]) -> None:
        if self.track_scripts:
            self.scripts = frozenset(map(str, state["scripts"]))
        if self.track_words:
            self.words = SeenWords(state["words"])

    def _lookup_tables(self) -> tuple[Int32s, Int32Matrix, int]:
        return np.empty(0, np.int32), np.empty((0, 4), np.int32), self.n_features

    def _apply_weighting(self, block: Block, unknown: Int64s) -> None:
        if self.normalize:
            rows = block.values, block.columns, block.offsets
            apply_tfidf(*rows, _NO_IDF, self.sublinear_tf, unknown, 0.0)
