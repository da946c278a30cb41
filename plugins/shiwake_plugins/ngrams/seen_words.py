"""The words that a vectorizer with no vocabulary has seen, as a Bloom filter with one hash."""

import numpy as np

import shiwake
from shiwake.plugin import Array, offsets_of
from shiwake_plugins.ngrams.alphabets import HashedWords

BYTES = 2**19


class SeenWords:
    """Once it is nearly full, at some millions of words, every text counts as known."""

    def __init__(self, bits: Array | None = None) -> None:
        self.bits = np.zeros(BYTES, np.uint8) if bits is None else np.array(bits)
        if self.bits.shape != (BYTES,) or self.bits.dtype != np.uint8:
            raise ValueError("the table of seen words has the wrong size or type")

    def learn(self, batch: shiwake.Batch) -> None:
        places, masks = _bits_of(batch)
        occurs = np.bincount(batch.tokens.ids, minlength=len(places)) > 0
        np.bitwise_or.at(self.bits, places[occurs], masks[occurs])

    def in_each_row(self, batch: shiwake.Batch) -> Array:
        """Whether each row has a token that was seen."""
        places, masks = _bits_of(batch)
        is_seen = self.bits[places] & masks > 0
        return np.diff(offsets_of(is_seen.take(batch.tokens.ids))[batch.tokens.offsets]) > 0


def _bits_of(batch: shiwake.Batch) -> tuple[Array, Array]:
    """The byte and the bit of each distinct token."""
    hashes = HashedWords.hash(batch.tokens.distinct)
    return (hashes >> 3) % BYTES, (1 << (hashes & 7)).astype(np.uint8)
