"""Labelled rows that are learned a chunk at a time."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np

from shiwake.data.rows import Rows
from shiwake.data.spool import Spool, in_chunks
from shiwake.data.training_set import TrainingSet


@dataclass(frozen=True)
class Stream:
    """Chunks to learn from, once.

    Attributes:
        rows: Those of the first chunk, which the preset adapts to.
        held_out: Rows to measure the model on, after `chunks` and before `last_chunks`.
        last_chunks: Those rows, and their copies.
    """

    rows: Rows
    n_classes: int
    chunks: Iterable[TrainingSet]
    n_chunks: int = 1
    held_out: TrainingSet | None = None
    last_chunks: Iterable[TrainingSet] = ()

    @classmethod
    def of_one(cls, chunk: TrainingSet) -> Self:
        return cls(chunk.rows, chunk.n_classes, [chunk])

    @classmethod
    def shuffled(cls, spool: Spool, seed: int | None, *, hold_out: bool) -> Self:
        numbers = spool.choose_held_out(seed) if hold_out else np.empty(0, np.int64)
        chunks = spool.chunks(seed, without=numbers)
        first, held_out = next(chunks), spool.take(numbers) if len(numbers) else None
        return cls(
            first.rows,
            len(spool.classes),
            chain([first], chunks),
            spool.n_chunks,
            held_out,
            in_chunks(held_out) if held_out else (),
        )
