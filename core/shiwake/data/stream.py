"""Labelled rows that are learned a chunk at a time, and the ones that are held out among them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.progress import track
from shiwake.data.copies.links import Copies
from shiwake.data.rows import Rows
from shiwake.data.spool import CHUNK_COST, Spool
from shiwake.data.training_set import TrainingSet

HELD_OUT_CHUNKS, HELD_OUT_ROWS, HELD_OUT_SHARE = 4, 5_000, 0.2


@dataclass(frozen=True)
class Stream:
    """Chunks to learn from, once.

    Attributes:
        rows: Those of the first chunk, which the preset adapts to.
        held_out: Rows to measure the model on, after `chunks` and before `last_chunks`.
        in_turn: In their place, sets of rows that are each scored and then learned.
        last_chunks: The held-out rows, and any others that would have given their labels away.
        n_copies: An estimate of how many rows are near copies of others.
        positions: Those of the held-out rows, among all the rows.
    """

    rows: Rows
    n_classes: int
    chunks: Iterable[TrainingSet]
    n_chunks: int = 1
    held_out: TrainingSet | None = None
    in_turn: Sequence[TrainingSet] = ()
    last_chunks: Iterable[TrainingSet] = ()
    n_copies: int = 0
    positions: Array | None = None

    @classmethod
    def of_one(cls, chunk: TrainingSet) -> Self:
        return cls(chunk.rows, chunk.n_classes, [chunk])

    @classmethod
    def shuffled(
        cls,
        spool: Spool,
        seed: int | None,
        *,
        share: float,
        last: Array | None = None,
        keep_copies: bool = False,
        in_turn: bool = False,
    ) -> Self:
        """The rows in random order.

        Args:
            share: The most of the rows to hold out.
            last: A mask of rows that must go last. The held-out rows are then drawn from those.
            keep_copies: Whether held-out rows may resemble the rows that are learned before them.
            in_turn: Whether to score them in parts, so that the model is nearer to its last state.
        """
        scored = min(HELD_OUT_CHUNKS * CHUNK_COST / spool.cost, share)
        pool = np.arange(spool.rows) if last is None else np.flatnonzero(last)
        count = min(int(scored * spool.rows), HELD_OUT_ROWS, len(pool))
        sample, n_copies = np.random.default_rng(seed).choice(pool, count, replace=False), 0
        last = np.zeros(spool.rows, bool) if last is None else last
        if count and not keep_copies:
            sample, its_copies, n_copies = _with_copies(spool, sample, share * spool.rows)
            last = last | its_copies
        chunks = spool.chunks(seed, ~last)
        first = next(chunks)
        stream = cls(first.rows, len(spool.classes), chain([first], chunks), spool.n_chunks)
        if in_turn:
            parts = [spool.take(x) for x in np.array_split(sample, HELD_OUT_CHUNKS) if len(x)]
            stream, last = (
                replace(stream, in_turn=parts),
                last & ~np.isin(np.arange(spool.rows), sample),
            )
        elif len(sample):
            stream = replace(stream, held_out=spool.take(sample), positions=np.sort(sample))
        return replace(stream, last_chunks=spool.chunks(seed, last), n_copies=n_copies)


def _with_copies(spool: Spool, sample: Array, budget: float) -> tuple[Array, Array, int]:
    """One sampled row for each family of copies, a mask of those families, and `n_copies`.

    The families have at most `budget` rows in all, so that most rows are still learned first.
    """
    in_order = np.sort(sample)
    rows, count = spool.take(in_order).rows, len(sample)
    families = np.full(spool.rows, -1, np.int32)  # By the index of a sampled row.
    others, n_windows = np.ones(spool.rows, bool), -(-spool.n_chunks // HELD_OUT_CHUNKS)
    others[sample] = False
    leaders = np.arange(count)
    for numbers, window in track(
        spool.windows(others, HELD_OUT_CHUNKS), "Finding copies", n_windows
    ):
        groups = Copies.of_rows(Rows.concatenate([rows, window]), None).groups()
        families[numbers] = np.where(groups[count:] < count, groups[count:], -1)
        leaders = np.minimum(leaders, groups[:count])
    while (leaders != leaders[leaders]).any():
        leaders = leaders[leaders]
    families[in_order] = np.arange(count)
    families = np.where(families < 0, count, leaders[families])
    sizes = np.bincount(families, minlength=count + 1)
    n_copies = round(spool.rows * float(np.mean(1 - 1 / sizes[leaders])))
    drawn = np.searchsorted(in_order, sample)  # In random order again.
    drawn = drawn[(leaders[drawn] == drawn) & (sizes[drawn] <= budget / 2)]
    kept = drawn[sizes[drawn].cumsum() <= budget]
    return in_order[kept], np.isin(families, kept), n_copies
