"""Scores for training rows, from models that did not learn from them."""

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.progress import track
from shiwake.config.pipeline_config import PipelineConfig
from shiwake.data.batch import Batch
from shiwake.data.labels import Targets
from shiwake.errors import DataError
from shiwake.pipeline.classifier import as_columns
from shiwake.pipeline.learner import Learner
from shiwake.training.folds import NEVER, split_by_fold


def can_change_labels(learner: Learner, targets: Targets) -> bool:
    """Whether validation sets thresholds or steers the classifier, beyond calibrating it."""
    return targets.multilabel or _validates_itself(learner, targets)


def fit_with_folds(
    learner: Learner,
    config: PipelineConfig,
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
            _fit(learner, config, batch, targets, weights)
            continue
        (kept, held_out), trial = split, config.learner()
        kept_weights = None if weights is None else weights[kept]
        try:
            _fit(trial, config, batch.take(kept), targets.take(kept), kept_weights)
        except DataError:  # All the rows were enough to learn from, but these are too few.
            continue
        rows.append(held_out)
        scores.append(as_columns(trial.score(batch.take(held_out), targets.classes).output))
    return np.concatenate(rows), np.concatenate(scores)


def _fit(
    learner: Learner, config: PipelineConfig, batch: Batch, targets: Targets, weights: Array | None
) -> None:
    learner.fit(batch, learner.learn_blocks(batch, targets), targets, weights, config.classifier)


def _validates_itself(learner: Learner, targets: Targets) -> bool:
    return (
        hasattr(learner.classifier.instance, "fit_folds")
        and learner.predictor.takes_as_they_are(targets)
        and learner.selector is None
        and not any(each.trait("uses_labels", True) for each in learner.vectorizers)
    )
