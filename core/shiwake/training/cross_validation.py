"""Fitting on every row, and scoring training rows by models that did not learn from them."""

from contextlib import suppress

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.progress import track
from shiwake.config.pipeline_config import PipelineConfig
from shiwake.data.batch import Batch
from shiwake.data.labels import Targets
from shiwake.errors import DataError
from shiwake.pipeline.classifier import as_columns
from shiwake.pipeline.pipeline import Pipeline
from shiwake.training.cache import StageCache
from shiwake.training.folds import NEVER, choose_folds, split_by_fold
from shiwake.training.supervised import fit_learners


def fit_and_cross_validate(
    pipeline: Pipeline,
    config: PipelineConfig,
    cache: StageCache,
    batch: Batch,
    targets: Targets,
    weights: Array | None,
) -> tuple[Array, Array]:
    folds = choose_folds(pipeline, config.settings, batch, targets, weights)
    if _scores_own_folds(pipeline, targets):
        own = fit_learners(pipeline, config, cache, batch, targets, weights, folds)
        classifier, rows = pipeline.classifier, np.flatnonzero(folds != NEVER)
        if len(rows):
            own = classifier.standardized(
                classifier.component, own, len(rows), len(targets.classes)
            )
        parts = [(rows, own)] if len(rows) else []
    else:
        splits, parts = list(split_by_fold(folds)), []
        for split in track([None, *splits], "Training", 1 + len(splits)):
            if split is None:
                fit_learners(pipeline, config, cache, batch, targets, weights, folds)
                continue
            with suppress(DataError):  # All the rows were enough to learn from, but these are not.
                parts.append(
                    (split[1], _score_fold(pipeline, config, batch, targets, weights, *split))
                )
    rows = np.concatenate([np.empty(0, np.int64), *(held_out for held_out, _ in parts)])
    scores = np.concatenate(
        [np.empty((0, len(targets.classes))), *(as_columns(s) for _, s in parts)]
    )
    return rows, scores


def _scores_own_folds(pipeline: Pipeline, targets: Targets) -> bool:
    """Whether the classifier's out-of-fold scores are honest: no earlier stage saw the labels."""
    return (
        bool(pipeline.classifier.component.capabilities.fit_folds)
        and not pipeline.classifier.needs_one_vs_rest(targets)
        and pipeline.features.selector is None
        and not any(each.capabilities.uses_labels for each in pipeline.features.vectorizers)
    )


def _score_fold(
    pipeline: Pipeline,
    config: PipelineConfig,
    batch: Batch,
    targets: Targets,
    weights: Array | None,
    kept: Array,
    held_out: Array,
) -> Array:
    fold = pipeline.with_learners(config.learners())
    data = batch.take(kept), targets.take(kept), None if weights is None else weights[kept]
    # A classifier that tunes itself does so on inner folds, as in nested cross-validation.
    tunes_itself = fold.classifier.component.capabilities.fit_folds
    inner = choose_folds(fold, config.settings, *data) if tunes_itself else None
    fit_learners(fold, config, StageCache(), *data, inner)
    return fold.score_batch(batch.take(held_out)).output
