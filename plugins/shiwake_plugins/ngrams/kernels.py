"""The hot loops: learning n-grams, counting them, and weighting the counts.

N-grams form a trie. A node is a row of `nodes`: an n-gram, given as the node of all but its last
symbol, and that symbol. `slots` is an open-addressed hash table of the nodes, never full.
A row of symbols is walked one length at a time, so that look-ups do not wait for each other.
"""

import math

import numpy as np

from shiwake.plugin import Float32s, Float64s, Int32Matrix, Int32s, Int64s, kernel

PARENT, SYMBOL, DOCUMENTS, LAST_ROW = range(4)
"""The columns of `nodes`."""

ROOT, UNKNOWN, CUT = -1, -2, -3
"""In place of a node: no symbols yet; an n-gram never learned; one that crosses a barrier."""

BARRIER, UNSEEN, EDGE = 0, -1, -2
"""In place of a symbol: what no n-gram crosses; a word never learned; a text's start or end."""

EMPTY = -1
GOLDEN_RATIO = 0x9E3779B97F4A7C15 - 2**64


def scatter(parent: int, symbol: int) -> int:
    """A hash of a node, never negative. It works on whole arrays too."""
    mixed = (np.int64(parent) * 0x1000193F1 + np.int64(symbol)) * GOLDEN_RATIO
    return ((mixed ^ (mixed >> 32)) * GOLDEN_RATIO >> 32) & 0x7FFFFFFF  # type: ignore[return-value]


def _spell(symbols: Int32s, edges: bool, line: Int32s, path: Int32s) -> int:
    """Copy a row's symbols to `line`, start a path at each, and give their number."""
    margin = int(edges and len(symbols) > 0)
    length = len(symbols) + 2 * margin
    for position in range(length):
        inside = margin <= position < length - margin
        line[position], path[position] = symbols[position - margin] if inside else EDGE, ROOT
    return length


def _fetch(line: Int32s, path: Int32s, slots: Int32s, nodes: Int32Matrix, homes: Int32s) -> None:
    """Hash each path's next step, and draw what the look-up will read into the cache.

    This loop has no branch, so its trips to memory overlap, where those of `_probe` would queue.
    """
    mask, checksum = len(slots) - 1, 0
    for start in range(len(path)):
        homes[start] = scatter(path[start], line[start]) & mask
    for start in range(len(path)):
        checksum ^= nodes[max(slots[homes[start]], 0), PARENT]
    homes[len(path)] = checksum


def _probe(
    slot: int, parent: int, symbol: int, slots: Int32s, nodes: Int32Matrix
) -> tuple[int, int]:
    """From its home on, the slot that has this node or is free for it, and what that holds."""
    node = slots[slot]
    while node != EMPTY and (nodes[node, PARENT] != parent or nodes[node, SYMBOL] != symbol):
        slot = (slot + 1) & (len(slots) - 1)
        node = slots[slot]
    return slot, node


def _longest_row(offsets: Int64s) -> int:
    """With room for its edges and a checksum."""
    longest = 0
    for row in range(len(offsets) - 1):
        longest = max(longest, int(offsets[row + 1] - offsets[row]))
    return longest + 3


@kernel(writes=["slots", "nodes"], helpers=[scatter, _fetch, _probe, _spell, _longest_row])
def learn(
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
    """Add each row's n-grams, and count the documents that each is in.

    It stops before a row that might not fit, and gives the rows done and the nodes in use.
    """
    room = _longest_row(offsets)
    line, path, homes = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.int32)
    for row in range(len(offsets) - 1):
        length = _spell(symbols[offsets[row] : offsets[row + 1]], edges, line, path)
        if size + length * longest > len(nodes):
            return row, size
        for n in range(1, min(longest, length) + 1):
            _fetch(line[n - 1 :], path[: length - n + 1], slots, nodes, homes)
            for start in range(length - n + 1):
                parent, symbol = path[start], line[start + n - 1]
                if parent == CUT or symbol == BARRIER:
                    path[start] = CUT
                    continue
                slot, node = _probe(homes[start], parent, symbol, slots, nodes)
                if node == EMPTY:
                    node, slots[slot] = size, size
                    nodes[node, PARENT], nodes[node, SYMBOL] = parent, symbol
                    size += 1
                path[start] = node
                if n >= shortest and (n > 1 or symbol != EDGE):
                    nodes[node, DOCUMENTS] += nodes[node, LAST_ROW] != first_row + row
                    nodes[node, LAST_ROW] = first_row + row
    return len(offsets) - 1, size


