"""What all the vectorizers share: finding and counting n-grams."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import shiwake
from shiwake import Block
from shiwake.plugin import Array, Int32Matrix, Int32s, Int64s, in_threads, split_runs
from shiwake_plugins.ngrams import kernels
from shiwake_plugins.ngrams.alphabets import Characters
from shiwake_plugins.ngrams.kernels import EDGE
from shiwake_plugins.ngrams.trie import Shape

ANALYZERS = ("word", "char", "char_wb")
LONGEST_NGRAM = 10
SLICE_SYMBOLS = 500_000


class Ngrams:
    """Counts n-grams. A subclass supplies the alphabet, the columns and the weighting."""

    uses_labels = False
    alphabet: Any
    usual_share = 1.0
    """The share of a new text's n-grams that is expected to be known."""

    def __init__(
        self, ngram_range: Sequence[int], analyzer: str, edges: bool, n_jobs: int | None
    ) -> None:
        if analyzer not in ANALYZERS:
            raise ValueError(f"analyzer must be one of {', '.join(ANALYZERS)}, not {analyzer!r}.")
        match ngram_range:
            case [int(shortest), int(longest)] if 1 <= shortest <= longest <= LONGEST_NGRAM:
                self.shape = shortest, longest, bool(edges)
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
        if len(symbols) <= SLICE_SYMBOLS:
            return self._block(symbols, offsets)
        slices = [offsets[a : b + 1] for a, b in split_runs(offsets, SLICE_SYMBOLS)]
        blocks = in_threads(
            lambda some: self._block(symbols, some), slices, len(slices), self.n_jobs
        )
        return Block.stack(blocks, _most_ngrams(offsets, self.shape))

    def locate(self, batch: shiwake.Batch) -> tuple[Array, Array, bool]:
        symbols, _ = self.alphabet.encode(batch)
        in_tokens = self.analyzer == "word"
        places = np.arange(len(symbols)) if in_tokens else self.alphabet.places(batch.texts[0])
        shortest, longest, edges = self.shape
        if edges and len(symbols):
            symbols, places = np.pad(symbols, 1, constant_values=EDGE), np.pad(places, 1, "edge")
        columns, covered = [np.empty(0, np.int32)], [np.empty(0, np.int64)]
        for n in range(shortest, min(longest, len(symbols)) + 1):
            # Counted as a row of its own, each window is one feature or none.
            windows = sliding_window_view(symbols, n)
            found, _ = self._count(
                windows.flatten(), np.arange(len(windows) + 1) * n, (n, n, False)
            )
            columns.append(np.repeat(found.columns, n))
            covered.append(sliding_window_view(places, n)[np.diff(found.offsets) > 0].ravel())
        return np.concatenate(columns), np.concatenate(covered), in_tokens

    def _block(self, symbols: Int32s, offsets: Int64s) -> Block:
        block, unknown = self._count(symbols, offsets, self.shape)
        self._weigh(block, unknown)
        return block

    def _count(self, symbols: Int32s, offsets: Int64s, shape: Shape) -> tuple[Block, Int64s]:
        """The counts of features, and the number of each row's other n-grams."""
        rows, room = len(offsets) - 1, _most_ngrams(offsets, shape)
        counts, columns = np.empty(room, np.float32), np.empty(room, np.int32)
        ends, unknown = np.empty(rows + 1, np.int64), np.empty(rows, np.int64)
        familiarity = np.empty(rows)
        slots, nodes, width = self._columns()
        given = symbols, offsets, *shape, slots, nodes, width, self.blank, self.usual_share
        filled = kernels.count(*given, counts, columns, ends, familiarity, unknown)
        return Block(counts[:filled], columns[:filled], ends, width, familiarity), unknown

    def _columns(self) -> tuple[Int32s, Int32Matrix, int]:
        raise NotImplementedError

    def _weigh(self, block: Block, unknown: Int64s) -> None:
        """Change the counts in place. `unknown` is the number of each row's uncounted n-grams."""


def _most_ngrams(offsets: Int64s, shape: Shape) -> int:
    shortest, longest, _ = shape
    return (offsets.item(-1) - offsets.item(0) + 2 * len(offsets)) * (longest - shortest + 1)
