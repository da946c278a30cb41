"""Labelled rows, set aside on disk so that they can be learned in random order in fixed memory."""

import pickle
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np

from shiwake._util.arrays import Array, offsets_of
from shiwake._util.parallel import split_runs
from shiwake._util.scratch import Scratch
from shiwake.data.labels import Targets, sorted_classes
from shiwake.data.rows import Rows
from shiwake.data.training_set import LabelledRows, TrainingSet

PIECE = 16_000
"""Rows are shuffled in pieces of about this cost, which keeps the table of their offsets short."""
CHUNK_COST = 1_000_000

START, BYTES, COST, FIRST_ROW = range(4)
"""The columns of a table of pieces."""


class Spool:
    """Its file has no name, so nothing but what this process has pickled is ever read from it."""

    def __init__(self, batches: Iterable[LabelledRows]) -> None:
        """Takes every batch, so that a fault in one shows before anything is learned."""
        self.rows = self.cost = 0
        self._scratch = Scratch()
        tables, classes = [], set[Any]()
        for rows, labels in batches:
            costs, table = _running_costs(rows), []
            for first, end in split_runs(costs, PIECE):
                piece = pickle.dumps((rows.take(range(first, end)), labels[first:end]))
                cost = costs[end] - costs[first]
                table.append((self._scratch.size, len(piece), cost, self.rows + first))
                self._scratch.append(piece)
            tables.append(np.array(table))
            targets = Targets.of(labels, len(rows))
            classes.update(targets.classes.tolist())
            self.multilabel = targets.multilabel
            self.rows, self.cost = self.rows + len(rows), self.cost + int(costs[-1])
        self._pieces, self.classes = np.concatenate(tables), sorted_classes(list(classes))
        self.n_chunks = -(-self.cost // CHUNK_COST)

    def take(self, numbers: Array) -> TrainingSet:
        """Those rows, in the order in which they came."""
        wanted = np.zeros(self.rows, bool)
        wanted[numbers] = True
        return TrainingSet.concatenate(
            part for _, part in self._read(self._pieces_with(wanted), wanted)
        )

    def chunks(self, seed: int | None, wanted: Array) -> Iterator[TrainingSet]:
        """The rows that a mask marks, in random order."""
        pieces = np.random.default_rng(seed).permutation(self._pieces_with(wanted))
        for first, end in (
            split_runs(offsets_of(pieces[:, COST]), CHUNK_COST) if len(pieces) else ()
        ):
            yield TrainingSet.concatenate(part for _, part in self._read(pieces[first:end], wanted))

    def windows(self, wanted: Array, n_chunks: int) -> Iterator[tuple[list[int], Rows]]:
        """The numbers and the rows that a mask marks, in order, about so many chunks at a time."""
        pieces = self._pieces_with(wanted)
        for first, end in split_runs(offsets_of(pieces[:, COST]), n_chunks * CHUNK_COST):
            numbers, parts = zip(*self._read(pieces[first:end], wanted), strict=True)
            yield list(chain(*numbers)), Rows.concatenate([rows for rows, _ in parts])

    def _pieces_with(self, wanted: Array) -> Array:
        """The pieces that have any of those rows, each with the cost of just those."""
        starts, pieces = self._pieces[:, FIRST_ROW], self._pieces.copy()
        counts = np.add.reduceat(wanted, starts, dtype=np.int64)
        pieces[:, COST] = -(-pieces[:, COST] * counts // np.diff(starts, append=self.rows))
        return np.asarray(pieces[counts > 0])

    def _read(self, pieces: Array, wanted: Array) -> Iterator[tuple[list[int], LabelledRows]]:
        for start, size, _, first in pieces.tolist():
            rows, labels = pickle.loads(self._scratch.read(start, size))
            kept = np.flatnonzero(wanted[first : first + len(rows)]).tolist()
            yield [first + row for row in kept], (rows.take(kept), [labels[row] for row in kept])


def _running_costs(rows: Rows) -> Array:
    """Roughly the features of each: more where characters are tokens, and in short texts."""
    return offsets_of([len(text) * (1 if text.isascii() else 2) + 200 for text in rows])
