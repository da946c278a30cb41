"""Keeps a model calibrated through updates, by progressive validation: score, then learn."""

from dataclasses import replace

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.labels import Targets
from shiwake.evaluation.calibration import FEWEST_ROWS, SingleLabelCalibration
from shiwake.pipeline.pipeline import Pipeline
from shiwake.pipeline.recent_scores import RecentScores
from shiwake.pipeline.usual_confidence import UsualConfidence
from shiwake.training.calibrating import HeldOutScores

MOST_ROWS, MOST_SCORES = 2_000, 500_000
"""What a model keeps of its recent scores."""
ENOUGH_ROWS = 500
"""So many effective rows may replace any calibration."""
GROWTH, ENOUGH_AFTER_GROWTH = 1.5, 50
"""Once a model has grown so much, its calibration is worse than one from so few rows."""
LARGEST_WEIGHT = 3
MOST_MISSING, MOST_MISSING_AFTER_GROWTH = 0.2, 0.7
"""The share of the other labels' rows, beside the commonest label's, that a sample may lack."""
MANY_LABELS = 5
"""Among this many, a new label does not move the mean of a row's scores far."""
LEAST_KAPPA = 0.2


def record_scores(pipeline: Pipeline, held_out: HeldOutScores, learned: int) -> None:
    """Keep the scores from an update that began when the model had learned so many rows."""
    # Only differences matter, and log likelihoods are too large for float32 to keep them.
    scores = held_out.scores - held_out.scores.max(axis=1, keepdims=True)
    truth = held_out.targets.truth
    if pipeline.rows < 2 * learned and _are_copies(pipeline, held_out.scores, truth):
        return
    if _are_guesses(pipeline, scores, truth):
        return
    recent = RecentScores(scores.astype(np.float32), truth, np.full(len(truth), learned))
    if old := pipeline.recent_scores:
        # A model of under half the size is too unlike this one.
        recent = old.take(old.learned >= min(learned, pipeline.rows / 2)).concat(recent)
    pipeline.recent_scores = recent


def add_labels(pipeline: Pipeline, old_classes: Array) -> None:
    """Keep as much of the calibration as holds with the labels that the model now has."""
    calibration, columns = pipeline.calibration, np.searchsorted(pipeline.classes, old_classes)
    if pipeline.calibrated and isinstance(calibration, SingleLabelCalibration):
        if len(old_classes) < MANY_LABELS:
            # All but the temperature depends on the mean of every label's score.
            pipeline.calibration = SingleLabelCalibration.unfitted(calibration.scale, 0)
            pipeline.usual_confidence = None
        elif calibration.class_weights is not None:
            weights = np.ones(len(pipeline.classes))
            weights[columns] = calibration.class_weights
            pipeline.calibration = replace(calibration, class_weights=weights)
    if len(old_classes) < MANY_LABELS:
        pipeline.recent_scores = None
    elif recent := pipeline.recent_scores:
        pipeline.recent_scores = recent.widened(columns, len(pipeline.classes))


def recalibrate(pipeline: Pipeline) -> None:
    """Fit the calibration to the recent scores, unless they are too few or not representative."""
    recent = pipeline.recent_scores
    if recent is None or not len(recent.truth):
        return
    scores, truth = recent.scores.astype(np.float64), recent.truth
    grown = pipeline.rows >= GROWTH * recent.learned[0]
    most_missing = MOST_MISSING_AFTER_GROWTH if grown else MOST_MISSING
    weights = _label_weights(truth, pipeline.counts, most_missing)
    if (
        weights is not None
        and weights.sum() ** 2 / (weights @ weights) >= _rows_needed(pipeline, grown=grown)
        and not _are_corrections(pipeline, scores, truth)
        and not _are_guesses(pipeline, scores, truth)
    ):
        pipeline.reset_calibration(Targets(pipeline.classes, truth, "single"))
        pipeline.calibration = pipeline.calibration.fit(scores, truth, weights)
        pipeline.calibrated = True
        assessment = pipeline.calibration.assess(scores, np.ones(len(truth)))
        pipeline.usual_confidence = UsualConfidence.of(assessment, weights)
    kept = min(MOST_ROWS, MOST_SCORES // len(pipeline.classes))
    pipeline.recent_scores = recent.take(slice(-kept, None))


def _label_weights(truth: Array, counts: Array, most_missing: float) -> Array | None:
    """Weights that give labels their shares of all the rows; None if too many are missing."""
    shares, sampled = counts / counts.sum(), np.bincount(truth, minlength=len(counts)) / len(truth)
    missing = np.maximum(shares - LARGEST_WEIGHT * sampled, 0).sum()
    if missing >= most_missing * (1 - shares.max()):
        return None
    weights: Array = np.minimum(shares[truth] / sampled[truth], LARGEST_WEIGHT)
    return weights


def _rows_needed(pipeline: Pipeline, *, grown: bool) -> int:
    if not pipeline.calibrated:
        return FEWEST_ROWS
    return ENOUGH_AFTER_GROWTH if grown else ENOUGH_ROWS


def _are_corrections(pipeline: Pipeline, scores: Array, truth: Array) -> bool:
    """Whether rows are wrong so often that they were probably picked for being wrong."""
    assessment = pipeline.calibration.assess(scores, np.ones(len(truth)))
    accuracy = (assessment.best == truth).mean()
    return pipeline.calibrated and bool(accuracy < assessment.confidence.mean() / 2)


def _are_guesses(pipeline: Pipeline, scores: Array, truth: Array) -> bool:
    """Whether rows are right only by chance, as mere ids are, however familiar their features."""
    if not pipeline.calibrated or (rows := len(truth)) < FEWEST_ROWS:
        return False
    best = scores.argmax(axis=1)
    chance = np.bincount(truth, minlength=scores.shape[1])[best].mean() / rows
    # A low Cohen's kappa, and within four standard deviations of chance.
    margin = min(LEAST_KAPPA * (1 - chance), 4 * np.sqrt(chance * (1 - chance) / rows))
    return bool((best == truth).mean() < chance + margin)


def _are_copies(pipeline: Pipeline, scores: Array, truth: Array) -> bool:
    """Whether rows are right so often that the model has probably learned near copies of them."""
    assessment = pipeline.calibration.assess(scores, np.ones(len(truth)))
    expected = (1 - assessment.probabilities.max(axis=1)).sum()
    # Under half the expected mistakes, and at least three standard deviations under.
    plausible = min(expected / 2, expected - 3 * np.sqrt(expected))
    return pipeline.calibrated and bool((assessment.best != truth).sum() < plausible)
