"""Probability calibration: from a classifier's scores to labels, probabilities and confidence."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from shiwake._util.arrays import LARGEST, Array, Float64Matrix, Float64s, Int64s, checked_array
from shiwake._util.kernels import kernel
from shiwake._util.logistic import (
    LARGEST_LOG_ODDS,
    fit_logistic,
    fit_softmax_offset,
    fit_softmax_scale,
    sigmoid,
)
from shiwake.data.labels import Targets
from shiwake.data.predictions import Assessment
from shiwake.evaluation.conflicts import NO_CONFLICTS, checked_conflicts, with_label_counts
from shiwake.evaluation.label_curves import NO_CORRECTION, apply_curves, f1_thresholds, fit_curves
from shiwake.evaluation.slopes import steep_enough

FEWEST_ROWS = 20
"""With fewer held-out rows than this, a calibration would be noise."""
FAMILIAR_ENOUGH = 0.5
"""Below this familiarity, confidence falls in proportion."""
NONE_OF_THESE = 0.015
"""The mean chance, granted to ordinary rows, that none of the labels applies."""
TINY = 1e-100
"""In place of a probability of 0, since a confidence of 0 means that nothing is known."""
EVIDENCE = 2
"""Its index among the inputs of the correction."""


@dataclass(frozen=True, kw_only=True)
class _Calibration(ABC):
    """What follows the calibration proper, for one label a row and for several.

    Attributes:
        conflicts: The label counts of training texts that have different labels.
        has_templates: Whether some of those stand for texts that differ in their ids.
        recall: By column, the probability from which that label is given. The first has priority.
    """

    conflicts: Array = field(default_factory=lambda: NO_CONFLICTS)
    has_templates: bool = False
    recall: dict[int, float] = field(default_factory=dict)

    @abstractmethod
    def _assess(self, scores: Array, familiarity: Array) -> Assessment: ...

    def assess(
        self, scores: Array, familiarity: Array, fingerprints: Array | None = None
    ) -> Assessment:
        """Without `fingerprints`, as for held-out rows, no row counts as a training text."""
        assessment = self._assess(scores, familiarity)
        if fingerprints is not None and not self._conflicting.isdisjoint(fingerprints.tolist()):
            posterior = with_label_counts(assessment.probabilities, fingerprints, self.conflicts)
            assessment = _revised(assessment, posterior, assessment.chosen)
        if not self.recall:
            return assessment
        probabilities, chosen = assessment.probabilities, assessment.chosen.copy()
        for column, threshold in reversed(self.recall.items()):
            reached = probabilities[:, column] >= threshold
            if chosen.ndim == 1:
                chosen[reached] = column
            else:
                chosen[reached, column] = True
        return _revised(assessment, probabilities, chosen)

    @cached_property
    def _conflicting(self) -> frozenset[int]:
        return frozenset(self.conflicts[:, 0].tolist())

    def state(self) -> dict[str, Any]:
        """What `restore_calibration` takes."""
        return {each.name: getattr(self, each.name) for each in fields(self)}


@dataclass(frozen=True)
class SingleLabelCalibration(_Calibration):
    """Temperature scaling, then Platt scaling of the top label's probability.

    Attributes:
        scale: The inverse temperature.
        correction: (4,) coefficients of the Platt scaling, whose inputs `_softmax` lists.
        least_evidence: The evidence (see `_softmax`) at which "none of these" is as likely as not.
        rows: When there was nothing to calibrate on, the number of training rows; else 0.
        class_weights: The mean weight of each class's training rows, or None if they are equal.
        shift: The scores are lowered by this times the log of those, to undo the weights.
    """

    scale: float
    correction: Array
    least_evidence: float = -LARGEST_LOG_ODDS
    rows: int = 0
    class_weights: Array | None = None
    shift: float = 0.0

    @classmethod
    def unfitted(cls, scale: float, rows: int) -> SingleLabelCalibration:
        return cls(scale, np.array([1.0, 0.0, 0.0, 0.0]), rows=rows)

    def weighted(self, truth: Array, weights: Array, classes: int) -> SingleLabelCalibration:
        """For a classifier that learned with weights. Until `fit`, Bayes' rule undoes them."""
        rows, totals = (np.bincount(truth, each, classes) for each in (weights > 0, weights))
        means = np.where(rows, totals / np.maximum(rows, 1), totals.sum() / rows.sum())
        if np.allclose(means, means[0], atol=0):
            return self
        return replace(self, class_weights=means / means.mean(), shift=1 / self.scale)

    def tempered(self, scores: Array, truth: Array) -> SingleLabelCalibration:
        """With the temperature and the shift fitted, on the rows whose label the model knows."""
        known, fitted = truth < scores.shape[1], self
        scores, truth = scores[known], truth[known]
        if self.class_weights is not None:
            shift = fit_softmax_offset(scores, -np.log(self.class_weights), truth, self.scale)
            fitted = replace(self, shift=shift)
        return replace(fitted, scale=fit_softmax_scale(fitted._shifted(scores), truth, self.scale))

    def fit(
        self, scores: Array, truth: Array, weights: Array | None = None
    ) -> SingleLabelCalibration:
        """The rows' `weights` play no part: the classifier's scores alone choose the label."""
        tempered = replace(self.tempered(scores, truth), least_evidence=-LARGEST_LOG_ODDS, rows=0)
        assessment, inputs = tempered._apply(scores, ones := np.ones(len(truth)))
        correction = fit_logistic(inputs, assessment.best == truth, ones, self.correction)
        # Far beyond the held-out scores too, a wider lead must mean more confidence.
        correction = steep_enough(correction, self.correction, lambda x: x[0] + min(x[EVIDENCE], 0))
        if scores.shape[1] == 2:  # There, weak evidence is only a close call.
            return replace(tempered, correction=correction)
        least_evidence = _fit_least_evidence(inputs[:, EVIDENCE])
        return replace(tempered, correction=correction, least_evidence=least_evidence)

    def _assess(self, scores: Array, familiarity: Array) -> Assessment:
        assessment, _ = self._apply(scores, familiarity)
        if self.class_weights is not None:
            assessment = _revised(assessment, assessment.probabilities, scores.argmax(axis=1))
        if self.rows:
            # The rule of succession: a few rows cannot justify certainty.
            most = (self.rows + 1) / (self.rows + scores.shape[1])
            np.minimum(assessment.confidence, most, out=assessment.confidence)
        return assessment

    def _shifted(self, scores: Array) -> Array:
        if self.class_weights is None:
            return scores
        return np.asarray(scores - self.shift * np.log(self.class_weights))

    def _apply(self, scores: Array, familiarity: Array) -> tuple[Assessment, Array]:
        rows, classes = scores.shape
        probabilities, inputs = np.empty((rows, classes)), np.empty((rows, 4))
        best, confidence = np.empty(rows, np.int64), np.empty(rows)
        learned = self.scale, self.correction, self.least_evidence
        scores = self._shifted(scores)
        _softmax(scores, familiarity, *learned, probabilities, best, confidence, inputs)
        return Assessment(probabilities, best, best, confidence), inputs


