"""Probability calibration: from a classifier's scores to labels, probabilities and confidence."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from shiwake._util.arrays import LARGEST, Array, Float64Matrix, Float64s, Int64s, checked_array
from shiwake._util.kernels import kernel
from shiwake._util.logistic import LARGEST_LOG_ODDS, fit_logistic, fit_softmax_scale, sigmoid
from shiwake.data.labels import Targets
from shiwake.data.predictions import Assessment

FEWEST_ROWS = 20
"""With fewer held-out rows than this, a calibration would be noise."""
FAMILIAR_ENOUGH = 0.5
"""Below this familiarity, confidence falls in proportion."""
NONE_OF_THESE = 0.015
"""The mean chance, granted to ordinary rows, that none of the labels applies."""
LEAST_SLOPE = 0.1
EVIDENCE = 2
"""Its index among the inputs of the correction."""


@dataclass(frozen=True)
class SingleLabelCalibration:
    """Temperature scaling, then Platt scaling of the top label's probability.

    Attributes:
        scale: The inverse temperature.
        correction: (4,) coefficients of the Platt scaling, whose inputs `_softmax` lists.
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
        weights = _normalized_weights(weights, len(truth))
        tempered = SingleLabelCalibration(
            fit_softmax_scale(scores, truth, weights, self.scale), self.correction
        )
        assessment, inputs = tempered._apply(scores, np.ones(len(truth)))
        correction = fit_logistic(inputs, assessment.best == truth, weights, self.correction)
        # Far beyond the held-out scores too, a wider lead must mean more confidence.
        while correction[0] + min(correction[EVIDENCE], 0) < LEAST_SLOPE:
            correction = (correction + self.correction) / 2
        if scores.shape[1] == 2:  # There, weak evidence is only a close call.
            return replace(tempered, correction=correction)
        least_evidence = _fit_least_evidence(inputs[:, EVIDENCE])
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
        probabilities, inputs = np.empty((rows, classes)), np.empty((rows, 4))
        best, confidence = np.empty(rows, np.int64), np.empty(rows)
        learned = self.scale, self.correction, self.least_evidence
        _softmax(scores, familiarity, *learned, probabilities, best, confidence, inputs)
        return Assessment(probabilities, best, best, confidence), inputs


@dataclass(frozen=True)
class MultiLabelCalibration:
    """Platt scaling for each label, and the probability above which the label is given.

    Attributes:
        curves: (n_classes, 3) coefficients of a label's score, the best other score, and 1.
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
        inputs, weights = _platt_inputs(scores), _normalized_weights(weights, len(truth))
        # Rare labels have little to go on, so each starts from the curve of all together.
        pooled_weights = weights.repeat(truth.shape[1])
        pooled = fit_logistic(inputs.reshape(-1, 3), truth.ravel(), pooled_weights, self.curves[0])
        curves = np.array(
            [
                fit_logistic(inputs[:, label], truth[:, label], weights, pooled)
                for label in range(len(truth.T))
            ]
        )
        probabilities = sigmoid((inputs * curves).sum(axis=2))
        thresholds = np.array([_f1_threshold(column) for column in probabilities.T])
        thresholds = np.where(truth.any(axis=0), thresholds, self.thresholds)
        return MultiLabelCalibration(curves, thresholds, self.at_least_one)

    def assess(self, scores: Array, familiarity: Array) -> Assessment:
        probabilities = sigmoid((_platt_inputs(scores) * self.curves).sum(axis=2))
        chosen = probabilities >= self.thresholds
        best = (probabilities + chosen).argmax(axis=1)
        rows = np.arange(len(best))
        chosen[rows, best] |= self.at_least_one
        confidence = probabilities[rows, best] * np.minimum(familiarity / FAMILIAR_ENOUGH, 1)
        return Assessment(probabilities, best, chosen, confidence)


Calibration = SingleLabelCalibration | MultiLabelCalibration


def uncalibrated(scale: float, targets: Targets, rows: int) -> Calibration:
    """A plain softmax or sigmoid, for a model that has learned from so many rows."""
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


@kernel(writes=["probabilities", "best", "confidence", "inputs"])
def _softmax(
    scores: Float64Matrix,
    familiarity: Float64s,
    scale: float,
    correction: Float64s,
    least_evidence: float,
    probabilities: Float64Matrix,
    best: Int64s,
    confidence: Float64s,
    inputs: Float64Matrix,
) -> None:
    """Fill in each row's probabilities, best column, confidence, and Platt inputs.

    Those are the top label's log odds, their inverse hyperbolic sine, the evidence, and 1.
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
        for index, value in enumerate((odds, math.asinh(odds), evidence, 1.0)):
            inputs[row, index] = value
            corrected += correction[index] * value
        # No correction may put the best label behind the second, nor make different leads equal.
        floor = 1e-9 - math.log(rest) + 0.01 * (odds + math.log(rest))
        against = math.exp(-max(corrected, floor))
        for label in range(classes):
            probabilities[row, label] *= against / (1 + against) / rest
        best[row], probabilities[row, top] = top, 1 / (1 + against)
        applies = 1 / (1 + math.exp(min(least_evidence - evidence, LARGEST_LOG_ODDS)))
        known = min(familiarity[row] / FAMILIAR_ENOUGH, 1.0)
        confidence[row] = probabilities[row, top] * applies * known


def _normalized_weights(weights: Array | None, rows: int) -> Array:
    return np.ones(rows) if weights is None else np.asarray(weights / weights.mean())


def _fit_least_evidence(evidence: Array) -> float:
    least = float(evidence.min()) - LARGEST_LOG_ODDS / 2
    for _ in range(100):
        least += (step := math.log(NONE_OF_THESE / sigmoid(least - evidence).mean()))
        if abs(step) < 0.01:
            break
    return least


def _platt_inputs(scores: Array) -> Array:
    """(n_rows, n_classes, 3): each label's score, the best score of any other label, and 1."""
    ordered = np.sort(scores, axis=1)
    top, second = ordered[:, -1:], ordered[:, -2:][:, :1]
    return np.stack([scores, np.where(scores == top, second, top), np.ones_like(scores)], axis=2)


def _f1_threshold(probabilities: Array) -> float:
    """The threshold with the best expected F1, which is half that F1 (Lipton et al. 2014).

    Expected hits, unlike the few true ones, keep the thresholds of rare labels steady.
    """
    hits = np.cumsum(np.sort(probabilities)[::-1])
    return float((hits / (np.arange(1, len(hits) + 1) + hits[-1])).max())
