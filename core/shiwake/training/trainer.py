"""The one function that trains."""

from dataclasses import replace
from itertools import chain

import numpy as np

from shiwake._util.wording import option
from shiwake.config.pipeline_config import PipelineConfig
from shiwake.config.settings import Settings
from shiwake.data.rows import Rows
from shiwake.data.schema import InputSchema
from shiwake.data.stream import Stream
from shiwake.data.training_set import TrainingSet
from shiwake.errors import SettingsError
from shiwake.evaluation.holdout import Holdout
from shiwake.pipeline.pipeline import Pipeline
from shiwake.training.cache import StageCache
from shiwake.training.labelled import fit_labelled
from shiwake.training.normalizers import fit_normalizers
from shiwake.training.streaming import fit_stream


def train(
    settings: Settings,
    schema: InputSchema,
    data: TrainingSet | Stream | Rows,
    *,
    holdout: Holdout | None = None,
    resume: Pipeline | None = None,
    cache: StageCache | None = None,
    unlabelled: Rows | None = None,
) -> Pipeline:
    """Fit a pipeline, then calibrate it and measure it on the rows that were held out.

    Args:
        schema: What the rows were read with.
        data: A `TrainingSet` is learned at once, and a `Stream` chunk by chunk. From `Rows`, which
            have no labels, only the vectorizers that need none are fitted.
        holdout: Which rows to hold out. By default, folds.
        resume: A fitted pipeline to go on learning a stream, in place of a new one.
        cache: Where fits on the same texts share their tokens and features.
        unlabelled: Rows to learn from beside a `TrainingSet`.
    """
    cache, holdout = cache or StageCache(), holdout or Holdout()
    if not (settings.validate or holdout.is_plain):
        raise SettingsError(
            "groups, times and validation choose rows to hold out, so they need validate."
        )
    if settings.teacher and unlabelled is None and not (resume or isinstance(data, Rows)):
        raise SettingsError(
            "A teacher labels unlabelled rows, and there are none. Leave out the teacher, or "
            f"give {option('unlabelled')}, which only train and fit take."
        )
    rows, n_classes = (data, 0) if isinstance(data, Rows) else (data.rows, data.n_classes)
    config = PipelineConfig(settings, rows, n_classes)
    is_named = isinstance(data, TrainingSet) and data.has_only_names
    schema = schema.fitted(unlabelled if is_named and unlabelled else rows)
    pipeline = resume or Pipeline.unfitted(config, schema)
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
    return fit_labelled(pipeline, config, cache, data, holdout, unlabelled)


def _fit_unsupervised(
    pipeline: Pipeline, config: PipelineConfig, cache: StageCache, rows: Rows
) -> Pipeline:
    features, batch = pipeline.features, cache.analyze(pipeline, config, rows)
    features.vectorizers = [v for v in features.vectorizers if not v.capabilities.uses_labels]
    features.fit(batch, np.zeros(len(rows), np.int64))
    pipeline.rows = len(rows)
    return pipeline
