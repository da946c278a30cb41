"""The hot loops: learning n-grams, counting them, and weighting the counts.

N-grams form a trie. A node is a row of `nodes`: an n-gram, given as the node of all but its last
symbol, and that symbol. `slots` is an open-addressed hash table of the nodes, never full.
A row of symbols is walked one length at a time, so that look-ups do not wait for each other.
"""

import math

import numpy as np

import shiwake
from shiwake import Float32s, Float64s, Int32Matrix, Int32s, Int64s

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


def _probe(parent: int, symbol: int, slots: Int32s, nodes: Int32Matrix) -> tuple[int, int]:
    """The slot that has this node or is free for it, and what the slot holds."""
    slot = scatter(parent, symbol) & (len(slots) - 1)
    node = slots[slot]
    while node != EMPTY and (nodes[node, PARENT] != parent or nodes[node, SYMBOL] != symbol):
        slot = (slot + 1) & (len(slots) - 1)
        node = slots[slot]
    return slot, node


def _spell(symbols: Int32s, edges: bool, line: Int32s, path: Int32s) -> int:
    """Copy a row's symbols to `line`, start a path at each, and give their number."""
    margin = int(edges and len(symbols) > 0)
    length = len(symbols) + 2 * margin
    line[0] = line[max(length - 1, 0)] = EDGE
    for position in range(len(symbols)):
        line[margin + position] = symbols[position]
    path[:length] = ROOT
    return length


def _longest_row(offsets: Int64s) -> int:
    longest = 0
    for row in range(len(offsets) - 1):
        longest = max(longest, int(offsets[row + 1] - offsets[row]))
    return longest + 2


@shiwake.kernel(writes=["slots", "nodes"], helpers=[scatter, _probe, _spell, _longest_row])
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
    line = np.empty(_longest_row(offsets), np.int32)
    path = np.empty_like(line)
    for row in range(len(offsets) - 1):
        length = _spell(symbols[offsets[row] : offsets[row + 1]], edges, line, path)
        if size + length * longest > len(nodes):
            return row, size
        for n in range(1, longest + 1):
            for start in range(length - n + 1):
                parent, symbol = path[start], line[start + n - 1]
                if parent == CUT or symbol == BARRIER:
                    path[start] = CUT
                    continue
                slot, node = _probe(parent, symbol, slots, nodes)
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
    line: Int32s, path: Int32s, n: int, slots: Int32s, nodes: Int32Matrix, width: int
) -> None:
    """Lengthen each path to `n` symbols. Without a table, hash each into `width` columns."""
    for start in range(len(path)):
        parent, symbol = path[start], line[start + n - 1]
        if parent == CUT or symbol == BARRIER:
            path[start] = CUT
        elif len(slots) == 0:
            path[start] = scatter(parent, symbol) % width
        elif parent != UNKNOWN:
            _, node = _probe(parent, symbol, slots, nodes)
            path[start] = UNKNOWN if node == EMPTY else node


@shiwake.kernel(helpers=[scatter, _probe, _spell, _longest_row, _step])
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
) -> tuple[Float32s, Int32s, Int64s, Float64s, Int64s]:
    """Count the n-grams that are features: the nodes before `width`.

    Gives the counts as compressed rows, then each row's familiarity and its other n-grams' number.
    The symbol `blank` by itself makes nothing familiar.
    """
    rows = len(offsets) - 1
    room = (offsets[rows] - offsets[0] + 2 * rows) * (longest - shortest + 1)
    counts, columns = np.empty(room, np.float32), np.empty(room, np.int32)
    ends, familiarity, unknown = (
        np.zeros(rows + 1, np.int64),
        np.zeros(rows),
        np.zeros(rows, np.int64),
    )
    line = np.empty(_longest_row(offsets), np.int32)
    path = np.empty_like(line)
    places = np.empty(4 * len(line) * (longest - shortest + 1), np.int64)
    filled = 0
    for row in range(rows):
        length = _spell(symbols[offsets[row] : offsets[row + 1]], edges, line, path)
        # A small hash table of where this row's columns are, to find the repeated ones.
        mask = (2 << math.frexp(length * (longest - shortest + 1))[1]) - 1
        places[: mask + 1] = EMPTY
        known = 0
        for n in range(1, min(longest, length) + 1):
            _step(line, path[: length - n + 1], n, slots, nodes, width)
            margin = int(edges and n == 1)
            for start in range(margin, length - n + 1 - margin if n >= shortest else 0):
                node = path[start]
                if not 0 <= node < width:
                    unknown[row] += node != CUT
                    continue
                slot = (np.int64(node) * GOLDEN_RATIO >> 33) & mask
                while places[slot] != EMPTY and columns[places[slot]] != node:
                    slot = (slot + 1) & mask
                if places[slot] == EMPTY:
                    places[slot], columns[filled], counts[filled] = filled, node, 0
                    filled += 1
                counts[places[slot]] += 1
                known += n > 1 or line[start] != blank
        ends[row + 1] = filled
        if known:
            familiarity[row] = known / max((known + unknown[row]) * usual_share, known)
    return counts[:filled], columns[:filled], ends, familiarity, unknown


@shiwake.kernel(writes=["counts"])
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
        # A long run of junk is not to drown what is known.
        squares = min(unknown[row], 4 * (offsets[row + 1] - offsets[row]) + 10) * unknown_idf**2
        for place in range(offsets[row], offsets[row + 1]):
            value: float = np.float64(counts[place])
            if sublinear and value > 1:
                value = 1 + math.log(value)
            if len(idf):
                value *= np.float64(idf[columns[place]])
            counts[place] = value
            squares += value * value
        for place in range(offsets[row], offsets[row + 1]):
            counts[place] *= np.float32(1 / math.sqrt(squares))
