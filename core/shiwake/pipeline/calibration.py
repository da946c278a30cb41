"""From a classifier's scores to labels, probabilities and a confidence that can be trusted."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from shiwake._util.arrays import LARGEST, Array, Float64Matrix, Float64s, Int64s, checked_array
from shiwake._util.kernels import kernel
from shiwake.data.labels import Targets

FEWEST_ROWS = 20
"""With fewer held-out rows than this, a calibration would be noise."""
FAMILIAR_ENOUGH = 0.5
"""Below this familiarity, confidence falls in proportion."""
NONE_OF_THESE = 0.015
"""The mean chance, granted to ordinary rows, that none of the labels applies."""
LARGEST_LOG_ODDS = 40.0
LEAST_SLOPE = 0.1
EVIDENCE = 2
"""Its place among the signs."""


class Assessment(NamedTuple):
    """What a model makes of some rows.

    Attributes:
        probabilities: A column for each class.
        best: The column of each row's best label.
        chosen: The same as `best` or, for multi-label data, a row of booleans.
        confidence: The chance that the best label is right; 0 if nothing in the text is known.
    """

    probabilities: Array
    best: Array
    chosen: Array
    confidence: Array

    def take(self, rows: Array) -> "Assessment":
        return Assessment(*(array[rows] for array in self))


@dataclass(frozen=True)
class SingleLabelCalibration:
    """A softmax, whose top probability is then corrected by a logistic regression.

    Attributes:
        scale: What scores are multiplied by in the softmax.
        correction: Weights of the top label's signs (see `_softmax`) in its log odds.
        least_evidence: The evidence (see `_softmax`) at which "none of these" is as likely as not.
        rows: When there was nothing to calibrate on, the number of training rows; else 0.
    """

    scale: float
    correction: Array
    least_evidence: float = -LARGEST_LOG_ODDS
    rows: int = 0

    @classmethod
    def unfitted(cls, scale: float, rows: int) -> "SingleLabelCalibration":
        return cls(scale, np.array([1.0, 0.0, 0.0, 0.0]), rows=rows)

    def fit(
        self, scores: Array, truth: Array, weights: Array | None = None
    ) -> "SingleLabelCalibration":
        weights = _averaging_one(weights, len(truth))
        tempered = SingleLabelCalibration(
            _fit_scale(scores, truth, weights, self.scale), self.correction
        )
        assessment, signs = tempered._apply(scores, np.ones(len(truth)))
        correction = fit_logistic(signs, assessment.best == truth, weights, self.correction)
        # Far beyond the held-out scores too, a wider lead must mean more confidence.
        while correction[0] + min(correction[EVIDENCE], 0) < LEAST_SLOPE:
            correction = (correction + self.correction) / 2
        if scores.shape[1] == 2:  # There, weak evidence is only a close call.
            return replace(tempered, correction=correction)
        least_evidence = _fit_least_evidence(signs[:, EVIDENCE])
        return replace(tempered, correction=correction, least_evidence=least_evidence)

    def assess(self, scores: Array, familiarity: Array) -> Assessment:
        assessment, _ = self._apply(scores, familiarity)
        if self.rows:
            # The rule of succession: a few rows cannot justify certainty.
            most = (self.rows + 1) / (self.rows + scores.shape[1])
            np.minimum(assessment.confidence, most, out=assessment.confidence)
        return assessment

    def _apply(self, scores: Array, familiarity: Array) -> tuple[Assessment, Array]:
        rows, classes = scores.shape
        probabilities, signs = np.empty((rows, classes)), np.empty((rows, 4))
        best, confidence = np.empty(rows, np.int64), np.empty(rows)
        learned = self.scale, self.correction, self.least_evidence
        _softmax(scores, familiarity, *learned, probabilities, best, confidence, signs)
        return Assessment(probabilities, best, best, confidence), signs


@dataclass(frozen=True)
class MultiLabelCalibration:
    """For each label, a logistic curve and the probability above which the label is given.

    Attributes:
        curves: For each label, the weights of its score, its best rival's score, and 1.
        at_least_one: Whether every training row had a label, so that the best is always given.
    """

    curves: Array
    thresholds: Array
    at_least_one: bool

    @classmethod
    def unfitted(cls, scale: float, truth: Array) -> "MultiLabelCalibration":
        labels = truth.shape[1]
        curves = np.tile([scale, 0.0, 0.0], (labels, 1))
        return cls(curves, np.full(labels, 0.5), bool(truth.any(axis=1).all()))

    def fit(
        self, scores: Array, truth: Array, weights: Array | None = None
    ) -> "MultiLabelCalibration":
        signs, weights = _rivalry(scores), _averaging_one(weights, len(truth))
        # Rare labels have little to go on, so each starts from the curve of all together.
        every_weight = weights.repeat(truth.shape[1])
        pooled = fit_logistic(signs.reshape(-1, 3), truth.ravel(), every_weight, self.curves[0])
        curves = np.array(
            [
                fit_logistic(signs[:, label], truth[:, label], weights, pooled)
                for label in range(len(truth.T))
            ]
        )
        probabilities = _sigmoid((signs * curves).sum(axis=2))
        thresholds = np.array([_best_threshold(column) for column in probabilities.T])
        thresholds = np.where(truth.any(axis=0), thresholds, self.thresholds)
        return MultiLabelCalibration(curves, thresholds, self.at_least_one)

    def assess(self, scores: Array, familiarity: Array) -> Assessment:
        probabilities = _sigmoid((_rivalry(scores) * self.curves).sum(axis=2))
        chosen = probabilities >= self.thresholds
        best = (probabilities + chosen).argmax(axis=1)
        rows = np.arange(len(best))
        chosen[rows, best] |= self.at_least_one
        confidence = probabilities[rows, best] * np.minimum(familiarity / FAMILIAR_ENOUGH, 1)
        return Assessment(probabilities, best, chosen, confidence)


Calibration = SingleLabelCalibration | MultiLabelCalibration


def uncalibrated(scale: float, targets: Targets, rows: int) -> Calibration:
    """Takes the classifier's word, for a model that has learned from so many rows."""
    if targets.multilabel:
        return MultiLabelCalibration.unfitted(scale, targets.truth)
    return SingleLabelCalibration.unfitted(scale, rows)


