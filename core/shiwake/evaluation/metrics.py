"""How good a set of predictions is."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import compress
from typing import Any, NamedTuple, NotRequired, TypedDict, cast, get_type_hints

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.wording import counted
from shiwake.data.levels import Hierarchy, has_levels
from shiwake.data.predictions import Assessment
from shiwake.evaluation.intervals import design_effect, wilson_interval
from shiwake.evaluation.probability_metrics import (
    BY_LABEL,
    PROBABILITY_METRICS,
    ProbabilityScorer,
    worth_showing,
)
from shiwake.evaluation.thresholds import GRID, Answers, no_counts, precision_threshold

PRECISIONS = (0.8, 0.9, 0.95, 0.99)
CONFUSIONS_SHOWN = 20
CALIBRATION_BINS = 15


class Evaluation(TypedDict):
    """Scores from 0 to 1, but for the log loss.

    A multi-label row is accurate only if all its labels are right. A metric of probabilities is
    None where it is undefined, or if the model's file is from before it was measured.
    """

    rows: int
    accuracy: float
    accuracy_interval: list[float]
    baseline: float
    macro_f1: float
    micro_f1: float
    calibration_error: float
    average_precision: float | None
    roc_auc: float | None
    log_loss: float | None
    top_2_accuracy: float | None
    top_3_accuracy: float | None
    top_5_accuracy: float | None
    classes: list[dict[str, Any]]
    confusions: list[dict[str, Any]]
    coverage: list[dict[str, Any]]
    levels: NotRequired[list[dict[str, Any]]]


class CalibrationCurve(NamedTuple):
    """For each bin of confidence that has any rows: their number, and their two means."""

    rows: Array
    confidence: Array
    accuracy: Array


def checked_evaluation(saved: Any) -> Evaluation:
    """An evaluation from a model file. Raises ValueError or TypeError if it is unsound."""
    fields = get_type_hints(Evaluation)
    low, high = map(float, saved["accuracy_interval"])
    checked: Any = {}
    for name, kind in fields.items():
        if name in PROBABILITY_METRICS:
            checked[name] = None if saved.get(name) is None else float(saved[name])
        elif name != "levels":
            checked[name] = kind(saved[name])
    if "levels" in saved:
        checked["levels"] = list(saved["levels"])
        format_levels(checked)  # Putting them into words tries every part.
    return cast(Evaluation, checked | {"accuracy_interval": [low, high]})


def measure(
    truth: Array, assessment: Assessment, labels: list[Any], clusters: Array | None = None
) -> Evaluation:
    """Score an assessment. `labels` may go on past the model's classes, with ones it never saw.

    Args:
        clusters: Equal for rows that may be right or wrong together, which widens every margin.
    """
    accumulator = MetricAccumulator()
    accumulator.add(truth, assessment, labels, clusters)
    return accumulator.scores(labels)


class MetricAccumulator:
    """The counts that an `Evaluation` is made from. They can be taken a batch at a time."""

    def __init__(self) -> None:
        self.rows = self._right = 0
        self._effective_rows = 0.0
        self._counts = LabelCounts()
        self._label_sets, self._mistakes = Counter[frozenset[Any]](), Counter[tuple[Any, Any]]()
        self._bins = np.zeros((3, CALIBRATION_BINS))
        self._by_threshold = no_counts()
        self._by_level = defaultdict[int, LabelCounts](LabelCounts)
        self._probabilities = ProbabilityScorer()

    def add(
        self, truth: Array, assessment: Assessment, labels: list[Any], clusters: Array | None
    ) -> None:
        chosen = widen(assessment.chosen, truth)
        right, best_right = is_right(chosen, truth), best_is_right(assessment, truth)
        self.rows += len(truth)
        self._effective_rows += len(truth) / design_effect(right, clusters, assessment.confidence)
        self._right += int(right.sum())
        self._counts.add(chosen & truth if truth.ndim == 2 else truth[right], chosen, truth, labels)
        if truth.ndim == 2:
            for flags, rows in Counter(map(bytes, truth)).items():
                self._label_sets[frozenset(compress(labels, flags))] += rows
        else:
            pairs = zip(truth[~right].tolist(), chosen[~right].tolist(), strict=True)
            self._mistakes.update((labels[actual], labels[given]) for actual, given in pairs)
        _add_to_bins(self._bins, assessment.confidence, best_right)
        self._by_threshold += Answers.of(truth, assessment, labels).on_grid()
        self._probabilities.add(truth, assessment.probabilities)
        if has_levels(labels):
            self._add_levels(truth, chosen, Hierarchy(labels))

    def _add_levels(self, truth: Array, chosen: Array, hierarchy: Hierarchy) -> None:
        """A level is scored on the rows whose true path reaches it."""
        for level, ancestors in enumerate(hierarchy.ancestors.T, 1):
            if (reached := ancestors[truth] >= 0).any():
                actual, given = ancestors[truth[reached]], ancestors[chosen[reached]]
                hits = actual[actual == given]
                self._by_level[level].add(hits, given[given >= 0], actual, hierarchy.labels)

    def scores(self, labels: list[Any]) -> Evaluation:
        """`labels` are those of all the batches, in order."""
        rows, counts, effect = self.rows, self._counts, self.rows / self._effective_rows
        given, actual = counts.given, counts.actual
        ranked = self._probabilities.scores(labels, actual)
        means = ranked.means()
        by_label = zip(labels, *(each.tolist() for each in counts.scores(labels)), strict=True)
        classes = [
            {
                "label": label,
                "precision": precision,
                "recall": recall,
                "f1": f1,
                "rows": actual[label],
                **ranked.by_label.get(label, dict.fromkeys(BY_LABEL)),
            }
            for label, precision, recall, f1 in by_label
            if given[label] or actual[label]
        ]
        scores = Evaluation(
            rows=rows,
            accuracy=self._right / rows,
            accuracy_interval=wilson_interval(self._right / rows, rows / effect).tolist(),
            baseline=max((self._label_sets or actual).values()) / rows,
            macro_f1=sum(each["f1"] for each in classes) / max(len(classes), 1),
            micro_f1=float(
                precision_recall_f1(counts.hits.total(), given.total(), actual.total())[2]
            ),
            calibration_error=_calibration_error(_curve_of(self._bins)),
            average_precision=means["average_precision"],
            roc_auc=means["roc_auc"],
            log_loss=means["log_loss"],
            top_2_accuracy=means["top_2_accuracy"],
            top_3_accuracy=means["top_3_accuracy"],
            top_5_accuracy=means["top_5_accuracy"],
            classes=classes,
            confusions=[
                {"label": label, "predicted": predicted, "rows": count}
                for (label, predicted), count in self._mistakes.most_common(CONFUSIONS_SHOWN)
            ],
            coverage=[_coverage(self._by_threshold, rows, x, effect) for x in PRECISIONS],
        )
        if levels := sorted(self._by_level):
            scores["levels"] = [_level_scores(x, self._by_level[x], effect) for x in levels]
        return scores


class LabelCounts:
    """For each label, how often it was rightly given, was given, and is true."""

    def __init__(self) -> None:
        self.hits, self.given, self.actual = Counter[Any](), Counter[Any](), Counter[Any]()

    def add(self, hits: Array, given: Array, actual: Array, labels: list[Any]) -> None:
        """Each holds indices into `labels`, or rows of booleans."""
        for counter, answers in (self.hits, hits), (self.given, given), (self.actual, actual):
            counts = answers.sum(axis=0) if answers.ndim == 2 else np.bincount(answers)
            counter.update({labels[at]: int(counts[at]) for at in np.flatnonzero(counts).tolist()})

    def scores(self, labels: list[Any]) -> tuple[Array, Array, Array]:
        counters = self.hits, self.given, self.actual
        return precision_recall_f1(*(np.array([each[x] for x in labels]) for each in counters))


def _level_scores(level: int, counts: LabelCounts, effect: float) -> dict[str, Any]:
    rows = counts.actual.total()
    accuracy = counts.hits.total() / rows
    return {
        "level": level,
        "rows": rows,
        "accuracy": accuracy,
        "accuracy_interval": wilson_interval(accuracy, rows / effect).tolist(),
        "macro_f1": float(counts.scores(sorted(counts.actual | counts.given))[2].mean()),
    }


def precision_recall_f1(hits: Any, given: Any, actual: Any) -> tuple[Array, Array, Array]:
    """From counts, or arrays of counts. A score with nothing to divide by is 0."""
    return (
        hits / np.maximum(given, 1),
        hits / np.maximum(actual, 1),
        2 * hits / np.maximum(given + actual, 1),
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


def calibration_curve(confidence: Array, right: Array) -> CalibrationCurve:
    _add_to_bins(sums := np.zeros((3, CALIBRATION_BINS)), confidence, right)
    return _curve_of(sums)


def _add_to_bins(sums: Array, confidence: Array, right: Array) -> None:
    """Row by row, so that no sum is rounded differently for being taken in batches."""
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(np.int64)
    for its_sums, values in zip(sums, (np.ones(len(bins)), confidence, right), strict=True):
        np.add.at(its_sums, bins, values.astype(np.float64))


def _curve_of(sums: Array) -> CalibrationCurve:
    rows, confidence, right = sums[:, sums[0] > 0]
    return CalibrationCurve(rows.astype(np.int64), confidence / rows, right / rows)


def _calibration_error(curve: CalibrationCurve) -> float:
    return float(np.average(np.abs(curve.confidence - curve.accuracy), weights=curve.rows))


def _coverage(counts: Array, rows: int, precision: float, effect: float) -> dict[str, Any]:
    """The threshold that a promise of this precision would take, and what it accepts."""
    threshold = precision_threshold(counts, precision, effect).threshold
    given, right, accepted = (
        counts[:3, GRID.searchsorted(threshold)].tolist() if threshold else [0] * 3
    )
    return {
        "precision": precision,
        "accepted": accepted / rows,
        "achieved": right / given if given else None,
        "min_confidence": threshold,
    }


def weakest_first(classes: Iterable[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    # A label that the data lacks scores nothing, which shows no weakness.
    return sorted(classes, key=lambda scores: (not scores["rows"], scores["f1"]))


def format_accuracy(scores: Mapping[str, Any]) -> str:
    low, high = scores["accuracy_interval"]
    return f"{scores['accuracy']:.1%} (95% interval {low:.1%} to {high:.1%})"


def format_levels(scores: Mapping[str, Any]) -> list[tuple[str, str]]:
    """The name and the scores of each level, if the labels have any."""
    return [
        (
            f"Level {each['level']}",
            f"{format_accuracy(each)} of {counted(each['rows'], 'row')}, "
            f"macro F1 {each['macro_f1']:.3f}",
        )
        for each in scores.get("levels", ())
    ]


def format_probability_metrics(scores: Mapping[str, Any]) -> list[tuple[str, str]]:
    """The name and value of each that was measured and that says something."""
    return [
        (name[0].upper() + name[1:], f"{scores[metric]:.3f}")
        for metric, name in worth_showing(len(scores["classes"])).items()
        if scores[metric] is not None
    ]
