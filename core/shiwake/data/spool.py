"""Labelled rows, set aside on disk so that they can be learned in random order in fixed memory."""

import pickle
from collections.abc import Iterable, Iterator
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
HELD_OUT_CHUNKS = 4
HELD_OUT_ROWS = 5_000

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

    def choose_held_out(self, seed: int | None) -> Array:
        """The numbers of some rows to measure a model on: enough, and at most a fifth."""
        share = min(HELD_OUT_CHUNKS * CHUNK_COST / self.cost, 1 / 5)
        count = min(int(share * self.rows), HELD_OUT_ROWS)
        return np.random.default_rng(seed).choice(self.rows, count, replace=False)

    def take(self, numbers: Array) -> TrainingSet:
        """Those rows, in the order in which they came."""
        homes = np.searchsorted(self._pieces[:, FIRST_ROW], numbers, side="right") - 1
        pieces = self._pieces[np.unique(homes)]
        return TrainingSet.concatenate(self._read(pieces, set(numbers.tolist()), wanted=True))

    def chunks(self, seed: int | None, without: Array) -> Iterator[TrainingSet]:
        """All but those rows, in random order."""
        pieces, numbers = (
            np.random.default_rng(seed).permutation(self._pieces),
            set(without.tolist()),
        )
        for first, end in split_runs(offsets_of(pieces[:, COST]), CHUNK_COST):
            if parts := list(self._read(pieces[first:end], numbers, wanted=False)):
                yield TrainingSet.concatenate(parts)

    def _read(self, pieces: Array, numbers: set[int], *, wanted: bool) -> Iterator[LabelledRows]:
        for start, size, _, first in pieces.tolist():
            rows, labels = pickle.loads(self._scratch.read(start, size))
            if kept := [row for row in range(len(rows)) if (first + row in numbers) == wanted]:
                yield rows.take(kept), [labels[row] for row in kept]


def in_chunks(data: TrainingSet) -> Iterator[TrainingSet]:
    """Rows that are in memory, dealt in turn into chunks whose features will fit there too."""
    rows, labels = data.rows, data.targets.labels.tolist()
    count = min(len(rows), -(-int(_running_costs(rows)[-1]) // CHUNK_COST))
    for first in range(count):
        yield TrainingSet.concatenate(
            [(rows.take(range(first, len(rows), count)), labels[first::count])]
        )


def _running_costs(rows: Rows) -> Array:
    """Roughly the features of each: more where characters are tokens, and in short texts."""
    return offsets_of([len(text) * (1 if text.isascii() else 2) + 200 for text in rows])
