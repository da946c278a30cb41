"""Finding the pairs of rows that may be near copies, and measuring what each pair shares."""

import math

import numpy as np

from shiwake._util.arrays import (
    Bytes,
    Float32s,
    Float64Matrix,
    Float64s,
    Int32Matrix,
    Int32s,
    Int64s,
)
from shiwake._util.kernels import kernel
from shiwake.data.copies.shingles import FREQUENCY, ID, PREVIOUS, PREVIOUS_ROW

CANDIDATES = 4
"""For each row: the earlier row that shares the most shingles, then those with the most weight."""
RARE, NEIGHBOURS = 30, 8
"""A row meets so many earlier rows through each rare shingle, and one through a common shingle."""
LEAST_SHARE, ENOUGH_WEIGHT = 0.05, 6.0

SHARED, WEIGHT, LONGEST_RUN, WHOLE_PHRASES, OTHER_SIZE, SHARED_SIZE, RAREST = range(MEASURES := 7)
"""The columns of `measure_overlap`. The first four are sums of weights. `OTHER_SIZE` is the size
of the words that are not shared, and `SHARED_SIZE` that of the rest, each times its rarity."""


def _most(scores: Float64s, rows: Int32s) -> int:
    best = rows[0]
    for row in rows:
        best = row if scores[row] > scores[best] else best
    return int(best)


@kernel(writes=["partners"], helpers=[_most])
def find_candidates(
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
def measure_overlap(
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
