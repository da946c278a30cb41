"""Counting the n-grams of each row, and weighting the counts.

A window of a row is taken one n-gram length at a time, so that look-ups are independent and their
cache misses overlap. The loops avoid branches, which here would often be mispredicted: an item is
always written, and the count then grows or not. Unsigned indices spare Numba a check of their sign.
"""

import math

import numpy as np
from numpy import uint32

from shiwake.plugin import Float32s, Float64s, Int32Matrix, Int32s, Int64s, kernel
from shiwake_plugins.ngrams.kernels import (
    BARRIER,
    EDGE,
    EMPTY,
    GOLDEN_RATIO,
    PARENT,
    ROOT,
    SYMBOL,
    UNKNOWN,
    hash_node,
    probe,
)

WINDOW = 1_024
"""The most n-grams of one length that are looked up at once."""
LINE, START, NODE, LAST, HASH, FOUND, PENDING = range(7)
"""The rows of the scratch table. After the window's symbols, they have an item for each n-gram:
where it starts, its node, its last symbol, its hash and what that finds."""

_SUBLINEAR = np.array([0, *(1 + math.log(count) for count in range(1, 64))])


def _look_up(scratch: Int32Matrix, count: int, slots: Int32s, nodes: Int32Matrix) -> None:
    """Replace each n-gram's node by that node's child for its last symbol, or by UNKNOWN."""
    mask, n_pending = len(slots) - 1, 0
    for i in range(count):
        scratch[FOUND, i] = slots[uint32(scratch[HASH, i] & mask)]
    for i in range(count if len(nodes) else 0):
        node = uint32(max(scratch[FOUND, i], 0))
        differs = (nodes[node, PARENT] ^ scratch[NODE, i]) | (
            nodes[node, SYMBOL] ^ scratch[LAST, i]
        )
        scratch[PENDING, uint32(n_pending)] = i
        n_pending += int((scratch[FOUND, i] != EMPTY) & (differs != 0))
    for pending in range(n_pending):
        at = uint32(scratch[PENDING, pending])
        slot = (int(scratch[HASH, at]) + 1) & mask
        scratch[FOUND, at] = probe(slot, scratch[NODE, at], scratch[LAST, at], slots, nodes)[1]
    for i in range(count):
        scratch[NODE, i] = UNKNOWN if scratch[FOUND, i] == EMPTY else scratch[FOUND, i]


def _extend(
    scratch: Int32Matrix, count: int, n: int, slots: Int32s, nodes: Int32Matrix, width: int
) -> int:
    """Lengthen the n-grams to `n` symbols, and return how many have not met a barrier."""
    kept = 0
    for i in range(count):
        start, to = scratch[START, i], uint32(kept)
        symbol = scratch[LINE, uint32(start + n - 1)]
        scratch[START, to], scratch[LAST, to], scratch[NODE, to] = start, symbol, scratch[NODE, i]
        kept += int(symbol != BARRIER)
    for i in range(kept):
        scratch[HASH, i] = hash_node(scratch[NODE, i], scratch[LAST, i])
    if len(slots):
        _look_up(scratch, kept, slots, nodes)
    else:
        for i in range(kept):
            scratch[NODE, i] = scratch[HASH, i] % width
    return kept


def _tally(
    scratch: Int32Matrix,
    count: int,
    seen: Int32Matrix,
    mask: int,
    counts: Float32s,
    columns: Int32s,
    filled: int,
) -> int:
    """Add the features that were found to their row, and return where it now ends."""
    for i in range(count):
        column = scratch[FOUND, i]
        at = uint32((np.int64(column) * GOLDEN_RATIO >> 33) & mask)
        while min(seen[0, at] ^ column, seen[0, at] + 1) > 0:  # It is another column's slot.
            at = uint32((at + 1) & mask)
        is_new = seen[0, at] == EMPTY
        counts[uint32(filled)] = 0
        entry = uint32(filled if is_new else seen[1, at])
        seen[0, at], seen[1, at], columns[entry] = column, entry, column
        counts[entry] += 1
        filled += int(is_new)
    return filled