def restore_calibration(state: dict[str, Any], classes: int, *, multilabel: bool) -> Calibration:
    """A calibration from its saved attributes. Raises ValueError if they are unsound."""
    if multilabel:
        curves = checked_array(state["curves"], np.float64, (classes, 3))
        thresholds = checked_array(state["thresholds"], np.float64, (classes,))
        return MultiLabelCalibration(curves, thresholds, bool(state["at_least_one"]))
    scale, least_evidence, rows = state["scale"], state["least_evidence"], int(state["rows"])
    if not (0 < scale < LARGEST and abs(least_evidence) < LARGEST and rows >= 0):
        raise ValueError("the calibration is out of range")
    correction = checked_array(state["correction"], np.float64, (4,))
    return SingleLabelCalibration(float(scale), correction, float(least_evidence), rows)


@kernel(writes=["probabilities", "best", "confidence", "signs"])
def _softmax(
    scores: Float64Matrix,
    familiarity: Float64s,
    scale: float,
    correction: Float64s,
    least_evidence: float,
    probabilities: Float64Matrix,
    best: Int64s,
    confidence: Float64s,
    signs: Float64Matrix,
) -> None:
    """Fill in each row's probabilities, best column, confidence, and signs of being right.

    The signs are the softmax's log odds, those on a logarithmic scale, the evidence, and 1.
    The evidence is how far the top score stands above the mean of all.
    """
    rows, classes = scores.shape
    for row in range(rows):
        top, second, total = 0, -math.inf, scores[row, 0]
        for label in range(1, classes):
            second = max(second, min(scores[row, label], scores[row, top]))
            top = label if scores[row, label] > scores[row, top] else top
            total += scores[row, label]
        rest = 0.0
        for label in range(classes):
            share = 0.0 if label == top else math.exp(scale * (scores[row, label] - second))
            probabilities[row, label] = share
            rest += share
        rest = max(rest, 1.0)
        odds = min(scale * (scores[row, top] - second) - math.log(rest), 1e9)
        evidence = scale * (scores[row, top] - total / classes)
        corrected = 0.0
        for place, sign in enumerate((odds, math.asinh(odds), evidence, 1.0)):
            signs[row, place] = sign
            corrected += correction[place] * sign
        # No correction may put the best label behind the second, nor make different leads equal.
        floor = 1e-9 - math.log(rest) + 0.01 * (odds + math.log(rest))
        against = math.exp(-max(corrected, floor))
        for label in range(classes):
            probabilities[row, label] *= against / (1 + against) / rest
        best[row], probabilities[row, top] = top, 1 / (1 + against)
        applies = 1 / (1 + math.exp(min(least_evidence - evidence, LARGEST_LOG_ODDS)))
        known = min(familiarity[row] / FAMILIAR_ENOUGH, 1.0)
        confidence[row] = probabilities[row, top] * applies * known


