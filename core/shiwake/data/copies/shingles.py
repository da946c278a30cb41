"""An inverted index of shingles: the runs of a few words that start at each word."""

from dataclasses import dataclass

import numpy as np

from shiwake._util.arrays import Array, Bytes, Int32Matrix, Int32s, Int64s
from shiwake._util.kernels import kernel
from shiwake.data.copies.words import MULTIPLIER, Words

ID, FREQUENCY, PREVIOUS, PREVIOUS_ROW = range(4)


@dataclass(frozen=True)
class Shingles:
    """The shingle that starts at each word.

    Attributes:
        lengths: How many words it covers, or 0 if there is none.
        table: (n_words, 4). A number for the shingle; how many rows have it; and the word at which
            the nearest earlier row has it, with that row. The last two are -1 if none has.
    """

    lengths: Bytes
    table: Int32Matrix

    @classmethod
    def of(cls, words: Words, size: int, wanted: Array | None = None) -> Shingles:
        """Those of at least this size that start at the words that are `wanted`, or at any."""
        count = len(words.hashes)
        wanted = np.ones(count, bool) if wanted is None else wanted
        lengths, keys, bits = wanted.astype(np.uint8), np.empty(count, np.int64), count.bit_length()
        keys = keys[: _hash(words.hashes, words.sizes, words.offsets, size, bits, lengths, keys)]
        keys.sort()
        _index(keys, bits, words.rows(), table := np.zeros((count, 4), np.int32))
        return cls(lengths, table)

    def word_frequencies(self) -> Int32s:
        """For each word, the most rows that have any one shingle that covers it."""
        _spread(self.lengths, self.table, frequencies := np.ones(len(self.lengths), np.int32))
        return frequencies


def shingle_hashes(words: Words, size: int) -> tuple[Array, Array]:
    """The row and a hash of each shingle of at least this size, with no index."""
    count, bits = len(words.hashes), 28
    lengths, keys = np.ones(count, np.uint8), np.empty(count, np.int64)
    keys = keys[: _hash(words.hashes, words.sizes, words.offsets, size, bits, lengths, keys)]
    return words.rows()[lengths > 0], keys >> bits


@kernel(writes=["lengths", "keys"])
def _hash(
    hashes: Int64s,
    sizes: Bytes,
    offsets: Int64s,
    size: int,
    bits: int,
    lengths: Bytes,
    keys: Int64s,
) -> int:
    """A key is a shingle's hash, with the index of its first word in the lowest `bits`."""
    count = 0
    for row in range(len(offsets) - 1):
        for first in range(offsets[row], offsets[row + 1]):
            if lengths[first]:
                value, filled, end = np.int64(0), 0, first
                while filled < size and end < offsets[row + 1]:
                    value = ((value ^ (value >> 32)) + hashes[end]) * MULTIPLIER
                    filled, end = filled + int(sizes[end]), end + 1
                lengths[first] = end - first if filled >= size else 0
                keys[count] = value >> bits << bits | first
                count += filled >= size
    return count


@kernel(writes=["table"])
def _index(keys: Int64s, bits: int, rows: Int32s, table: Int32Matrix) -> None:
    start, mask = 0, (1 << bits) - 1
    while start < len(keys):
        end, frequency, latest, latest_row, previous, previous_row = start, 0, -1, -1, -1, -1
        while end < len(keys) and keys[end] >> bits == keys[start] >> bits:
            word = int(keys[end] & mask)
            if rows[word] != latest_row:
                previous, previous_row, latest, latest_row = (
                    latest,
                    latest_row,
                    word,
                    int(rows[word]),
                )
                frequency += 1
            table[word, ID], table[word, PREVIOUS], table[word, PREVIOUS_ROW] = (
                start,
                previous,
                previous_row,
            )
            end += 1
        for key in keys[start:end]:
            table[key & mask, FREQUENCY] = frequency
        start = end


@kernel(writes=["frequencies"])
def _spread(lengths: Bytes, table: Int32Matrix, frequencies: Int32s) -> None:
    for first in range(len(lengths)):
        for word in range(first, first + int(lengths[first])):
            frequencies[word] = max(frequencies[word], table[first, FREQUENCY])
