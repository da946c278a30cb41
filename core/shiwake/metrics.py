"""How good a set of predictions is."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypedDict, cast, get_type_hints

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


class CalibrationCurve(NamedTuple):
    """For each bin of confidence that has any rows: their number, and their two means."""

    rows: Array
    confidence: Array
    accuracy: Array


class CoverageCurve(NamedTuple):
    """For each threshold, falling: the share of rows that it accepts, and how many are right."""

    min_confidence: Array
    accepted: Array
    precision: Array


def checked_evaluation(saved: Any) -> Evaluation:
    """An evaluation from a model file. Raises ValueError or TypeError if it is unsound."""
    fields = get_type_hints(Evaluation)
    low, high = map(float, saved["accuracy_interval"])
    checked: Any = {name: kind(saved[name]) for name, kind in fields.items()}
    return cast(Evaluation, checked | {"accuracy_interval": [low, high]})


def measure(truth: Array, assessment: Assessment, labels: list[Any]) -> Evaluation:
    """Score an assessment. `labels` may go on past the model's classes, with ones it never saw."""
    chosen, rows = widen(assessment.chosen, truth), len(truth)
    right, best_right = is_right(chosen, truth), best_is_right(assessment, truth)
    if truth.ndim == 2:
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
        accuracy_interval=wilson_interval(right.mean(), rows).tolist(),
        baseline=float(commonest / rows),
        macro_f1=sum(each["f1"] for each in classes) / max(len(classes), 1),
        micro_f1=float(2 * hits.sum() / max(given.sum() + actual.sum(), 1)),
        calibration_error=_calibration_error(calibration_curve(assessment.confidence, best_right)),
        classes=classes,
        confusions=[
            {"label": labels[label], "predicted": labels[predicted], "rows": count}
            for (label, predicted), count in mistakes.most_common(CONFUSIONS_SHOWN)
        ],
        coverage=_coverage(coverage_curve(assessment.confidence, best_right)),
    )


def is_right(chosen: Array, truth: Array) -> Array:
    same: Array = widen(chosen, truth) == truth
    return same if truth.ndim == 1 else np.asarray(same.all(axis=1))


def best_is_right(assessment: Assessment, truth: Array) -> Array:
    """Whether each row has its best label, which is what confidence is the chance of."""
    best = assessment.best
    right: Array = best == truth if truth.ndim == 1 else truth[np.arange(len(best)), best]
    return right


def widen(chosen: Array, truth: Array) -> Array:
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


def wilson_interval(share: Any, rows: Any) -> Array:
    """The least and the most that the true share may be, at 95% confidence."""
    pull = Z_95**2 / rows
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    interval: Array = np.clip([centre - reach, centre + reach], 0, 1)
    return interval


def calibration_curve(confidence: Array, right: Array) -> CalibrationCurve:
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(np.int64)
    _, bins, rows = np.unique(bins, return_inverse=True, return_counts=True)
    return CalibrationCurve(rows, *(np.bincount(bins, each) / rows for each in (confidence, right)))


def _calibration_error(curve: CalibrationCurve) -> float:
    return float(np.average(np.abs(curve.confidence - curve.accuracy), weights=curve.rows))


def coverage_curve(confidence: Array, right: Array) -> CoverageCurve:
    order = np.argsort(-confidence, kind="stable")
    ordered, accepted = confidence[order], np.arange(1, len(order) + 1)
    precision = np.cumsum(right[order]) / accepted
    # A threshold cannot part equal confidences, nor accept a row that has none.
    can_cut = ordered > np.append(ordered[1:], 0)
    return CoverageCurve(ordered[can_cut], accepted[can_cut] / len(order), precision[can_cut])


def _coverage(curve: CoverageCurve) -> list[dict[str, Any]]:
    """For each precision, the most rows that a threshold on confidence can accept."""
    coverage = []
    for precision in PRECISIONS:
        cuts = np.flatnonzero(curve.precision >= precision)
        accepted = float(curve.accepted[cuts[-1]]) if len(cuts) else 0.0
        threshold = float(curve.min_confidence[cuts[-1]]) if len(cuts) else None
        coverage.append({"precision": precision, "accepted": accepted, "min_confidence": threshold})
    return coverage


def weakest_first(classes: Iterable[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    # A label that the data lacks scores nothing, which shows no weakness.
    return sorted(classes, key=lambda scores: (not scores["rows"], scores["f1"]))


def spell_accuracy(scores: Mapping[str, Any]) -> str:
    low, high = scores["accuracy_interval"]
    return f"{scores['accuracy']:.1%} (95% interval {low:.1%} to {high:.1%})"


def spell_threshold(confidence: float | None) -> str:
    # Rounded up, it would turn away some of the rows that it is said to accept.
    return "out of reach" if confidence is None else f"{int(confidence * 10_000) / 10_000:.4f}"
