"""The answer for one text."""

import math
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake.errors import SettingsError
from shiwake.evaluation.thresholds import PrecisionThreshold
from shiwake.pipeline.calibration import Assessment


class Result:
    """What a model makes of one text.

    Attributes:
        label: The best label, or None if the model abstains.
        labels: Every label given, best first: at most one unless the model is multi-label.
        confidence: The chance that the best label is right.
    """

    __slots__ = ("_classes", "_probabilities", "confidence", "label", "labels")

    def __init__(
        self, labels: list[Any], confidence: float, classes: Array, probabilities: Array
    ) -> None:
        self.label = labels[0] if labels else None
        self.labels = labels
        self.confidence = confidence
        self._classes = classes
        self._probabilities = probabilities

    @property
    def scores(self) -> dict[Any, float]:
        """The probability of every label, best first."""
        order = np.argsort(-self._probabilities, kind="stable")
        labels, probabilities = self._classes[order].tolist(), self._probabilities[order].tolist()
        return dict(zip(labels, probabilities, strict=True))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and all(
            getattr(self, name) == getattr(other, name)
            for name in ("labels", "confidence", "scores")
        )

    def __repr__(self) -> str:
        answer = f"labels={self.labels!r}" if len(self.labels) > 1 else f"label={self.label!r}"
        return f"Result({answer}, confidence={self.confidence:.3f})"


def results_of(
    assessment: Assessment,
    classes: Array,
    min_confidence: float | None,
    promise: PrecisionThreshold | None,
) -> list[Result]:
    least = _threshold(min_confidence, promise)
    results = []
    for row, confidence in enumerate(assessment.confidence.tolist()):
        probabilities = assessment.probabilities[row]
        if confidence == 0 or confidence < least:
            labels = []
        elif assessment.chosen.ndim == 1:
            labels = [classes.item(assessment.best[row])]
        else:
            given = np.flatnonzero(assessment.chosen[row] & (probabilities >= least))
            labels = classes[given[np.argsort(-probabilities[given], kind="stable")]].tolist()
        results.append(Result(labels, confidence, classes, probabilities))
    return results


def _threshold(min_confidence: float | None, promise: PrecisionThreshold | None) -> float:
    if min_confidence is None:
        return (promise["min_confidence"] or math.inf) if promise else 0.0
    if not (isinstance(min_confidence, (float, int, np.floating)) and 0 <= min_confidence <= 1):
        raise SettingsError(f"min_confidence must be from 0 to 1, not {min_confidence!r}.")
    return min_confidence
