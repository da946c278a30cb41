"""Adding n-grams to the vocabulary.

The vocabulary is a trie. Each row of `nodes` is an n-gram, given as its prefix's node and its last
symbol. `slots` is an open-addressing hash table of the nodes, and is never full.

A text is processed one n-gram length at a time, so that look-ups are independent and their cache
misses overlap. `path[i]` is the node of the current n-gram that starts at position `i`.
"""

import numpy as np

from shiwake.plugin import Int32Matrix, Int32s, Int64s, kernel

PARENT, SYMBOL, DOCUMENT_COUNT, LAST_ROW = range(4)
"""The columns of `nodes`."""

ROOT, UNKNOWN, CUT = -1, -2, -3
"""Special nodes: the empty n-gram; one not in the vocabulary; one that crosses a barrier."""

BARRIER, UNSEEN, EDGE = 0, -1, -2
"""Special symbols: one that no n-gram crosses; an unknown word; the start or end of a text."""

EMPTY = -1
GOLDEN_RATIO = 0x9E3779B97F4A7C15 - 2**64


def hash_node(parent: int, symbol: int) -> int:
    """A non-negative hash of a node. It also works on arrays."""
    mixed = (np.int64(parent) * 0x1000193F1 + np.int64(symbol)) * GOLDEN_RATIO
    return ((mixed ^ (mixed >> 32)) * GOLDEN_RATIO >> 32) & 0x7FFFFFFF  # type: ignore[return-value]


def _start_row(symbols: Int32s, edges: bool, line: Int32s, path: Int32s) -> int:
    """Copy a row's symbols to `line` with any edge symbols, reset `path`, and return the length."""
    margin = int(edges and len(symbols) > 0)
    length = len(symbols) + 2 * margin
    for position in range(length):
        inside = margin <= position < length - margin
        line[position], path[position] = symbols[position - margin] if inside else EDGE, ROOT
    return length


def _prefetch(
    line: Int32s, path: Int32s, slots: Int32s, nodes: Int32Matrix, hashes: Int32s
) -> None:
    """Hash the next node of each path into `hashes`, and prefetch what `probe` will read.

    The loops have no branch, so their cache misses overlap. Storing the checksum keeps the compiler
    from removing the reads.
    """
    mask, checksum = len(slots) - 1, 0
    for start in range(len(path)):
        hashes[start] = hash_node(path[start], line[start]) & mask
    for start in range(len(path)):
        checksum ^= nodes[max(slots[hashes[start]], 0), PARENT]
    hashes[len(path)] = checksum


def probe(
    slot: int, parent: int, symbol: int, slots: Int32s, nodes: Int32Matrix
) -> tuple[int, int]:
    """Probe linearly from `slot`. Returns the node's slot and index, or a free slot and EMPTY."""
    node = slots[slot]
    while node != EMPTY and (nodes[node, PARENT] != parent or nodes[node, SYMBOL] != symbol):
        slot = (slot + 1) & (len(slots) - 1)
        node = slots[slot]
    return slot, node


def _buffer_length(offsets: Int64s) -> int:
    """The length of the longest row, plus space for two edge symbols and a checksum."""
    longest = 0
    for row in range(len(offsets) - 1):
        longest = max(longest, int(offsets[row + 1] - offsets[row]))
    return longest + 3


@kernel(
    writes=["slots", "nodes"], helpers=[hash_node, _prefetch, probe, _start_row, _buffer_length]
)
def add_ngrams(
    symbols: Int32s,
    offsets: Int64s,
    shortest: int,
    longest: int,
    edges: bool,
    slots: Int32s,
    nodes: Int32Matrix,
    size: int,
    first_row: int,
) -> tuple[int, int]:
    """Add each row's n-grams to the trie, and update their document counts.

    It stops before a row that might not fit, and returns the numbers of rows done and nodes in use.
    """
    capacity = _buffer_length(offsets)
    line = np.empty(capacity, np.int32)
    path = np.empty(capacity, np.int32)
    hashes = np.empty(capacity, np.int32)
    for row in range(len(offsets) - 1):
        length = _start_row(symbols[offsets[row] : offsets[row + 1]], edges, line, path)
        if size + length * longest > len(nodes):
            return row, size
        for n in range(1, min(longest, length) + 1):
            _prefetch(line[n - 1 :], path[: length - n + 1], slots, nodes, hashes)
            for start in range(length - n + 1):
                parent, symbol = path[start], line[start + n - 1]
                if parent == CUT or symbol == BARRIER:
                    path[start] = CUT
                    continue
                slot, node = probe(hashes[start], parent, symbol, slots, nodes)
                if node == EMPTY:
                    node, slots[slot] = size, size
                    nodes[node, PARENT], nodes[node, SYMBOL] = parent, symbol
                    size += 1
                path[start] = node
                if n >= shortest and (n > 1 or symbol != EDGE):
                    nodes[node, DOCUMENT_COUNT] += nodes[node, LAST_ROW] != first_row + row
                    nodes[node, LAST_ROW] = first_row + row
    return len(offsets) - 1, size
