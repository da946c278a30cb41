"""Learning a chunk of rows at a time, from more rows than memory holds or on top of a model."""

from collections.abc import Iterable

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.progress import track, watch_progress
from shiwake._util.wording import option
from shiwake.config.settings import Settings
from shiwake.data.labels import LabelIndex, Targets, sorted_classes
from shiwake.data.spool import Spool
from shiwake.data.stream import HELD_OUT_SHARE, Stream
from shiwake.data.training_set import TrainingSet
from shiwake.errors import DataError, SettingsError
from shiwake.evaluation.calibration import FAMILIAR_ENOUGH
from shiwake.evaluation.holdout import Holdout
from shiwake.evaluation.picked import describe_picked
from shiwake.pipeline.classifier import as_columns
from shiwake.pipeline.masking import warn_of_details
from shiwake.pipeline.pipeline import Pipeline
from shiwake.pipeline.word_counts import BUCKETS, WordCounts
from shiwake.training.calibrating import HeldOutScores, calibrate
from shiwake.training.cross_validation import score_every_row, score_validation, with_absent_classes
from shiwake.training.recalibrating import add_labels, recalibrate, record_scores
from shiwake.training.supervised import check_compatible, partial_fit_learners

SMALL_UPDATE = 1 / 3
"""An update of up to this share of the model's rows changes its scores little."""
LARGE_UPDATE, MORE_HELD_OUT = 5_000, 0.36
"""A fifth of fewer rows than this gives a noisy calibration, so that share is held out."""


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


def stream_for_update(pipeline: Pipeline, spool: Spool, settings: Settings) -> Stream:
    """Hold rows out to recalibrate on: all those of a small update, and some of a large one."""
    hold_out = bool(settings.validate) and not spool.multilabel and pipeline.form == "single"
    if hold_out and spool.n_chunks == 1 and spool.rows <= SMALL_UPDATE * pipeline.rows:
        data = spool.take(np.arange(spool.rows))
        return Stream(data.rows, data.n_classes, (), in_turn=[data])
    share = MORE_HELD_OUT if spool.rows < LARGE_UPDATE else HELD_OUT_SHARE
    return Stream.shuffled(spool, settings.random_state, share=share * hold_out, in_turn=True)


def fit_stream(pipeline: Pipeline, stream: Stream, settings: Settings, holdout: Holdout) -> None:
    check_incremental(settings, pipeline, allow_precision=True)
    learned, none = pipeline.rows, np.empty(0, np.int64)
    _partial_fit_all(pipeline, stream.chunks, stream.n_chunks, settings)
    targets = Targets(pipeline.classes, none, "single")
    held_out = HeldOutScores(np.empty((0, len(pipeline.classes))), targets, None, none)
    if stream.held_out:
        if holdout.times is None:
            groups = None if holdout.groups is None else holdout.groups[stream.positions]
            held_out = _score_unseen(pipeline, stream.held_out, groups)
        else:
            held_out = score_every_row(pipeline, stream.held_out)
    for part in stream.in_turn:
        record_scores(pipeline, _score_unseen(pipeline, part, None, FAMILIAR_ENOUGH), learned)
        _partial_fit_all(pipeline, [part], 1, settings)
    _partial_fit_all(pipeline, stream.last_chunks, 1, settings)
    if holdout.validation:
        validation = TrainingSet.of(pipeline.schema, *holdout.validation)
        held_out = score_validation(pipeline, validation, settings.n_jobs)
    if not learned:
        pipeline.notes += holdout.describe(stream.n_copies, estimated=True)
        if stream.positions is not None:
            pipeline.notes += describe_picked(holdout.picked, stream.positions)
        calibrate(pipeline, _for_classes(held_out, pipeline.classes), settings)
    elif stream.in_turn:
        recalibrate(pipeline)


def _partial_fit_all(
    pipeline: Pipeline, chunks: Iterable[TrainingSet], n_chunks: int, settings: Settings
) -> None:
    for chunk in track(chunks, "Training", n_chunks):
        with watch_progress(None):
            _partial_fit(pipeline, chunk, settings)


def _partial_fit(pipeline: Pipeline, chunk: TrainingSet, settings: Settings) -> None:
    targets, old_classes = chunk.targets, pipeline.classes
    if targets.multilabel or pipeline.form != "single":
        raise DataError(
            "Learning a few rows at a time takes one label a row. For lists of labels, "
            "train on all the rows at once, with another preset if they are many."
        )
    check_compatible(pipeline, weighted=chunk.weights is not None)
    classes = sorted_classes([*old_classes.tolist(), *targets.classes.tolist()])
    batch = pipeline.analyzer.analyze(chunk.rows, settings.n_jobs)
    warn_of_details(pipeline.analyzer, batch.texts, settings.factory.registry)
    partial_fit_learners(pipeline, batch, targets.labels, chunk.weights)
    pipeline.remember(batch, settings.factory.registry)
    _count_words(pipeline, batch.texts, chunk.weights, settings)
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
    if len(classes) > len(old_classes):
        add_labels(pipeline, old_classes)


def _count_words(
    pipeline: Pipeline, texts: list[str], weights: Array | None, settings: Settings
) -> None:
    """A model that lacks the counts of its earlier rows cannot begin them now."""
    known = pipeline.word_counts if pipeline.rows else WordCounts(0, np.zeros(BUCKETS, np.int64))
    if known:
        registry, buckets = settings.factory.registry, len(known.counts)
        later = WordCounts.of(texts, weights, pipeline.analyzer, registry, buckets)
        pipeline.word_counts = known.plus(later)


def _for_classes(held_out: HeldOutScores, classes: Array) -> HeldOutScores:
    """The rows that are learned last may bring labels that the scores have no column for."""
    columns = np.searchsorted(classes, held_out.targets.classes[: held_out.scores.shape[1]])
    labels, truth = held_out.targets.aligned(classes, "single")
    return held_out._replace(
        scores=with_absent_classes(held_out.scores, columns, len(classes)),
        targets=Targets(np.array(labels, object), truth, "single"),
    )


def _score_unseen(
    pipeline: Pipeline, data: TrainingSet, groups: Array | None, least_familiarity: float = 0
) -> HeldOutScores:
    """Score, once each, the rows that the model has not seen and whose labels it knows."""
    truth = LabelIndex(pipeline.classes.tolist()).encode(data.targets)
    fingerprints = pipeline.fingerprints_of(data.rows)
    firsts = np.sort(np.unique(fingerprints, return_index=True)[1])
    fair = firsts[((truth < len(pipeline.classes)) & ~pipeline.has_seen(fingerprints))[firsts]]
    scored = pipeline.score(data.rows.take(fair), n_jobs=1)
    familiar = scored.familiarity >= least_familiarity
    fair, scores = fair[familiar], as_columns(scored.output)[familiar]
    targets = Targets(pipeline.classes, truth[fair], "single")
    return HeldOutScores(scores, targets, None, fair if groups is None else groups[fair])