@kernel(
    writes=["counts", "columns", "ends", "familiarity", "unknowns"],
    helpers=[hash_node, probe, _look_up, _extend, _tally],
)
def count_ngrams(
    symbols: Int32s,
    offsets: Int64s,
    shortest: int,
    longest: int,
    edges: bool,
    slots: Int32s,
    nodes: Int32Matrix,
    width: int,
    blank: int,
    expected_coverage: float,
    counts: Float32s,
    columns: Int32s,
    ends: Int64s,
    familiarity: Float64s,
    unknowns: Int64s,
) -> int:
    """Count the n-grams that are features: the first `width` nodes or, with no trie, their hashes.

    It fills in a CSR matrix (`counts`, `columns`, `ends`), each row's familiarity and its number of
    out-of-vocabulary n-grams, and returns the number of nonzeros. The unigram `blank` does not add
    to familiarity.
    """
    lengths, most = longest - shortest + 1, 0
    for row in range(len(offsets) - 1):
        most = max(most, int(offsets[row + 1] - offsets[row]) + 2)
    scratch = np.empty((7, min(most, WINDOW) + longest), np.int32)
    # A hash table from a column to its entry in the output, to find a row's repeats.
    seen = np.empty((2, 2 << math.frexp(min(most * lengths, width))[1]), np.int32)
    filled = ends[0] = 0
    for row in range(len(offsets) - 1):
        margin = int(edges and offsets[row + 1] > offsets[row])
        begin, end = int(offsets[row]) - margin, int(offsets[row + 1]) + margin
        mask = (2 << math.frexp(min((end - begin) * lengths, width))[1]) - 1
        for slot in range(mask + 1):
            seen[0, slot] = EMPTY
        known = unknown = 0
        for first in range(begin, end, WINDOW):
            live = min(WINDOW, end - first)
            for i in range(live + longest):
                symbol = EDGE if first + i < end else BARRIER
                if begin + margin <= first + i < end - margin:
                    symbol = symbols[first + i]
                scratch[LINE, i], scratch[START, i], scratch[NODE, i] = symbol, i, ROOT
            for n in range(1, longest + 1):
                live = _extend(scratch, live, n, slots, nodes, width)
                n_features = 0
                for i in range(live if n >= shortest else 0):
                    node, symbol = scratch[NODE, i], scratch[LAST, i]
                    is_ngram, is_feature = (n > 1) | (symbol != EDGE), (node >= 0) & (node < width)
                    scratch[FOUND, uint32(n_features)] = node
                    n_features += int(is_ngram & is_feature)
                    known += int(is_ngram & is_feature & ((n > 1) | (symbol != blank)))
                    unknown += int(is_ngram > is_feature)
                filled = _tally(scratch, n_features, seen, mask, counts, columns, filled)
        ends[row + 1], unknowns[row] = filled, unknown
        familiarity[row] = known / max((known + unknown) * expected_coverage, known, 1)
    return filled


@kernel(writes=["counts"])
def apply_tfidf(
    counts: Float32s,
    columns: Int32s,
    offsets: Int64s,
    idf: Float32s,
    sublinear: bool,
    unknown: Int64s,
    unknown_idf: float,
) -> None:
    """Turn counts into TF-IDF rows of unit length. With no `idf`, every column's is 1."""
    for row in range(len(offsets) - 1):
        start, end = offsets[row], offsets[row + 1]
        # Capped, so that a long run of junk does not shrink the known features to nothing.
        squares = min(unknown[row], 4 * (end - start) + 10) * unknown_idf * unknown_idf
        entries = range(uint32(start), uint32(end))
        for entry in entries:
            value: float = np.float64(counts[entry])
            if sublinear:
                value = (
                    _SUBLINEAR[uint32(value)] if value < len(_SUBLINEAR) else 1 + math.log(value)
                )
            if len(idf):
                value *= np.float64(idf[uint32(columns[entry])])
            counts[entry] = value
            squares += value * value
        scale = np.float32(1 / math.sqrt(squares)) if end > start else np.float32(0)
        for entry in entries:
            counts[entry] *= scale
