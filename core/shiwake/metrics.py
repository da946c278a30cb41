"""How good a set of predictions is."""

import math
from collections import Counter
from typing import Any, TypedDict, cast, get_type_hints

import numpy as np

from shiwake.arrays import Array
from shiwake.calibration import Assessment

PRECISIONS = (0.8, 0.9, 0.95, 0.99)
CONFUSIONS_SHOWN = 20
CALIBRATION_BINS = 15
Z_95 = 1.959964


class Evaluation(TypedDict):
    """Scores from 0 to 1. A multi-label row is accurate only if all its labels are right."""

    rows: int
    accuracy: float
    accuracy_interval: list[float]
    baseline: float
    macro_f1: float
    micro_f1: float
    calibration_error: float
    classes: list[dict[str, Any]]
    confusions: list[dict[str, Any]]
    coverage: list[dict[str, Any]]


def checked_evaluation(saved: Any) -> Evaluation:
    """An evaluation from a model file. Raises ValueError or TypeError if it is unsound."""
    fields = get_type_hints(Evaluation)
    low, high = map(float, saved["accuracy_interval"])
    checked: Any = {name: kind(saved[name]) for name, kind in fields.items()}
    return cast(Evaluation, checked | {"accuracy_interval": [low, high]})


def measure(truth: Array, assessment: Assessment, labels: list[Any]) -> Evaluation:
    """Score an assessment. `labels` may go on past the model's classes, with ones it never saw."""
    chosen, rows = _widen(assessment.chosen, truth), len(truth)
    right = best_is_right = is_right(chosen, truth)
    if truth.ndim == 2:
        best_is_right = truth[np.arange(rows), assessment.best]
        hits, given, actual = (flags.sum(0) for flags in (chosen & truth, chosen, truth))
        commonest = max(Counter(map(bytes, truth)).values())
        mistakes = Counter[tuple[int, int]]()
    else:
        hits, given, actual = (
            np.bincount(codes, minlength=len(labels)) for codes in (truth[right], chosen, truth)
        )
        commonest = actual.max()
        mistakes = Counter(zip(truth[~right].tolist(), chosen[~right].tolist(), strict=True))
    classes = [
        _class_scores(*counts)
        for counts in zip(labels, hits.tolist(), given.tolist(), actual.tolist(), strict=True)
        if any(counts[1:])
    ]
    return Evaluation(
        rows=rows,
        accuracy=float(right.mean()),
        accuracy_interval=_wilson_interval(float(right.mean()), rows),
        baseline=float(commonest / rows),
        macro_f1=sum(each["f1"] for each in classes) / max(len(classes), 1),
        micro_f1=float(2 * hits.sum() / max(given.sum() + actual.sum(), 1)),
        calibration_error=_calibration_error(assessment.confidence, best_is_right),
        classes=classes,
        confusions=[
            {"label": labels[label], "predicted": labels[predicted], "rows": count}
            for (label, predicted), count in mistakes.most_common(CONFUSIONS_SHOWN)
        ],
        coverage=_coverage(assessment.confidence, best_is_right),
    )


def is_right(chosen: Array, truth: Array) -> Array:
    same: Array = _widen(chosen, truth) == truth
    return same if truth.ndim == 1 else np.asarray(same.all(axis=1))


def _widen(chosen: Array, truth: Array) -> Array:
    """Add columns for the labels that a multi-label model never saw, and so never chose."""
    if truth.ndim == 1:
        return chosen
    return np.pad(chosen, ((0, 0), (0, truth.shape[1] - chosen.shape[1])))


def _class_scores(label: Any, hits: int, given: int, actual: int) -> dict[str, Any]:
    return {
        "label": label,
        "precision": hits / max(given, 1),
        "recall": hits / max(actual, 1),
        "f1": 2 * hits / (given + actual),
        "rows": actual,
    }


def _wilson_interval(share: float, rows: int) -> list[float]:
    pull = Z_95**2 / rows
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return [max(centre - reach, 0.0), min(centre + reach, 1.0)]


def _calibration_error(confidence: Array, right: Array) -> float:
    """The mean gap between confidence and accuracy, over equally wide bins of confidence."""
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(np.int64)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def _coverage(confidence: Array, right: Array) -> list[dict[str, Any]]:
    """For each precision, the most rows that a threshold on confidence can accept."""
    order = np.argsort(-confidence, kind="stable")
    ordered = confidence[order]
    precisions = np.cumsum(right[order]) / np.arange(1, len(order) + 1)
    # A threshold cannot part equal confidences, nor accept a row that has none.
    can_cut = ordered > np.append(ordered[1:], 0)
    coverage = []
    for precision in PRECISIONS:
        cuts = np.flatnonzero(can_cut & (precisions >= precision))
        accepted = int(cuts[-1]) + 1 if len(cuts) else 0
        threshold = float(ordered[accepted - 1]) if accepted else None
        coverage.append(
            {"precision": precision, "accepted": accepted / len(order), "min_confidence": threshold}
        )
    return coverage
