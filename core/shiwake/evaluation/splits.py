"""The rows to learn from and to hold out, and which of those count as evidence."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.copies.links import Copies
from shiwake.data.labels import Targets
from shiwake.evaluation.folds import NEVER

TrainTest = tuple[Array, Array]
"""The positions of the rows to learn from, and of those to hold out."""


class Splits(NamedTuple):
    """How some rows are held out.

    Attributes:
        evidence: Whether each row's score counts. That of a copy does not.
        clusters: Equal for rows that may be right or wrong together.
    """

    splits: list[TrainTest]
    evidence: Array
    clusters: Array

    @classmethod
    def none(cls, n_rows: int) -> Splits:
        return cls([], np.zeros(n_rows, bool), np.arange(n_rows))

    def folds(self) -> Array | None:
        """Each row's split or `NEVER`; or None unless every split learns from all other rows."""
        folds = np.full(len(self.evidence), NEVER)
        for fold, (kept, held_out) in enumerate(self.splits):
            if len(kept) + len(held_out) != len(folds) or (folds[held_out] != NEVER).any():
                return None
            folds[held_out] = fold
        return folds

    def unseen(self, targets: Targets) -> Array:
        """A mask, shaped as the truth, of the held-out labels that their split does not learn."""
        unseen = np.zeros(targets.truth.shape, bool)
        for kept, held_out in self.splits:
            is_absent, truth = targets.take(kept).counts() == 0, targets.truth[held_out]
            unseen[held_out] = truth & is_absent if targets.multilabel else is_absent[truth]
        return unseen


def one_of_each(families: Array, eligible: Array, seed: int | None) -> Array:
    """A mask of one eligible row of each family. The first would favour a sorted file's top."""
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(eligible))
    chosen = np.zeros(len(families), bool)
    chosen[rows[np.unique(families[rows], return_index=True)[1]]] = True
    return chosen


def purged_splits(
    splits: Iterable[TrainTest], usable: Array, copies: Copies, clusters: Array, seed: int | None
) -> Splits:
    """The splits, without the training rows that are copies of the rows that they score."""
    families, free, once = copies.families(), usable.copy(), []
    for kept, held_out in splits:
        once.append((kept, held_out[free[held_out]]))
        free[held_out] = False
    evidence, purged = one_of_each(families, usable & ~free, seed), []
    for kept, held_out in once:
        scored = evidence & np.isin(np.arange(len(families)), held_out)
        leaks = np.isin(families, families[scored]) | copies.linked_to(scored)
        if scored.any():
            purged.append((kept[~leaks[kept]], held_out))
    return Splits(purged, evidence, clusters)
