"""The one function that trains."""

from dataclasses import replace
from itertools import chain

import numpy as np

from shiwake.config.pipeline_config import PipelineConfig
from shiwake.config.settings import Settings
from shiwake.data.labels import check_enough
from shiwake.data.rows import Rows
from shiwake.data.schema import InputSchema
from shiwake.data.stream import Stream
from shiwake.data.training_set import TrainingSet
from shiwake.errors import SettingsError
from shiwake.evaluation.holdout import Holdout
from shiwake.explaining.feature_names import name_features
from shiwake.pipeline.masking import warn_of_details
from shiwake.pipeline.pipeline import HeldOut, Pipeline
from shiwake.training.cache import StageCache
from shiwake.training.calibrating import calibrate
from shiwake.training.cross_validation import (
    CrossValidation,
    score_validation,
)
from shiwake.training.normalizers import fit_normalizers
from shiwake.training.shrinking import parse_size, shrink
from shiwake.training.streaming import fit_stream
from shiwake.training.supervised import check_compatible
from shiwake.training.vectorizers import choose_vectorizers


def train(
    settings: Settings,
    schema: InputSchema,
    data: TrainingSet | Stream | Rows,
    *,
    holdout: Holdout | None = None,
    resume: Pipeline | None = None,
    cache: StageCache | None = None,
) -> Pipeline:
    """Fit a pipeline, then calibrate it and measure it on the rows that were held out.

    Args:
        schema: What the rows were read with.
        data: A `TrainingSet` is learned at once, and a `Stream` chunk by chunk. From `Rows`, which
            have no labels, only the vectorizers that need none are fitted.
        holdout: Which rows to hold out. By default, folds.
        resume: A fitted pipeline to go on learning a stream, in place of a new one.
        cache: Where fits on the same texts share their tokens and features.
    """
    cache, holdout = cache or StageCache(), holdout or Holdout()
    if not (settings.validate or holdout.is_plain):
        raise SettingsError(
            "groups, times and validation choose rows to hold out, so they need validate."
        )
    rows, n_classes = (data, 0) if isinstance(data, Rows) else (data.rows, data.n_classes)
    config = PipelineConfig(settings, rows, n_classes)
    pipeline = resume or Pipeline.unfitted(config, schema.fitted(rows))
    if isinstance(data, Rows):
        fit_normalizers(pipeline, config, cache, data, holdout)
        return _fit_unsupervised(pipeline, config, cache, data)
    if isinstance(data, Stream):
        if not resume:  # Later chunks must be normalized as the first was, so it alone decides.
            first = next(chunks := iter(data.chunks))
            fit_normalizers(pipeline, config, cache, first, Holdout())
            data = replace(data, chunks=chain([first], chunks))
        fit_stream(pipeline, data, settings, holdout)
        return pipeline
    return _fit_supervised(pipeline, config, cache, data, holdout)


def _fit_supervised(
    pipeline: Pipeline,
    config: PipelineConfig,
    cache: StageCache,
    data: TrainingSet,
    holdout: Holdout,
) -> Pipeline:
    settings, targets = config.settings, data.targets
    check_enough(targets.classes, multilabel=targets.multilabel)
    weights = targets.sample_weights(settings.class_weight, data.weights)
    check_compatible(pipeline, weighted=weights is not None)
    limit = None if settings.max_size is None else parse_size(settings.max_size)
    validation = holdout.validation and TrainingSet.of(pipeline.schema, *holdout.validation)
    fit_normalizers(pipeline, config, cache, data, holdout)
    batch = cache.analyze(pipeline, config, data.rows)
    warn_of_details(pipeline.analyzer, batch.texts, settings.factory.registry)
    pipeline.form, pipeline.classes = targets.form, targets.classes
    pipeline.counts, pipeline.rows = targets.counts(), len(batch)
    pipeline.remember(batch, settings.factory.registry)
    if settings.validate:
        copies = CrossValidation(config, batch, targets, weights, holdout).copies
        pipeline.notes += holdout.describe(copies.count(), estimated=copies.sample is not None)
    if (config := choose_vectorizers(pipeline, config, batch, targets, weights)).cheaper:
        pipeline = pipeline.with_learners(config.learners())

    def fit(pipeline: Pipeline, config: PipelineConfig, cache: StageCache) -> Pipeline:
        validator = CrossValidation(config, batch, targets, weights, holdout)
        if validation:
            validator.fit_all(pipeline, cache)
            rows = np.empty(0, np.int64)
            held_out = score_validation(pipeline, validation, settings.n_jobs)
        else:
            splits = validator.splits(pipeline)
            rows, scores = validator.fit(pipeline, cache, splits)
            held_out = validator.evidence(splits, rows, scores)
        name_features(pipeline)
        pipeline.reset_calibration(targets)
        calibrate(pipeline, held_out, settings, (batch, targets, weights))
        if settings.validate == "all" and len(rows):
            pipeline.held_out = HeldOut(
                rows, pipeline.calibration.assess(scores, np.ones(len(rows)))
            )
        return pipeline

    def refit(larger: Pipeline, max_features: list[int | None]) -> Pipeline:
        smaller = replace(config, max_features=max_features)
        return fit(larger.with_learners(smaller.learners()), smaller, StageCache())

    fit(pipeline, config, cache)
    return pipeline if limit is None else shrink(pipeline, settings, limit, refit)


def _fit_unsupervised(
    pipeline: Pipeline, config: PipelineConfig, cache: StageCache, rows: Rows
) -> Pipeline:
    features, batch = pipeline.features, cache.analyze(pipeline, config, rows)
    features.vectorizers = [v for v in features.vectorizers if not v.capabilities.uses_labels]
    features.fit(batch, np.zeros(len(rows), np.int64))
    pipeline.rows = len(rows)
    return pipeline
