"""The one function that trains."""

from dataclasses import replace

import numpy as np

from shiwake.config.pipeline_config import PipelineConfig
from shiwake.config.settings import Settings
from shiwake.data.labels import check_enough
from shiwake.data.predictions import Assessment
from shiwake.data.rows import Rows
from shiwake.data.schema import InputSchema
from shiwake.data.training_set import TrainingSet
from shiwake.evaluation.metrics import measure
from shiwake.evaluation.thresholds import fit_threshold
from shiwake.explaining.feature_names import name_features
from shiwake.pipeline.calibration import FEWEST_ROWS
from shiwake.pipeline.pipeline import HeldOut, Pipeline
from shiwake.training.cache import StageCache
from shiwake.training.cross_validation import HeldOutScores, fit_and_cross_validate
from shiwake.training.shrinking import parse_size, shrink
from shiwake.training.streaming import Stream, fit_stream
from shiwake.training.supervised import check_compatible


def train(
    settings: Settings,
    schema: InputSchema,
    data: TrainingSet | Stream | Rows,
    *,
    resume: Pipeline | None = None,
    cache: StageCache | None = None,
) -> Pipeline:
    """Fit a pipeline, then calibrate it and measure it on the rows that were held out.

    Args:
        schema: What the rows were read with.
        data: A `TrainingSet` is learned at once, and a `Stream` chunk by chunk. From `Rows`, which
            have no labels, only the vectorizers that need none are fitted.
        resume: A fitted pipeline to go on learning a stream, in place of a new one.
        cache: Where fits on the same texts share their tokens and features.
    """
    cache = cache or StageCache()
    rows, n_classes = (data, 0) if isinstance(data, Rows) else (data.rows, data.n_classes)
    config = PipelineConfig(settings, rows, n_classes)
    pipeline = resume or Pipeline.unfitted(config, schema.fitted(rows))
    if isinstance(data, Rows):
        return _fit_unsupervised(pipeline, config, cache, data)
    if isinstance(data, Stream):
        held_out = fit_stream(pipeline, data, settings)
        if not resume:
            _calibrate(pipeline, held_out, settings)
        return pipeline
    return _fit_supervised(pipeline, config, cache, data)


def _fit_supervised(
    pipeline: Pipeline, config: PipelineConfig, cache: StageCache, data: TrainingSet
) -> Pipeline:
    settings, targets = config.settings, data.targets
    check_enough(targets.classes, multilabel=targets.multilabel)
    weights = targets.sample_weights(settings.class_weight, data.weights)
    check_compatible(pipeline, weighted=weights is not None)
    limit = None if settings.max_size is None else parse_size(settings.max_size)
    batch = cache.analyze(pipeline, config, data.rows)
    pipeline.form, pipeline.classes = targets.form, targets.classes
    pipeline.counts, pipeline.rows = targets.counts(), len(batch)
    pipeline.remember(batch)

    def fit(pipeline: Pipeline, config: PipelineConfig, cache: StageCache) -> Pipeline:
        held_out = fit_and_cross_validate(pipeline, config, cache, batch, targets, weights)
        name_features(pipeline)
        pipeline.reset_calibration(targets)
        assessment = _calibrate(pipeline, held_out, settings)
        if settings.validate == "all" and len(held_out.rows):
            pipeline.held_out = HeldOut(held_out.rows, assessment)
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


def _calibrate(pipeline: Pipeline, held_out: HeldOutScores, settings: Settings) -> Assessment:
    """Fit the calibration and any threshold to the held-out rows, and record their scores."""
    scores, truth = held_out.scores, held_out.targets.truth
    labels = held_out.targets.classes.tolist()
    pipeline.calibrated = len(truth) >= FEWEST_ROWS and bool((truth != truth[0]).any())
    if pipeline.calibrated:
        pipeline.calibration = pipeline.calibration.fit(scores, truth, held_out.weights)
    assessment = pipeline.calibration.assess(scores, np.ones(len(truth)))
    if len(truth):
        pipeline.validation = measure(truth, assessment, labels)
    if settings.precision:
        # Copies of a row are right or wrong together, so only the first is evidence.
        _, firsts = np.unique(held_out.fingerprints, return_index=True)
        pipeline.promise = fit_threshold(
            settings.precision, truth[firsts], assessment.take(firsts), labels
        )
    return assessment