@dataclass(frozen=True)
class MultiLabelCalibration(_Calibration):
    """Platt scaling for each label, and the probability above which the label is given.

    Attributes:
        curves: (n_classes, 3) coefficients of a label's score, the best other score, and 1.
        at_least_one: Whether every training row had a label, so that the best is always given.
        correction: (3,) coefficients that bend the log odds of every label.
    """

    curves: Array
    thresholds: Array
    at_least_one: bool
    correction: Array = field(default_factory=lambda: NO_CORRECTION)

    @classmethod
    def unfitted(cls, scale: float, truth: Array) -> MultiLabelCalibration:
        labels = truth.shape[1]
        curves = np.tile([scale, 0.0, 0.0], (labels, 1))
        return cls(curves, np.full(labels, 0.5), bool(truth.any(axis=1).all()))

    def fit(
        self, scores: Array, truth: Array, weights: Array | None = None
    ) -> MultiLabelCalibration:
        """The rows' `weights` move the thresholds, and leave the probabilities alone."""
        truth = truth[:, : scores.shape[1]]
        fitted, probabilities = self._fit(scores, truth, np.ones(len(truth)))
        if weights is None:
            return fitted
        # Each label is given to as many rows as its weighted probabilities would give it to.
        weighted, its_probabilities = self._fit(scores, truth, weights / weights.mean())
        given = (its_probabilities >= weighted.thresholds).sum(axis=0)
        last = np.sort(probabilities, axis=0)[-given, np.arange(len(given))]
        return replace(fitted, thresholds=np.where(given, last, fitted.thresholds))

    def _fit(
        self, scores: Array, truth: Array, weights: Array
    ) -> tuple[MultiLabelCalibration, Array]:
        curves, correction = fit_curves(scores, truth, weights, self.curves[0])
        probabilities = apply_curves(scores, curves, correction)
        thresholds = np.where(truth.any(axis=0), f1_thresholds(probabilities), self.thresholds)
        return replace(
            self, curves=curves, correction=correction, thresholds=thresholds
        ), probabilities

    def _assess(self, scores: Array, familiarity: Array) -> Assessment:
        probabilities = apply_curves(scores, self.curves, self.correction)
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
    recall = dict(state.get("recall", {}))
    if not all(type(at) is int and 0 <= at < classes and 0 < p < 1 for at, p in recall.items()):
        raise ValueError("a threshold for recall is out of range")
    conflicts = checked_conflicts(state.get("conflicts", NO_CONFLICTS), classes)
    shared: dict[str, Any] = {"conflicts": conflicts, "recall": recall}
    shared["has_templates"] = bool(state.get("has_templates"))
    if multilabel:
        curves = checked_array(state["curves"], np.float64, (classes, 3))
        thresholds = checked_array(state["thresholds"], np.float64, (classes,))
        shared["correction"] = checked_array(
            state.get("correction", NO_CORRECTION), np.float64, (3,)
        )
        return MultiLabelCalibration(curves, thresholds, bool(state["at_least_one"]), **shared)
    scale, least_evidence, rows = state["scale"], state["least_evidence"], int(state["rows"])
    weights, shift = state.get("class_weights"), float(state.get("shift", 0))
    if weights is not None and checked_array(weights, np.float64, (classes,)).min() <= 0:
        raise ValueError("a class's weight is out of range")
    if not (0 < scale < LARGEST and abs(least_evidence) + abs(shift) < LARGEST and rows >= 0):
        raise ValueError("the calibration is out of range")
    correction = checked_array(state["correction"], np.float64, (4,))
    return SingleLabelCalibration(
        float(scale), correction, float(least_evidence), rows, weights, shift, **shared
    )


def _revised(assessment: Assessment, probabilities: Array, chosen: Array) -> Assessment:
    """With other probabilities or labels. Confidence keeps its discount for unfamiliar text."""
    rows, best = np.arange(len(chosen)), chosen
    if chosen.ndim == 2:
        best = (probabilities + chosen).argmax(axis=1)
    before, after = assessment.probabilities[rows, assessment.best], probabilities[rows, best]
    confidence = assessment.confidence * (after.clip(TINY) / before.clip(TINY))
    return Assessment(probabilities, best, chosen, np.minimum(confidence, 1))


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


def _fit_least_evidence(evidence: Array) -> float:
    least = float(evidence.min()) - LARGEST_LOG_ODDS / 2
    for _ in range(100):
        least += (step := math.log(NONE_OF_THESE / sigmoid(least - evidence).mean()))
        if abs(step) < 0.01:
            break
    return least
