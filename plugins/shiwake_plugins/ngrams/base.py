"""The base class of the n-gram vectorizers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import shiwake
from shiwake import Block
from shiwake.plugin import Array, Int32Matrix, Int32s, Int64s, in_threads, split_runs
from shiwake_plugins.ngrams.alphabets import Characters
from shiwake_plugins.ngrams.counting import count_ngrams
from shiwake_plugins.ngrams.kernels import EDGE
from shiwake_plugins.ngrams.trie import NgramSpec

ANALYZERS = ("word", "char", "char_wb")
LONGEST_NGRAM = 10
SYMBOLS_PER_SLICE = 500_000


class NgramVectorizer:
    """Counts n-grams. A subclass supplies the alphabet, the columns and the weighting."""

    uses_labels = False
    releases_gil = True
    alphabet: Any
    expected_coverage = 1.0
    """The fraction of a new text's n-grams that is expected to be in the vocabulary."""

    def __init__(
        self, ngram_range: Sequence[int], analyzer: str, edges: bool, n_jobs: int | None
    ) -> None:
        if analyzer not in ANALYZERS:
            raise ValueError(f"analyzer must be one of {', '.join(ANALYZERS)}, not {analyzer!r}.")
        match ngram_range:
            case [int(shortest), int(longest)] if 1 <= shortest <= longest <= LONGEST_NGRAM:
                self.spec = shortest, longest, bool(edges)
            case _:
                raise ValueError(
                    f"ngram_range must be the shortest and the longest, from 1 to "
                    f"{LONGEST_NGRAM}, such as (1, 2), not {ngram_range!r}."
                )
        self.ngram_range, self.analyzer, self.edges = ngram_range, analyzer, edges
        self.n_jobs = n_jobs
        self.blank = EDGE if analyzer == "word" else ord(" ")
        if analyzer != "word":
            self.alphabet = Characters(within_words=analyzer == "char_wb")

    def transform(self, batch: shiwake.Batch) -> Block:
        symbols, offsets = self.alphabet.encode(batch)
        if len(symbols) <= SYMBOLS_PER_SLICE:
            return self._transform_slice(symbols, offsets)
        slices = [offsets[a : b + 1] for a, b in split_runs(offsets, SYMBOLS_PER_SLICE)]
        blocks = in_threads(
            lambda part: self._transform_slice(symbols, part), slices, len(slices), self.n_jobs
        )
        return Block.stack(blocks, _max_ngrams(offsets, self.spec))

    def locate(self, batch: shiwake.Batch) -> tuple[Array, Array, bool]:
        symbols, _ = self.alphabet.encode(batch)
        in_tokens = self.analyzer == "word"
        positions = (
            np.arange(len(symbols)) if in_tokens else self.alphabet.positions(batch.texts[0])
        )
        shortest, longest, edges = self.spec
        if edges and len(symbols):
            symbols = np.pad(symbols, 1, constant_values=EDGE)
            positions = np.pad(positions, 1, "edge")
        columns, covered = [np.empty(0, np.int32)], [np.empty(0, np.int64)]
        for n in range(shortest, min(longest, len(symbols)) + 1):
            # Counted as a row of its own, each window is one feature or none.
            windows = sliding_window_view(symbols, n)
            found, _ = self._count(
                windows.flatten(), np.arange(len(windows) + 1) * n, (n, n, False)
            )
            columns.append(np.repeat(found.columns, n))
            covered.append(sliding_window_view(positions, n)[np.diff(found.offsets) > 0].ravel())
        return np.concatenate(columns), np.concatenate(covered), in_tokens

    def _transform_slice(self, symbols: Int32s, offsets: Int64s) -> Block:
        block, unknown = self._count(symbols, offsets, self.spec)
        self._apply_weighting(block, unknown)
        return block

    def _count(self, symbols: Int32s, offsets: Int64s, spec: NgramSpec) -> tuple[Block, Int64s]:
        """The count matrix, and each row's number of out-of-vocabulary n-grams."""
        rows, capacity = len(offsets) - 1, _max_ngrams(offsets, spec)
        counts, columns = np.empty(capacity, np.float32), np.empty(capacity, np.int32)
        ends, unknown = np.empty(rows + 1, np.int64), np.empty(rows, np.int64)
        familiarity = np.empty(rows)
        slots, nodes, width = self._lookup_tables()
        arguments = symbols, offsets, *spec, slots, nodes, width, self.blank, self.expected_coverage
        filled = count_ngrams(*arguments, counts, columns, ends, familiarity, unknown)
        return Block(counts[:filled], columns[:filled], ends, width, familiarity), unknown

    def _lookup_tables(self) -> tuple[Int32s, Int32Matrix, int]:
        """The trie's `slots` and `nodes` (empty for hashing), and the number of features."""
        raise NotImplementedError

    def _apply_weighting(self, block: Block, unknown: Int64s) -> None:
        """Reweight the counts in place. `unknown` counts each row's out-of-vocabulary n-grams."""


def _max_ngrams(offsets: Int64s, spec: NgramSpec) -> int:
    shortest, longest, _ = spec
    return (offsets.item(-1) - offsets.item(0) + 2 * len(offsets)) * (longest - shortest + 1)
