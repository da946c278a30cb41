"""Stratified group k-fold."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.labels import Targets

FOLDS = 5
NEVER = -1
LARGE_GROUP = 0.1
"""A group that fills this much of a fold is placed by its size, and not by its label."""
LONG_TAIL = 10
"""Fewer labels that only one fold has are more often slips than a sign of labels to come."""


def assign_folds(
    groups: Sequence[Hashable],
    targets: Targets,
    random_state: int | None,
    count: int = FOLDS,
) -> Array:
    """The fold of each row. Each class is spread evenly, and a group's rows stay together."""
    first_rows: dict[Hashable, int] = {}
    leaders = np.fromiter(
        map(first_rows.setdefault, groups, range(len(groups)), strict=True), np.int64
    )
    order = np.random.default_rng(random_state).permutation(list(first_rows.values()))
    strata = _rarest_labels(targets) if targets.multilabel else targets.truth
    order, sizes = order[np.argsort(strata[order], kind="stable")], np.bincount(leaders)
    is_large = sizes[order] > max(1, LARGE_GROUP * len(groups) / count)
    small, large, folds = order[~is_large], order[is_large], np.empty(len(groups), np.int64)
    folds[small] = np.arange(len(small)) % count
    filled = np.bincount(folds[small], sizes[small], count)
    for leader in large[np.argsort(-sizes[large], kind="stable")]:
        folds[leader] = filled.argmin()
        filled[folds[leader]] += sizes[leader]
    return folds.take(leaders)


def keeping_every_class(folds: Array, targets: Targets, groups: Array | None = None) -> Array:
    """The same, with `NEVER` for the rows of a class that one fold has whole, and their groups."""
    folds, counts = folds.copy(), targets.counts()
    for _, members in split_by_fold(folds.copy()):
        held_out = targets.take(members)
        whole = held_out.counts() == counts
        needed = held_out.truth[:, whole].any(1) if targets.multilabel else whole[held_out.truth]
        rows = members[needed]
        folds[rows if groups is None else np.isin(groups, groups[rows])] = NEVER
    return folds


def has_long_tail(folds: Array, targets: Targets) -> bool:
    """Whether many labels are in one fold only, beside others that every fold's model can learn.

    Later rows will then bring new labels too, about as often (Good and Turing). Scores that left
    out the rows of those labels would be far too high.
    """
    counts = targets.counts()
    n_whole = sum(
        np.count_nonzero((targets.take(members).counts() == counts) & (counts > 0))
        for _, members in split_by_fold(folds)
    )
    return bool(LONG_TAIL <= n_whole < np.count_nonzero(counts))


def split_by_fold(folds: Array) -> Iterator[tuple[Array, Array]]:
    """For each fold that has rows, the rows to learn from and those to hold out."""
    for fold in np.unique(folds[folds != NEVER]):
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def _rarest_labels(targets: Targets) -> Array:
    by_rarity = np.argsort(targets.counts(), kind="stable")
    rarest: Array = targets.truth[:, by_rarity].argmax(axis=1)
    return rarest
