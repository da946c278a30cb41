"""What is learned from held-out rows: the calibration, the thresholds and the model's scores."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from shiwake._util.arrays import Array
from shiwake.config.settings import Settings
from shiwake.data.batch import Batch
from shiwake.data.labels import LabelIndex, Targets
from shiwake.errors import SettingsError
from shiwake.evaluation.calibration import FEWEST_ROWS, SingleLabelCalibration
from shiwake.evaluation.conflicts import find_conflicts
from shiwake.evaluation.metrics import measure
from shiwake.evaluation.promises import fit_promise, fit_recalls, label_promise
from shiwake.pipeline.classifier import as_columns
from shiwake.pipeline.masking import safe_to_fingerprint
from shiwake.pipeline.pipeline import Pipeline
from shiwake.pipeline.usual_confidence import UsualConfidence
from shiwake.pipeline.word_counts import WordCounts
from shiwake.registry import did_you_mean

MOST_CONFLICTS = 10_000
MOST_CONFLICTS_IF_SMALL = 20
"""The texts with conflicting labels that are remembered by a model that has a `max_size`."""
MOST_OWN_ROWS = 2_000


class HeldOutScores(NamedTuple):
    """Scores for rows that the model had not learned from. Each row is one piece of evidence.

    Attributes:
        scores: (n_rows, n_classes), in the order of the model's classes.
        targets: Their classes are the model's, followed by any labels that it never learned.
        clusters: Equal for rows that may be right or wrong together, as one customer's are.
        unseen: A mask, shaped as the truth, of labels that the scoring model had not learned.
    """

    scores: Array
    targets: Targets
    weights: Array | None
    clusters: Array
    unseen: Array | None = None


def calibrate(
    pipeline: Pipeline,
    held_out: HeldOutScores,
    settings: Settings,
    training: tuple[Batch, Targets, Array | None] | None = None,
) -> None:
    """`training` is the rows that were learned with their labels and weights, unless streamed."""
    scores, truth = held_out.scores, held_out.targets.truth
    labels, familiar = held_out.targets.classes.tolist(), np.ones(len(truth))
    # The labels given to one row are no cluster.
    clusters = held_out.clusters if len(np.unique(held_out.clusters)) < len(truth) else None
    unseen = np.zeros(truth.shape, bool) if held_out.unseen is None else held_out.unseen
    to_fit = truth & ~unseen if truth.ndim == 2 else np.where(unseen, len(labels), truth)
    known = truth if truth.ndim == 2 else truth[to_fit < scores.shape[1]]
    pipeline.calibrated = len(known) >= FEWEST_ROWS and bool((known != known[0]).any())
    if training:
        _allow_for_training(pipeline, settings, *training)
    if pipeline.calibrated:
        pipeline.calibration = pipeline.calibration.fit(scores, to_fit, held_out.weights)
    assessment = pipeline.calibration.assess(scores, familiar)
    recalls = _by_column("recall", settings.recall or {}, pipeline.classes)
    choices = fit_recalls(recalls, truth, assessment.probabilities, clusters)
    if thresholds := {at: each.threshold for at, each in choices.items() if each.threshold}:
        pipeline.calibration = replace(pipeline.calibration, recall=thresholds)
        assessment = pipeline.calibration.assess(scores, familiar)
    if len(truth):
        pipeline.validation = measure(truth, assessment, labels, clusters)
    if pipeline.calibrated:
        pipeline.usual_confidence = UsualConfidence.of(assessment)
    if settings.promises:
        overall, by_label = settings.precisions
        pipeline.promise = fit_promise(
            overall,
            _by_column("precision", by_label, pipeline.classes),
            [label_promise(labels[at], "recall", recalls[at], choices[at]) for at in recalls],
            (truth, assessment, labels),
            clusters,
        )


def _allow_for_training(
    pipeline: Pipeline, settings: Settings, batch: Batch, targets: Targets, weights: Array | None
) -> None:
    """What only the training rows show: their words, class weights, and labels that conflict."""
    calibration, truth = pipeline.calibration, targets.truth
    rows = np.arange(len(batch)) if weights is None else np.flatnonzero(weights)
    registry = settings.factory.registry
    counts = WordCounts.of(batch.texts, weights, pipeline.analyzer, registry)
    pipeline.word_counts = counts.without_rare()
    if isinstance(calibration, SingleLabelCalibration):
        if weights is not None:
            calibration = calibration.weighted(truth, weights, len(targets.classes))
        if settings.validate and not pipeline.calibrated and len(rows) >= FEWEST_ROWS:
            # A model is at its best on its own rows, so mistakes there can only lower confidence.
            sample = np.random.default_rng(0).permutation(rows)[:MOST_OWN_ROWS]
            scores = as_columns(pipeline.score_batch(batch.take(sample)).output)
            if (scores.argmax(axis=1) != truth[sample]).any():
                tempered = calibration.tempered(scores, truth[sample])
                calibration = tempered if tempered.scale < calibration.scale else calibration
    most = MOST_CONFLICTS if settings.max_size is None else MOST_CONFLICTS_IF_SMALL
    rows = rows[safe_to_fingerprint(batch, registry)[rows]]
    conflicts, has_templates = find_conflicts(batch, rows, truth, most)
    pipeline.calibration = replace(calibration, conflicts=conflicts, has_templates=has_templates)


def _by_column(setting: str, shares: Mapping[Any, float], classes: Array) -> dict[int, float]:
    index, by_column = LabelIndex(classes.tolist()), {}
    for label, share in shares.items():
        if (column := index.find(label)) is None:
            hint = did_you_mean(str(label), map(str, index.labels))
            raise SettingsError(f"{setting} names {str(label)!r}, which is not a label. {hint}")
        by_column[column] = share
    return by_column
