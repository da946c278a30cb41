"""How many training rows have each word, in a hashed table. A guessed word can be looked up in it.

It owes nothing to the model's features, which may be embeddings, or only the commonest words.
"""

from dataclasses import dataclass
from string import ascii_letters
from typing import Any, Self

import numpy as np

from shiwake._util.arrays import Array, checked_array, offsets_of, sorted_distinct
from shiwake.pipeline.analysis import Analyzer
from shiwake.pipeline.masking import Masker
from shiwake.registry import Registry

BUCKETS, FEWEST_BUCKETS, BYTES_PER_BUCKET = 2**18, 2**11, 2
LONGEST_TEXT, MOST_ROWS, MOST_CHARACTERS = 600, 20_000, 1_500_000
"""The start of a text tells its topic, and a sample of the rows tells how common a word is."""

_SPACE, _FIRST_LEAD_BYTE = ord(" "), 0xC0
_LETTERS = bytes(x if x > 127 or chr(x) in ascii_letters else _SPACE for x in range(256)).lower()
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class WordCounts:
    """Of so many `rows`, how many have a word in each bucket of `hashed_words`."""

    rows: int
    counts: Array

    @classmethod
    def of(
        cls,
        texts: list[str],
        weights: Array | None,
        analyzer: Analyzer,
        registry: Registry,
        buckets: int = BUCKETS,
    ) -> Self:
        """From a sample of texts that the analyzer has normalized, other than those of weight 0."""
        rows = np.arange(len(texts)) if weights is None else np.flatnonzero(weights)
        order = np.random.default_rng(0).permutation(rows)[:MOST_ROWS].tolist()
        read = np.cumsum([min(len(texts[row]), LONGEST_TEXT) for row in order])
        sample = [texts[row] for row in order[: read.searchsorted(MOST_CHARACTERS) + 1]]
        _, words = hashed_words(sample, analyzer, registry, buckets)
        return cls(len(sample), np.bincount(words, minlength=buckets))

    def without_rare(self) -> WordCounts:
        """So that what only one row says leaves no trace."""
        return WordCounts(self.rows, self.counts * (self.counts > 1))

    def within(self, size: float) -> WordCounts | None:
        """Folded in half until it takes about so many bytes, or None if that is too coarse."""
        counts = self.counts
        while BYTES_PER_BUCKET * min(len(counts), 2 * int(np.count_nonzero(counts))) > size:
            if len(counts) <= FEWEST_BUCKETS:
                return None
            counts = counts.reshape(2, -1).sum(axis=0)
        return WordCounts(self.rows, counts)

    def plus(self, later: WordCounts) -> WordCounts:
        """The later counts are rounded at random to even numbers.

        That hides half the words of any one row, and yet small updates add up without bias.
        """
        counts, odd = self.counts + later.counts, np.flatnonzero(later.counts & 1)
        counts[odd] += np.random.default_rng(self.rows).choice([-1, 1], len(odd))
        return WordCounts(self.rows + later.rows, counts)

    def state(self) -> dict[str, Any]:
        smallest = np.min_scalar_type(self.counts.max())
        return {"rows": self.rows, "counts": self.counts.astype(smallest)}

    @classmethod
    def restore(cls, state: dict[str, Any] | None) -> Self | None:
        """Raises ValueError if the state is unsound."""
        if state is None:
            return None
        rows = int(state["rows"])
        counts = checked_array(state["counts"], np.int64, (None,), 2**53)
        if not (0 < rows < 2**53 and 0 < len(counts) <= BUCKETS):
            raise ValueError("the counts of words are out of range")
        return cls(rows, counts)


def hashed_words(
    texts: list[str], analyzer: Analyzer, registry: Registry, buckets: int
) -> tuple[Array, Array]:
    """The distinct pairs of a row and a bucket, as two arrays. Saved counts depend on this hash.

    A word is the 6 or the 9 bytes of UTF-8 from the start of a run of ASCII letters, or from any
    other letter. So it is a stem, a short pair of words, or two or three Japanese characters.
    Digits and contact details are no part of it.
    """
    if (masker := Masker(registry)).unused_by(analyzer):
        texts = list(map(masker.mask, texts))
    padded = [text[:LONGEST_TEXT].encode(errors="replace") + b" " * 9 for text in texts]
    data = b"".join(padded).translate(_LETTERS)
    codes = np.frombuffer(data, np.uint8)
    is_ascii_letter = (codes > _SPACE) & (codes < 128)
    is_start = (codes >= _FIRST_LEAD_BYTE) | (is_ascii_letter & ~np.roll(is_ascii_letter, 1))
    starts = np.flatnonzero(is_start)
    rows = offsets_of(list(map(len, padded))).searchsorted(starts, "right") - 1
    eights = np.ndarray(max(len(data) - 7, 0), "<u8", data, strides=(1,))[starts]
    keys = np.stack([eights << 16, eights * _GOLDEN_RATIO + codes[starts + 8]])
    hashes = ((keys ^ keys >> 29) * _GOLDEN_RATIO >> 32).astype(np.int64)
    return np.divmod(sorted_distinct((rows * buckets + hashes % buckets).ravel()), buckets)
