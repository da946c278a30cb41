"""Labelled rows, set aside on disk so that they can be learned in random order in fixed memory."""

import pickle
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np

from shiwake.arrays import Array, offsets_of
from shiwake.files import file_errors
from shiwake.parallel import split_runs
from shiwake.rows import Rows

PIECE = 8_000
"""Rows are shuffled in pieces of about this size, which keeps the list of their places short."""
LESSON = 1_000_000
ROW_SIZE = 50
"""What a row counts for besides its characters, which bounds the rows in a lesson."""
HELD_OUT_SIZE, HELD_OUT_ROWS = 4_000_000, 5_000

START, SIZE, ROWS = range(3)
"""The columns of a table of pieces."""


@dataclass
class Spool:
    """The file has no name, so only this process reads it, and nothing is left of it afterwards.

    Attributes:
        pieces: A table of them for each batch.
        labels: The distinct ones.
    """

    file: IO[bytes]
    pieces: list[Array] = field(default_factory=list)
    labels: set[Any] = field(default_factory=set)

    def add(self, rows: Rows, labels: list[Any]) -> None:
        offsets, pieces = offsets_of([len(text) + ROW_SIZE for text in rows]), []
        with file_errors("write", "a temporary copy of the rows"):
            for first, end in split_runs(offsets, PIECE):
                pieces.append((self.file.tell(), offsets[end] - offsets[first], end - first))
                pickle.dump((rows.take(range(first, end)), labels[first:end]), self.file)
            self.file.flush()
        self.pieces.append(np.array(pieces))

    def in_order(self) -> Array:
        return np.concatenate(self.pieces)

    def shuffled(self, seed: int | None) -> Array:
        return np.random.default_rng(seed).permutation(self.in_order())

    def read(self, pieces: Array) -> tuple[Rows, list[Any]]:
        parts, labels = [], []
        for start in pieces[:, START].tolist():
            self.file.seek(start)
            rows, its_labels = pickle.load(self.file)
            parts.append(rows)
            labels += its_labels
        return Rows.concatenate(parts) if parts else Rows(), labels


def in_lessons(pieces: Array) -> list[Array]:
    ranges = split_runs(offsets_of(pieces[:, SIZE]), LESSON)
    return [pieces[first:end] for first, end in ranges if first < end]


def count_held_out(pieces: Array) -> int:
    """How many of the first pieces to measure a model on: enough, and at most a fifth."""
    sizes, rows = pieces[:, SIZE].cumsum(), pieces[:, ROWS].cumsum()
    return int(((sizes <= min(HELD_OUT_SIZE, sizes[-1] / 5)) & (rows <= HELD_OUT_ROWS)).sum())
