"""What a model gives: arrays for many rows, or a `Result` for each."""

import math
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.levels import Hierarchy


class Assessment(NamedTuple):
    """A model's predictions for some rows.

    Attributes:
        probabilities: (n_rows, n_classes).
        best: The column of each row's best label. With weights or a promised recall, that need
            not be the most probable.
        chosen: The same as `best` or, for multi-label data, a row of booleans.
        confidence: The chance that the best label is right; 0 if nothing in the text is known.
    """

    probabilities: Array
    best: Array
    chosen: Array
    confidence: Array

    def take(self, rows: Array) -> Assessment:
        return Assessment(*(array[rows] for array in self))


class Thresholds(NamedTuple):
    """When a label is given, and when the model abstains.

    Attributes:
        confidence: The least for any label that has none of its own in `by_label`.
        recall: By label, the probability from which it is given whatever the confidence.
    """

    confidence: float
    by_label: dict[Any, float]
    recall: dict[Any, float]

    def accepts(self, label: Any, confidence: float, probability: float) -> bool:
        return confidence > 0 and (
            confidence >= self.by_label.get(label, self.confidence)
            or probability >= self.recall.get(label, math.inf)
        )


# pandas makes a row of a dataclass.
@dataclass(init=False, repr=False, eq=False)
class Result:
    """A model's prediction for one text.

    Attributes:
        label: The best label, or None if the model abstains. With levels, it is the finest label
            on the best path that is sure enough.
        labels: Every label given, best first: at most one unless the model is multi-label.
        confidence: The chance that this label is right or, if there is none, that the best is.
    """

    __slots__ = ("_classes", "_probabilities", "confidence", "label", "labels")

    label: Any
    labels: list[Any]
    confidence: float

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

    def to_dict(self) -> dict[str, Any]:
        """Its attributes and `scores`, as plain data that JSON can hold."""
        return asdict(self) | {"scores": self.scores}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and all(
            getattr(self, name) == getattr(other, name)
            for name in ("labels", "confidence", "scores")
        )

    def __repr__(self) -> str:
        answer = f"labels={self.labels!r}" if len(self.labels) > 1 else f"label={self.label!r}"
        return f"Result({answer}, confidence={self.confidence:.3f})"


def results_of(assessment: Assessment, classes: Array, thresholds: Thresholds) -> list[Result]:
    results, accepts = [], thresholds.accepts
    for row, confidence in enumerate(assessment.confidence.tolist()):
        probabilities, best = assessment.probabilities[row], assessment.best.item(row)
        if assessment.chosen.ndim == 1:
            label = classes.item(best)
            labels = [label] if accepts(label, confidence, probabilities.item(best)) else []
        else:
            chosen = np.flatnonzero(assessment.chosen[row])
            chosen = chosen[np.argsort(-probabilities[chosen], kind="stable")]
            pairs = zip(classes[chosen].tolist(), probabilities[chosen].tolist(), strict=True)
            given = {label: p for label, p in pairs if accepts(label, min(confidence, p), p)}
            if labels := list(given):  # The best label's own threshold may have dropped it.
                confidence *= given[labels[0]] / probabilities.item(best)
        results.append(Result(labels, confidence, classes, probabilities))
    return results


def results_by_level(
    assessment: Assessment, classes: Array, thresholds: Thresholds, hierarchy: Hierarchy
) -> list[Result]:
    """As `results_of`, but a coarser label stands in for one that is not sure enough."""
    probabilities, best, _, confidence = assessment
    by_level = hierarchy.confidence(probabilities, best, confidence).tolist()
    results = []
    for row, ancestors in enumerate(hierarchy.ancestors[best].tolist()):
        labels, sure = [], confidence.item(row)
        for column, its_confidence in zip(ancestors[::-1], by_level[row][::-1], strict=True):
            # Only the best label itself can be demanded by a recall.
            probability = probabilities.item(row, column) if column == best.item(row) else 0.0
            if thresholds.accepts(label := hierarchy.labels[column], its_confidence, probability):
                labels, sure = [label], its_confidence
                break
        results.append(Result(labels, sure, classes, probabilities[row]))
    return results
