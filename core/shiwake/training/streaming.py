"""Learning a chunk of rows at a time, from more rows than memory holds or on top of a model."""

from collections.abc import Iterable

import numpy as np

from shiwake._util.progress import track, watch_progress
from shiwake._util.wording import option
from shiwake.config.settings import Settings
from shiwake.data.labels import LabelIndex, Targets, sorted_classes
from shiwake.data.stream import Stream
from shiwake.data.training_set import TrainingSet
from shiwake.errors import DataError, SettingsError
from shiwake.evaluation.calibration import SingleLabelCalibration
from shiwake.pipeline.classifier import as_columns
from shiwake.pipeline.pipeline import Pipeline
from shiwake.training.calibrating import HeldOutScores, calibrate
from shiwake.training.supervised import check_compatible, partial_fit_learners


def check_incremental(
    settings: Settings, pipeline: Pipeline | None, *, allow_precision: bool = False
) -> None:
    """Refuse settings or components that need all the rows at once."""
    if pipeline and (obstacle := pipeline.learners.obstacle_to_partial_fit):
        raise SettingsError(
            f"This model cannot learn a few rows at a time, because of its {obstacle}. "
            "Train it anew on all the rows, as in `shiwake train OLD NEW -o MODEL`. "
            'Models of preset="incremental" or "streaming" can go on learning.'
        )
    for name in ("class_weight", "max_size", *(() if allow_precision else ("precision", "recall"))):
        if getattr(settings, name) is not None:
            raise SettingsError(
                f"A model with {option(name)} needs all the rows at once. Train one anew "
                "on them all, with a preset such as default; or train one without it."
            )


def fit_stream(pipeline: Pipeline, stream: Stream, settings: Settings) -> None:
    check_incremental(settings, pipeline, allow_precision=True)
    is_new, none = not pipeline.rows, np.empty(0, np.int64)
    _partial_fit_all(pipeline, stream.chunks, stream.n_chunks, settings.n_jobs)
    targets = Targets(pipeline.classes, none, "single")
    held_out = HeldOutScores(np.empty((0, len(pipeline.classes))), targets, None, none)
    if stream.held_out:
        held_out = _score_unseen(pipeline, stream.held_out)
        _partial_fit_all(pipeline, stream.last_chunks, 1, settings.n_jobs)
    if is_new:
        calibrate(pipeline, held_out, settings)


def _partial_fit_all(
    pipeline: Pipeline, chunks: Iterable[TrainingSet], n_chunks: int, n_jobs: int | None
) -> None:
    for chunk in track(chunks, "Training", n_chunks):
        with watch_progress(None):
            _partial_fit(pipeline, chunk, n_jobs)


def _partial_fit(pipeline: Pipeline, chunk: TrainingSet, n_jobs: int | None) -> None:
    targets, old_classes = chunk.targets, pipeline.classes
    if targets.multilabel or pipeline.form != "single":
        raise DataError(
            "Learning a few rows at a time takes one label a row. For lists of labels, "
            "train on all the rows at once, with another preset if they are many."
        )
    check_compatible(pipeline, weighted=chunk.weights is not None)
    classes = sorted_classes([*old_classes.tolist(), *targets.classes.tolist()])
    batch = pipeline.analyzer.analyze(chunk.rows, n_jobs)
    partial_fit_learners(pipeline, batch, targets.labels, chunk.weights)
    pipeline.remember(batch)
    counts = np.zeros(len(classes), np.int64)
    counts[np.searchsorted(classes, targets.classes)] = targets.counts()
    if pipeline.rows:
        counts[np.searchsorted(classes, old_classes)] += pipeline.counts
        pipeline.analyzer = pipeline.analyzer.noting_use(batch.texts)
    else:
        providers = pipeline.learners.providers
        pipeline.analyzer = pipeline.analyzer.fitted(batch.texts, providers, incremental=True)
    pipeline.classes, pipeline.counts, pipeline.rows = classes, counts, pipeline.rows + len(batch)
    # What validation showed was true of the model before it learned these rows.
    pipeline.validation = pipeline.promise = pipeline.held_out = None
    if not pipeline.calibrated:
        pipeline.reset_calibration(targets)  # Its limit on confidence rises with the rows.
    elif len(classes) > len(old_classes) and isinstance(
        pipeline.calibration, SingleLabelCalibration
    ):
        # All but the temperature depends on the mean of every label's score, which a new one moves.
        pipeline.calibration = SingleLabelCalibration.unfitted(pipeline.calibration.scale, 0)


def _score_unseen(pipeline: Pipeline, data: TrainingSet) -> HeldOutScores:
    """Score the rows that the model has not seen a copy of, and whose labels it knows."""
    truth = LabelIndex(pipeline.classes.tolist()).encode(data.targets)
    fingerprints = pipeline.fingerprints_of(data.rows)
    fair = np.flatnonzero((truth < len(pipeline.classes)) & ~pipeline.has_seen(fingerprints))
    scores = as_columns(pipeline.score(data.rows.take(fair), n_jobs=1).output)
    targets = Targets(pipeline.classes, truth[fair], "single")
    return HeldOutScores(scores, targets, None, fair)
