"""Stratified group k-fold: which rows are held out."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from shiwake._util.arrays import Array
from shiwake.config.settings import Settings
from shiwake.data.batch import Batch
from shiwake.data.labels import Targets
from shiwake.pipeline.pipeline import Pipeline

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


def choose_folds(
    pipeline: Pipeline, settings: Settings, batch: Batch, targets: Targets, weights: Array | None
) -> Array:
    """Each row's fold, from 0, or `NEVER`. By default only enough rows are held out."""
    if not settings.validate:
        return np.full(len(batch), NEVER)
    count, enough = FOLDS, len(batch)
    if settings.validate != "all":
        count = max(FOLDS, len(batch) // LARGEST_FOLD)
        enough = ENOUGH_FOR_A_PROMISE if settings.promises else ENOUGH_HELD_OUT
        enough = 1 if pipeline.classifier.component.capabilities.costly else enough
    folds = assign_folds(batch.fingerprints.tolist(), targets, settings.random_state, count)
    folds[folds * len(batch) >= enough * count] = NEVER
    if weights is not None:
        folds[weights == 0] = NEVER
    return np.where(folds == NEVER, NEVER, np.searchsorted(np.unique(folds[folds != NEVER]), folds))


def split_by_fold(folds: Array) -> Iterator[tuple[Array, Array]]:
    """For each fold that has rows, the rows to learn from and those to hold out."""
    for fold in np.unique(folds[folds != NEVER]):
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def _rarest_labels(targets: Targets) -> Array:
    by_rarity = np.argsort(targets.counts(), kind="stable")
    rarest: Array = targets.truth[:, by_rarity].argmax(axis=1)
    return rarest
