"""The n-grams that a vectorizer knows."""

from typing import Any

import numpy as np

from shiwake.plugin import Array, Int32Matrix, Int32s, Int64s, checked_array
from shiwake_plugins.ngrams import kernels
from shiwake_plugins.ngrams.kernels import DOCUMENTS, EMPTY, PARENT, ROOT, SYMBOL

Shape = tuple[int, int, bool]
"""The shortest n-gram, the longest, and whether the edges of a text are symbols."""

LONGEST_PROBE = 2_000
INDEXED_AT_ONCE = 30_000


class Trie:
    """N-grams of symbols, each with the number of documents that it was seen in.

    The first `width` nodes are the features, in column order. The rest only lead to features.
    """

    def __init__(self) -> None:
        self.size = self.width = self.rows = 0
        self._settle(np.zeros((0, 4), np.int32), room=0)

    @property
    def documents(self) -> Array:
        return self.nodes[: self.size, DOCUMENTS]

    @property
    def symbols(self) -> Array:
        return self.nodes[: self.size, SYMBOL]

    def learn(self, symbols: Int32s, offsets: Int64s, shape: Shape) -> None:
        """Add the n-grams of some rows."""
        positions, nodes_before = offsets[-1], self.size
        while len(offsets) > 1:
            if not self.nodes.flags.writeable:  # As in a worker process.
                self._settle(self.nodes[: self.size], self.size)
            done, self.size = kernels.learn(
                symbols, offsets, *shape, self.slots, self.nodes, self.size, self.rows + 1
            )
            self.rows, offsets = self.rows + done, offsets[done:]
            if len(offsets) > 1:
                # Rehashing is dear, so grow towards what the rows so far suggest for them all.
                expected = (self.size - nodes_before) * (positions / max(offsets[0], 1)) ** 0.8
                room = max(min(expected, 16 * self.size), 1.5 * self.size, min(positions, 2**16))
                next_row = (offsets[1] - offsets[0] + 2) * shape[1]
                self._settle(self.nodes[: self.size], int(room + next_row))

    def keep(self, features: Array) -> None:
        """Make features of the nodes that a mask picks, and drop those that lead to none."""
        self.width = int(features.sum())
        if self.width == self.size:
            return
        needed, parents = features.copy(), self.nodes[: self.size, PARENT]
        reached: Array = np.flatnonzero(features)
        while reached.size:
            reached = parents[reached]
            reached = reached[(reached != ROOT) & ~needed[reached]]
            needed[reached] = True
        order = np.concatenate([np.flatnonzero(features), np.flatnonzero(needed & ~features)])
        renumbered = np.full(self.size + 1, ROOT, np.int32)
        renumbered[order] = np.arange(len(order))
        nodes = self.nodes.take(order, axis=0)
        nodes[:, PARENT] = renumbered[nodes[:, PARENT]]
        self._settle(nodes, len(nodes))

    def spell(self, node: int, longest: int) -> list[int]:
        """The symbols of one n-gram."""
        symbols: list[int] = []
        while node != ROOT and len(symbols) < longest:
            node, symbol = self.nodes[node, [PARENT, SYMBOL]].tolist()
            symbols.insert(0, symbol)
        return symbols

    def get_state(self) -> dict[str, Any]:
        parents, symbols, documents, _ = self.nodes[: self.size].T.copy()
        columns = {"parents": parents, "symbols": symbols, "documents": documents}
        return {"width": self.width, "rows": self.rows, **columns}

    def set_state(self, state: dict[str, Any]) -> None:
        size, self.width, self.rows = len(state["parents"]), int(state["width"]), int(state["rows"])
        nodes = np.zeros((size, 4), np.int32)
        nodes[:, PARENT] = checked_array(state["parents"] + 1, np.int32, (size,), size + 1) - 1
        nodes[:, SYMBOL] = checked_array(state["symbols"], np.int32, (size,))
        nodes[:, DOCUMENTS] = checked_array(state["documents"], np.int32, (size,), self.rows + 1)
        if not (0 <= self.width <= size and 0 <= self.rows < 2**31):
            raise ValueError("the vocabulary's size is out of range")
        self._settle(nodes, size)

    def _settle(self, nodes: Int32Matrix, room: int) -> None:
        """Take these nodes, with room for that many in all, and index them."""
        self.size = len(nodes)
        self.slots = np.empty(0, np.int32)  # Training needs the most memory just here.
        self.nodes = np.zeros((room, 4), np.int32)
        self.nodes[: self.size] = nodes
        del nodes
        self.slots = np.full(1 << (room * 3 // 2).bit_length(), EMPTY, np.int32)
        # The earliest nodes are the commonest, so they get the first choice of slot.
        for first in range(0, self.size, INDEXED_AT_ONCE):
            self._index(first, min(first + INDEXED_AT_ONCE, self.size))

    def _index(self, first: int, end: int) -> None:
        """Enter nodes in the table by linear probing, together, so that loading needs no Numba."""
        slots, some = self.slots, self.nodes[first:end]
        waiting = np.arange(first, end, dtype=np.int32)
        wanted: Any = kernels.scatter(some[:, PARENT], some[:, SYMBOL])  # type: ignore[arg-type]
        for _ in range(LONGEST_PROBE):
            wanted &= len(slots) - 1
            holders = slots.take(wanted)
            slots.put(wanted, np.where(holders == EMPTY, waiting, holders))
            lost = np.flatnonzero(slots.take(wanted) != waiting)
            if not lost.size:
                return
            waiting, wanted = waiting.take(lost), wanted.take(lost) + 1
        raise ValueError("the vocabulary repeats itself")