def _averaging_one(weights: Array | None, rows: int) -> Array:
    return np.ones(rows) if weights is None else np.asarray(weights / weights.mean())


def _fit_least_evidence(evidence: Array) -> float:
    least = float(evidence.min()) - LARGEST_LOG_ODDS / 2
    for _ in range(100):
        least += (step := math.log(NONE_OF_THESE / _sigmoid(least - evidence).mean()))
        if abs(step) < 0.01:
            break
    return least


def _fit_scale(scores: Array, truth: Array, weights: Array, start: float) -> float:
    """The scale that makes the true labels likeliest, by Newton's method on its logarithm."""
    scores = scores - scores.max(axis=1, keepdims=True)
    # As if one more row had been labelled at random: being always right has its limits.
    true_total = weights @ scores[np.arange(len(truth)), truth] + scores.mean()
    log_scale = prior = math.log(start)
    for _ in range(50):
        scale = math.exp(log_scale)
        probabilities = np.exp(scale * scores)
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        weighted = probabilities * scores
        means = weighted.sum(axis=1)
        slope = scale * (weights @ means - true_total) + (log_scale - prior) / 2
        spread = scale**2 * (weights @ ((weighted * scores).sum(axis=1) - means**2))
        step = np.clip(slope / (spread + abs(slope) + 0.5), -1, 1)
        log_scale -= step
        if abs(step) < 0.01:
            break
    return math.exp(log_scale)


def fit_logistic(signs: Array, outcomes: Array, row_weights: Array, prior: Array) -> Array:
    """Logistic regression by damped Newton steps, held near `prior` where the rows say little."""
    count = len(outcomes)
    targets = (outcomes * count + 1) / (count + 2)
    # The pull of a few typical rows, whatever the units of the signs.
    stiffness = np.diag((signs**2).mean(axis=0) + 1e-9)

    def loss(weights: Array) -> float:
        odds, drift = signs @ weights, weights - prior
        misfit = row_weights @ (np.logaddexp(0, odds) - targets * odds)
        return float(misfit + drift @ stiffness @ drift / 2)

    weights, current = prior, loss(prior)
    for _ in range(50):
        fitted = _sigmoid(signs @ weights)
        gradient = signs.T @ (row_weights * (fitted - targets)) + stiffness @ (weights - prior)
        curvature = (signs.T * (row_weights * fitted * (1 - fitted))) @ signs + stiffness
        step = np.linalg.solve(curvature, gradient)
        if not step @ gradient > 1e-3:
            break
        while (lower := loss(weights - step)) > current:
            step /= 2
        weights, current = weights - step, lower
    return weights


def _rivalry(scores: Array) -> Array:
    """For each row and label: its score, the best score of any other label, and 1."""
    ordered = np.sort(scores, axis=1)
    top, second = ordered[:, -1:], ordered[:, -2:][:, :1]
    return np.stack([scores, np.where(scores == top, second, top), np.ones_like(scores)], axis=2)


def _best_threshold(probabilities: Array) -> float:
    """Half the best F1 that these probabilities promise, which is where that F1 is reached.

    Going by the promise and not by the few true rows keeps rare labels' thresholds steady.
    """
    hits = np.cumsum(np.sort(probabilities)[::-1])
    return float((hits / (np.arange(1, len(hits) + 1) + hits[-1])).max())


def _sigmoid(odds: Array) -> Array:
    probabilities: Array = 1 / (1 + np.exp(-np.clip(odds, -LARGEST_LOG_ODDS, LARGEST_LOG_ODDS)))
    return probabilities
