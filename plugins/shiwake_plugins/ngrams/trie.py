"""The n-gram vocabulary, stored as a trie in arrays."""

from typing import Any

import numpy as np

from shiwake.plugin import Array, Int32Matrix, Int32s, Int64s, checked_array
from shiwake_plugins.ngrams import kernels
from shiwake_plugins.ngrams.kernels import DOCUMENT_COUNT, EMPTY, PARENT, ROOT, SYMBOL

NgramSpec = tuple[int, int, bool]
"""The shortest and the longest n-gram length, and whether a text's start and end are symbols."""

MAX_PROBES = 2_000
INSERT_BATCH_SIZE = 30_000


class Trie:
    """N-grams of symbols, each with its document count.

    The first `width` nodes are the features, in column order. The rest are only their prefixes.
    """

    def __init__(self) -> None:
        self.size = self.width = self.rows = 0
        self._rebuild(np.zeros((0, 4), np.int32), capacity=0)

    @property
    def document_counts(self) -> Array:
        return self.nodes[: self.size, DOCUMENT_COUNT]

    @property
    def symbols(self) -> Array:
        return self.nodes[: self.size, SYMBOL]

    def add(self, symbols: Int32s, offsets: Int64s, spec: NgramSpec) -> None:
        """Add the n-grams of some rows."""
        positions, nodes_before = offsets[-1], self.size
        while len(offsets) > 1:
            if not self.nodes.flags.writeable:  # As in a worker process.
                self._rebuild(self.nodes[: self.size], self.size)
            done, self.size = kernels.add_ngrams(
                symbols, offsets, *spec, self.slots, self.nodes, self.size, self.rows + 1
            )
            self.rows, offsets = self.rows + done, offsets[done:]
            if len(offsets) > 1:
                # Rehashing is slow, so extrapolate the final size from the rows so far.
                expected = (self.size - nodes_before) * (positions / max(offsets[0], 1)) ** 0.8
                capacity = max(
                    min(expected, 16 * self.size), 1.5 * self.size, min(positions, 2**16)
                )
                next_row = (offsets[1] - offsets[0] + 2) * spec[1]
                self._rebuild(self.nodes[: self.size], int(capacity + next_row))

    def prune(self, features: Array) -> None:
        """Make the masked nodes the features, and drop every node that is not a prefix of one."""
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
        self._rebuild(nodes, len(nodes))

    def symbols_of(self, node: int, longest: int) -> list[int]:
        """The symbols of one n-gram."""
        symbols: list[int] = []
        while node != ROOT and len(symbols) < longest:
            node, symbol = self.nodes[node, [PARENT, SYMBOL]].tolist()
            symbols.insert(0, symbol)
        return symbols

    def get_state(self) -> dict[str, Any]:
        parents, symbols, document_counts, _ = self.nodes[: self.size].T.copy()
        columns = {"parents": parents, "symbols": symbols, "documents": document_counts}
        return {"width": self.width, "rows": self.rows, **columns}

    def set_state(self, state: dict[str, Any]) -> None:
        size, self.width, self.rows = len(state["parents"]), int(state["width"]), int(state["rows"])
        nodes = np.zeros((size, 4), np.int32)
        nodes[:, PARENT] = checked_array(state["parents"] + 1, np.int32, (size,), size + 1) - 1
        nodes[:, SYMBOL] = checked_array(state["symbols"], np.int32, (size,))
        nodes[:, DOCUMENT_COUNT] = checked_array(
            state["documents"], np.int32, (size,), self.rows + 1
        )
        if not (0 <= self.width <= size and 0 <= self.rows < 2**31):
            raise ValueError("the vocabulary's size is out of range")
        self._rebuild(nodes, size)

    def _rebuild(self, nodes: Int32Matrix, capacity: int) -> None:
        """Copy the nodes into an array of the given capacity, and rebuild the hash table."""
        self.size = len(nodes)
        self.slots = np.empty(0, np.int32)  # Freed first, as memory use peaks here.
        self.nodes = np.zeros((capacity, 4), np.int32)
        self.nodes[: self.size] = nodes
        del nodes
        self.slots = np.full(1 << (capacity * 3 // 2).bit_length(), EMPTY, np.int32)
        # The earliest nodes are the commonest, so they get the first choice of slot.
        for first in range(0, self.size, INSERT_BATCH_SIZE):
            self._insert(first, min(first + INSERT_BATCH_SIZE, self.size))

    def _insert(self, first: int, end: int) -> None:
        """Insert a range of nodes by linear probing. It uses NumPy, so loading needs no Numba."""
        slots, batch = self.slots, self.nodes[first:end]
        pending = np.arange(first, end, dtype=np.int32)
        target_slots: Any = kernels.hash_node(batch[:, PARENT], batch[:, SYMBOL])  # type: ignore[arg-type]
        for _ in range(MAX_PROBES):
            target_slots &= len(slots) - 1
            occupants = slots.take(target_slots)
            slots.put(target_slots, np.where(occupants == EMPTY, pending, occupants))
            collided = np.flatnonzero(slots.take(target_slots) != pending)
            if not collided.size:
                return
            pending, target_slots = pending.take(collided), target_slots.take(collided) + 1
        raise ValueError("the vocabulary repeats itself")
