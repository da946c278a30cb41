"""Finding the pairs of rows that may be near copies, and measuring what each pair shares."""

import math
from typing import NamedTuple

import numpy as np

from shiwake._util.arrays import (
    Array,
    Bytes,
    Float32s,
    Float64Matrix,
    Float64s,
    Int32Matrix,
    Int32s,
    Int64s,
)
from shiwake._util.kernels import kernel
from shiwake.data.copies.shingles import FREQUENCY, ID, PREVIOUS, PREVIOUS_ROW, Shingles
from shiwake.data.copies.words import Words

CANDIDATES = 4
"""For each row: the earlier row that shares the most shingles, then those with the most weight."""
RARE, NEIGHBOURS = 30, 8
"""A row meets so many earlier rows through each rare shingle, and one through a common shingle."""
LEAST_SHARE, ENOUGH_WEIGHT = 0.05, 6.0

SHARED, WEIGHT, LONGEST_RUN, WHOLE_PHRASES, OTHER_SIZE, SHARED_SIZE, RAREST = range(7)


class Overlap(NamedTuple):
    """Each is (2, n_pairs): for either row of a pair, a sum over its words.

    Attributes:
        shared, weight: The weight of those in a shingle that the other row has, and of all.
        longest_run, whole_phrases: That of the longest shared passage, and of whole shared phrases.
        other_size: The size of those that are not shared.
        shared_size, rarest: The size of the rest, each times its rarity; and the highest rarity.
    """

    shared: Array
    weight: Array
    longest_run: Array
    whole_phrases: Array
    other_size: Array
    shared_size: Array
    rarest: Array


def find_overlaps(words: Words, shingles: Shingles, weights: Float32s) -> tuple[Array, Overlap]:
    """The candidate pairs, (n_pairs, 2) with the later row first, and what each pair shares."""
    totals = np.diff(np.cumulative_sum(weights, dtype=float, include_initial=True)[words.offsets])
    partners = np.full((len(totals), CANDIDATES), -1, np.int32)
    _find_candidates(shingles.table, words.offsets, weights, totals, partners)
    rows, ranks = np.nonzero(partners >= 0)
    pairs = np.column_stack([rows.astype(np.int32), partners[rows, ranks]])
    arrays = shingles.table, shingles.lengths, words.offsets, words.sizes, words.breaks, weights
    sums = np.zeros((2 * len(pairs), len(Overlap._fields)))
    marks = np.full(len(weights), -1, np.int32)
    _measure_overlap(*arrays, np.concatenate([pairs, pairs[:, ::-1]]), marks, sums)
    return pairs, Overlap(*sums.T.reshape(len(Overlap._fields), 2, -1))


def _most(scores: Float64s, rows: Int32s) -> int:
    best = rows[0]
    for row in rows:
        best = row if scores[row] > scores[best] else best
    return int(best)


@kernel(writes=["partners"], helpers=[_most])
def _find_candidates(
    table: Int32Matrix, offsets: Int64s, weights: Float32s, totals: Float64s, partners: Int32Matrix
) -> None:
    """Fill in `partners`, (n_rows, CANDIDATES). `totals` is the weight of each row."""
    votes, counts = np.zeros(len(totals)), np.zeros(len(totals))
    met = np.empty(len(totals), np.int32)
    for row in range(len(totals)):
        n_met = 0
        for word in range(offsets[row], offsets[row + 1]):
            at, frequency = word, table[word, FREQUENCY]
            for _ in range(0 if frequency < 2 else NEIGHBOURS if frequency <= RARE else 1):
                other, at = table[at, PREVIOUS_ROW], table[at, PREVIOUS]
                if other < 0:
                    break
                met[n_met] = other
                n_met += int(counts[other] == 0)
                counts[other] += 1
                votes[other] += weights[word]
        for rank in range(min(CANDIDATES, n_met)):
            other = _most(votes if rank else counts, met[:n_met])
            least = min(ENOUGH_WEIGHT, LEAST_SHARE * min(totals[row], totals[other]))
            if votes[other] >= least or 2 * counts[other] >= offsets[row + 1] - offsets[row]:
                partners[row, rank] = other
            votes[other] = -1
        for other in met[:n_met]:
            votes[other] = counts[other] = 0


@kernel(writes=["marks", "sums"])
def _measure_overlap(
    table: Int32Matrix,
    lengths: Bytes,
    offsets: Int64s,
    sizes: Bytes,
    breaks: Bytes,
    weights: Float32s,
    pairs: Int32Matrix,
    marks: Int32s,
    sums: Float64Matrix,
) -> None:
    """For each pair, sum the words of its first row that are in a shingle of its second."""
    for pair in range(len(pairs)):
        row, other = pairs[pair, 0], pairs[pair, 1]
        for word in range(offsets[other], offsets[other + 1]):
            if lengths[word]:
                marks[table[word, ID]] = other
        covered_until, run, phrase, whole = 0, 0.0, 0.0, True
        for word in range(offsets[row], offsets[row + 1]):
            if lengths[word] and marks[table[word, ID]] == other:
                covered_until = max(covered_until, word + int(lengths[word]))
            weight, shared = float(weights[word]), word < covered_until
            run, phrase, whole = (run + weight) * shared, phrase + weight, whole and shared
            sums[pair, SHARED] += weight * shared
            sums[pair, WEIGHT] += weight
            rarity = math.sqrt(weight / int(sizes[word])) * shared
            sums[pair, OTHER_SIZE] += 0 if shared else sizes[word]
            sums[pair, SHARED_SIZE] += int(sizes[word]) * rarity
            sums[pair, RAREST] = max(sums[pair, RAREST], rarity)
            sums[pair, LONGEST_RUN] = max(sums[pair, LONGEST_RUN], run)
            if breaks[word]:
                sums[pair, WHOLE_PHRASES] += phrase * whole
                phrase, whole = 0.0, True
