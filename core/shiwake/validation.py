"""Scores for training rows, from models that did not learn from them."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from shiwake.arrays import Array
from shiwake.batch import Batch
from shiwake.blueprint import Blueprint
from shiwake.errors import DataError
from shiwake.labels import Targets
from shiwake.learner import Learner
from shiwake.predictor import as_columns
from shiwake.reporting import track

FOLDS = 5
ENOUGH_HELD_OUT = 2_000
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


def just_enough(folds: Array) -> Array:
    """Only as many of the folds as it takes to hold out enough rows."""
    return np.where(folds * len(folds) < ENOUGH_HELD_OUT * FOLDS, folds, NEVER)


def split_by_fold(folds: Array) -> Iterator[tuple[Array, Array]]:
    """For each fold that has rows, the rows to learn from and those to hold out."""
    for fold in np.unique(folds[folds != NEVER]):
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def can_change_labels(learner: Learner, targets: Targets) -> bool:
    """Whether validation sets thresholds or steers the classifier, beyond calibrating it."""
    return targets.multilabel or _validates_itself(learner, targets)


def fit_with_folds(
    learner: Learner,
    blueprint: Blueprint,
    batch: Batch,
    targets: Targets,
    weights: Array | None,
    folds: Array,
) -> tuple[Array, Array]:
    """Fit the learner on every row. Gives the rows that were held out, and their scores."""
    used = np.unique(folds[folds != NEVER])
    if _validates_itself(learner, targets):
        inputs = learner.inputs(batch, learner.learn_blocks(batch, targets))
        folds = np.where(folds == NEVER, NEVER, np.searchsorted(used, folds))
        scores = learner.predictor.teach(
            "fit_folds", inputs, targets.labels, folds, weights=weights
        )
        return np.flatnonzero(folds != NEVER), as_columns(scores)
    rows, scores = [np.empty(0, np.int64)], [np.empty((0, len(targets.classes)))]
    for split in track([None, *split_by_fold(folds)], "Training", 1 + len(used)):
        if split is None:
            _fit(learner, blueprint, batch, targets, weights)
            continue
        (kept, held_out), trial = split, blueprint.learner()
        kept_weights = None if weights is None else weights[kept]
        try:
            _fit(trial, blueprint, batch.take(kept), targets.take(kept), kept_weights)
        except DataError:  # All the rows were enough to learn from, but these are too few.
            continue
        rows.append(held_out)
        scores.append(as_columns(trial.score(batch.take(held_out), targets.classes).output))
    return np.concatenate(rows), np.concatenate(scores)


def _fit(
    learner: Learner, blueprint: Blueprint, batch: Batch, targets: Targets, weights: Array | None
) -> None:
    learner.fit(batch, learner.learn_blocks(batch, targets), targets, weights, blueprint.classifier)


def _validates_itself(learner: Learner, targets: Targets) -> bool:
    return (
        hasattr(learner.classifier.instance, "fit_folds")
        and learner.predictor.takes_as_they_are(targets)
        and learner.selector is None
        and not any(each.trait("uses_labels", True) for each in learner.vectorizers)
    )


def _rarest_labels(targets: Targets) -> Array:
    by_rarity = np.argsort(targets.counts(), kind="stable")
    rarest: Array = targets.truth[:, by_rarity].argmax(axis=1)
    return rarest
