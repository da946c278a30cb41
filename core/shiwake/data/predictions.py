"""What a model gives: arrays for many rows, or a `Result` for each."""

from typing import Any, NamedTuple

import numpy as np

from shiwake._util.arrays import Array


class Assessment(NamedTuple):
    """A model's predictions for some rows.

    Attributes:
        probabilities: (n_rows, n_classes).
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


class Result:
    """A model's prediction for one text.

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


def results_of(assessment: Assessment, classes: Array, threshold: float) -> list[Result]:
    results = []
    for row, confidence in enumerate(assessment.confidence.tolist()):
        probabilities = assessment.probabilities[row]
        if confidence == 0 or confidence < threshold:
            labels = []
        elif assessment.chosen.ndim == 1:
            labels = [classes.item(assessment.best[row])]
        else:
            given = np.flatnonzero(assessment.chosen[row] & (probabilities >= threshold))
            labels = classes[given[np.argsort(-probabilities[given], kind="stable")]].tolist()
        results.append(Result(labels, confidence, classes, probabilities))
    return results