def _step(
    line: Int32s, path: Int32s, slots: Int32s, nodes: Int32Matrix, homes: Int32s, width: int
) -> None:
    """Lengthen each path by its symbol. Without a table, hash each into `width` columns."""
    if len(nodes):
        _fetch(line, path, slots, nodes, homes)
    for start in range(len(path)):
        parent, symbol = path[start], line[start]
        if parent == CUT or symbol == BARRIER:
            path[start] = CUT
        elif len(slots) == 0:
            path[start] = scatter(parent, symbol) % width
        elif parent == UNKNOWN or len(nodes) == 0:
            path[start] = UNKNOWN
        else:
            _, node = _probe(homes[start], parent, symbol, slots, nodes)
            path[start] = UNKNOWN if node == EMPTY else node


@kernel(
    writes=["counts", "columns", "ends", "familiarity", "unknowns"],
    helpers=[scatter, _fetch, _probe, _spell, _longest_row, _step],
)
def count(
    symbols: Int32s,
    offsets: Int64s,
    shortest: int,
    longest: int,
    edges: bool,
    slots: Int32s,
    nodes: Int32Matrix,
    width: int,
    blank: int,
    usual_share: float,
    counts: Float32s,
    columns: Int32s,
    ends: Int64s,
    familiarity: Float64s,
    unknowns: Int64s,
) -> int:
    """Count the n-grams that are features: the nodes before `width`.

    It fills in compressed rows, each row's familiarity, and the number of its other n-grams, and
    gives the number of counts. The symbol `blank` by itself makes nothing familiar.
    """
    rows, lengths = len(offsets) - 1, longest - shortest + 1
    room = _longest_row(offsets)
    line, path, homes = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.int32)
    places = np.empty(8 * room * lengths, np.int32)
    filled = ends[0] = 0
    for row in range(rows):
        length = _spell(symbols[offsets[row] : offsets[row + 1]], edges, line, path)
        # A small hash table of where this row's columns are, to find the repeated ones.
        mask = (4 << math.frexp(length * lengths)[1]) - 1
        for slot in range(mask + 1):
            places[slot] = EMPTY
        known = unknown = 0
        for n in range(1, min(longest, length) + 1):
            _step(line[n - 1 :], path[: length - n + 1], slots, nodes, homes, width)
            margin = int(edges and n == 1)
            for start in range(margin, length - n + 1 - margin if n >= shortest else 0):
                node = path[start]
                if not 0 <= node < width:
                    unknown += int(node != CUT)
                    continue
                slot = int(np.int64(node) * GOLDEN_RATIO >> 33) & mask
                while places[slot] != EMPTY and columns[places[slot]] != node:
                    slot = (slot + 1) & mask
                if places[slot] == EMPTY:
                    places[slot], columns[filled], counts[filled] = filled, node, 0
                    filled += 1
                counts[places[slot]] += 1
                known += int(n > 1 or line[start] != blank)
        ends[row + 1], unknowns[row] = filled, unknown
        familiarity[row] = known / max((known + unknown) * usual_share, known, 1)
    return filled


@kernel(writes=["counts"])
def weigh(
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
        # A long run of junk is not to drown what is known.
        squares = min(unknown[row], 4 * (end - start) + 10) * unknown_idf * unknown_idf
        for place in range(start, end):
            value: float = np.float64(counts[place])
            if sublinear and value > 1:
                value = 1 + math.log(value)
            if len(idf):
                value *= np.float64(idf[columns[place]])
            counts[place] = value
            squares += value * value
        for place in range(start, end):
            counts[place] *= np.float32(1 / math.sqrt(squares))
