"""Labelled rows, set aside on disk so that they can be learned in random order in fixed memory."""

import pickle
from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np

from shiwake._util.arrays import Array, offsets_of
from shiwake._util.parallel import split_runs
from shiwake._util.scratch import Scratch
from shiwake.data.rows import Rows

PIECE = 16_000
"""Rows are shuffled in pieces of about this cost, which keeps the list of their places short."""
CHUNK_COST = 1_000_000
HELD_OUT_CHUNKS = 4
HELD_OUT_ROWS = 5_000

START, BYTES, COST, FIRST_ROW = range(4)
"""The columns of a table of pieces."""

Chunk = tuple[Rows, list[Any]]


class Spool:
    """Its file has no name, so nothing but what this process has pickled is ever read from it."""

    def __init__(self) -> None:
        self.rows = self.cost = 0
        self._scratch = Scratch()
        self._tables: list[Array] = []

    def add(self, rows: Rows, labels: list[Any]) -> None:
        costs, table = _running_costs(rows), []
        for first, end in split_runs(costs, PIECE):
            piece = pickle.dumps((rows.take(range(first, end)), labels[first:end]))
            cost = costs[end] - costs[first]
            table.append((self._scratch.size, len(piece), cost, self.rows + first))
            self._scratch.append(piece)
        self._tables.append(np.array(table))
        self.rows, self.cost = self.rows + len(rows), self.cost + int(costs[-1])

    def choose_held_out(self, seed: int | None) -> Array:
        """The numbers of some rows to measure a model on: enough, and at most a fifth."""
        share = min(HELD_OUT_CHUNKS * CHUNK_COST / self.cost, 1 / 5)
        count = min(int(share * self.rows), HELD_OUT_ROWS)
        return np.random.default_rng(seed).choice(self.rows, count, replace=False)

    def take(self, numbers: Array) -> Chunk:
        """Those rows, in the order in which they came."""
        pieces = np.concatenate(self._tables)
        homes = np.searchsorted(pieces[:, FIRST_ROW], numbers, side="right") - 1
        return self._read(pieces[np.unique(homes)], set(numbers.tolist()), wanted=True)

    def chunks(self, seed: int | None, without: Array) -> Iterator[Chunk]:
        """All but those rows, in random order."""
        pieces = np.random.default_rng(seed).permutation(np.concatenate(self._tables))
        numbers = set(without.tolist())
        for first, end in split_runs(offsets_of(pieces[:, COST]), CHUNK_COST):
            rows, labels = self._read(pieces[first:end], numbers, wanted=False)
            if rows:
                yield rows, labels

    def _read(self, pieces: Array, numbers: set[int], *, wanted: bool) -> Chunk:
        parts, labels = list[Rows](), list[Any]()
        for start, size, _, first in pieces.tolist():
            rows, its_labels = pickle.loads(self._scratch.read(start, size))
            kept = [(first + row in numbers) == wanted for row in range(len(rows))]
            parts.append(rows.take(compress(range(len(rows)), kept)))
            labels += compress(its_labels, kept)
        return Rows.concatenate(parts) if parts else Rows(), labels


def in_chunks(rows: Rows, labels: list[Any]) -> Iterator[Chunk]:
    """Rows that are in memory, dealt in turn into parts whose features will fit there too."""
    parts = min(len(rows), -(-int(_running_costs(rows)[-1]) // CHUNK_COST))
    for part in range(parts):
        yield rows.take(range(part, len(rows), parts)), labels[part::parts]


def _running_costs(rows: Rows) -> Array:
    """Roughly the features of each: more where characters are tokens, and in short texts."""
    return offsets_of([len(text) * (1 if text.isascii() else 2) + 200 for text in rows])
