"""Dealing rows into folds."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.labels import Targets

FOLDS = 5
ENOUGH_HELD_OUT = 2_000
ENOUGH_FOR_A_PROMISE = 20_000
"""The margin for chance narrows with every row that is held out."""
LARGEST_FOLD = 10_000
NEVER = -1


def assign_folds(
    rows: Sequence[Hashable], targets: Targets, random_state: int | None, count: int = FOLDS
) -> Array:
    """The fold in which each row is held out, or `NEVER`.

    Each class is spread evenly, identical rows stay together, and no fold holds out the whole of
    a class.
    """
    first_rows: dict[Hashable, int] = {}
    leaders = np.fromiter(map(first_rows.setdefault, rows, range(len(rows))), np.int64)
    order = np.random.default_rng(random_state).permutation(list(first_rows.values()))
    strata = _rarest_labels(targets) if targets.multilabel else targets.truth
    order = order[np.argsort(strata[order], kind="stable")]
    folds = np.empty(len(rows), np.int64)
    folds[order] = np.arange(len(order)) % count
    counts = targets.counts()
    for fold in range(count):
        members = np.flatnonzero(folds[leaders] == fold)
        held_out = targets.take(members)
        whole = held_out.counts() == counts
        needed = held_out.truth[:, whole].any(1) if targets.multilabel else whole[held_out.truth]
        folds[leaders[members[needed]]] = NEVER
    return folds.take(leaders)


def assign_enough_folds(
    rows: Sequence[Hashable], targets: Targets, random_state: int | None, enough: int
) -> Array:
    """Only as many folds as it takes to hold out enough rows, and none needlessly large."""
    count = max(FOLDS, len(rows) // LARGEST_FOLD)
    folds = assign_folds(rows, targets, random_state, count)
    return np.where(folds * len(rows) < enough * count, folds, NEVER)


def split_by_fold(folds: Array) -> Iterator[tuple[Array, Array]]:
    """For each fold that has rows, the rows to learn from and those to hold out."""
    for fold in np.unique(folds[folds != NEVER]):
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def _rarest_labels(targets: Targets) -> Array:
    by_rarity = np.argsort(targets.counts(), kind="stable")
    rarest: Array = targets.truth[:, by_rarity].argmax(axis=1)
    return rarest
