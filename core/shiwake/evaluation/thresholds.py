"""The confidence below which a model must abstain, for its answers to have a given precision."""

import math
from collections.abc import Iterator
from typing import Any, TypedDict

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.wording import counted, listed
from shiwake.data.predictions import Assessment
from shiwake.errors import SettingsError
from shiwake.evaluation.metrics import (
    CoverageCurve,
    LabelCounts,
    coverage_curve,
    coverage_pieces,
    format_threshold,
    wilson_interval,
)
from shiwake.evaluation.sorted_answers import SortedAnswers

FEW_ACCEPTED = 0.5
SHOWN = 5
AUDIT = "Wrong labels are a common cause: `shiwake audit` lists the likeliest."


class PrecisionThreshold(TypedDict):
    """A threshold, and how it did on some rows.

    Attributes:
        precision: The share of the labels given that is meant to be right.
        min_confidence: None if the precision is out of reach. No row is then accepted.
        accepted: The share of the rows that get a label.
        achieved: The share of those labels that are right, or None if none is given.
        within_reach: The highest precision that these rows can vouch for.
        short: The `label`, `precision` and `rows` of each that has less precision, worst first.
        never_given: The labels that these rows have, and that no accepted row is given.
    """

    precision: float
    min_confidence: float | None
    accepted: float
    achieved: float | None
    within_reach: float
    short: list[dict[str, Any]]
    never_given: list[Any]


def fit_threshold(
    precision: float, truth: Array, assessed: Assessment, labels: list[Any]
) -> PrecisionThreshold:
    """The lowest threshold at which held-out rows show the precision, with a margin for chance."""
    _, _, confidence, right = _labels_given(truth, assessed)
    curve = coverage_curve(confidence, right)
    enough = curve.min_confidence[_lower_bounds(curve, len(right)) >= precision]
    trial = ThresholdScorer(precision, float(enough[-1]) if len(enough) else None)
    trial.add(truth, assessed, labels)
    return trial.result(labels)


class ThresholdScorer:
    """How a threshold does on some rows, which can be taken a batch at a time."""

    def __init__(self, precision: float, threshold: float | None) -> None:
        self._precision, self._threshold = precision, threshold
        self._rows = self._accepted = 0
        self._counts = LabelCounts()
        self._answers = SortedAnswers()

    def add(self, truth: Array, assessed: Assessment, labels: list[Any]) -> None:
        rows, columns, confidence, right = _labels_given(truth, assessed)
        kept = confidence >= (math.inf if self._threshold is None else self._threshold)
        self._rows += len(truth)
        self._accepted += len(np.unique(rows[kept]))
        self._counts.add(columns[kept & right], columns[kept], truth, labels)
        self._answers.add(confidence, right)

    def result(self, labels: list[Any]) -> PrecisionThreshold:
        given, actual, answers = self._counts.given, self._counts.actual, self._answers
        precisions = self._counts.scores(labels)[0].tolist()
        short = [
            {"label": label, "precision": precision, "rows": given[label]}
            for label, precision in zip(labels, precisions, strict=True)
            if given[label] and precision < self._precision
        ]
        bounds = (_lower_bounds(piece, answers.count) for piece in coverage_pieces(answers))
        return PrecisionThreshold(
            precision=self._precision,
            min_confidence=self._threshold,
            accepted=self._accepted / max(self._rows, 1),
            achieved=self._counts.hits.total() / given.total() if given else None,
            within_reach=max(float(piece.max(initial=0)) for piece in bounds),
            short=sorted(short, key=lambda scores: scores["precision"]),
            never_given=[label for label in labels if actual[label] and not given[label]],
        )


def checked_threshold(saved: Any) -> PrecisionThreshold:
    """A promise from a model file. Raises ValueError, TypeError or KeyError if it is unsound."""
    promise: PrecisionThreshold = saved
    if not (0 < promise["precision"] < 1 and 0 <= (promise["min_confidence"] or 0) <= 1):
        raise ValueError("the promised precision is out of range")
    list(format_promise(promise))  # Putting it into words tries every other part.
    return promise


def format_promise(promise: PrecisionThreshold) -> Iterator[str]:
    """What training found."""
    precision, threshold = _percent(promise), promise["min_confidence"]
    if threshold is None:
        most = math.floor(1000 * promise["within_reach"]) / 10
        yield (
            f"A precision of {precision} is out of reach, so the model abstains on every row. "
            f"The held-out rows can vouch for {most}% at most. More rows would help. {AUDIT}"
        )
        return
    yield (
        f"For a precision of {precision}, it abstains below a confidence of "
        f"{format_threshold(threshold)}. That {_accepted(promise, 'the held-out rows')}."
    )
    yield from _shortfalls(promise)


def format_promise_on_test(trial: PrecisionThreshold, rows: int) -> Iterator[str]:
    """Whether the promise was kept on so many test rows."""
    precision, achieved = _percent(trial), trial["achieved"]
    if trial["min_confidence"] is None:
        yield f"It abstains on every row, since training found a precision of {precision} too high."
        return
    verdict = ""
    if achieved is not None:
        _, most = wilson_interval(achieved, trial["accepted"] * rows)
        missed = (
            "missed, by more than chance" if most < trial["precision"] else "missed, within chance"
        )
        verdict = f" The promise was {'kept' if achieved >= trial['precision'] else missed}."
    yield f"Its threshold for {precision} {_accepted(trial, counted(rows, 'row'))}.{verdict}"
    yield from _shortfalls(trial)


def _percent(promise: PrecisionThreshold) -> str:
    return f"{100 * promise['precision']:g}%"


def _accepted(promise: PrecisionThreshold, rows: str) -> str:
    right = "" if promise["achieved"] is None else f", and {promise['achieved']:.1%} were right"
    return f"accepted {promise['accepted']:.1%} of {rows}{right}"


def _shortfalls(promise: PrecisionThreshold) -> Iterator[str]:
    if short := promise["short"]:
        worst = (f"{one['label']!r} ({one['precision']:.0%} of {one['rows']:,})" for one in short)
        shown = ", ".join([*worst][:SHOWN]) + (", ..." if short[SHOWN:] else ".")
        yield f"{counted(len(short), 'label')} fell short of {_percent(promise)}: {shown}"
    if never := promise["never_given"]:
        yield f"No row was accepted as {listed(never, SHOWN)}."
    if promise["accepted"] < FEW_ACCEPTED:
        yield f"That leaves most rows to a person. {AUDIT}"


def _labels_given(truth: Array, assessed: Assessment) -> tuple[Array, Array, Array, Array]:
    """Each label given: its row, its column, the threshold that it needs, and if it is right."""
    if truth.ndim == 1:
        return np.arange(len(truth)), assessed.best, assessed.confidence, assessed.best == truth
    rows, columns = np.nonzero(assessed.chosen)
    confidence = np.minimum(assessed.probabilities[rows, columns], assessed.confidence[rows])
    return rows, columns, confidence, truth[rows, columns]


def _lower_bounds(curve: CoverageCurve, answers: int) -> Array:
    """The least that the precision may be at each threshold."""
    bounds: Array = wilson_interval(curve.precision, curve.accepted * answers)[0]
    return bounds


def min_confidence_of(given: float | None, promise: PrecisionThreshold | None) -> float:
    """The threshold that the caller gave, or else the model's own."""
    if given is None:
        return (promise["min_confidence"] or math.inf) if promise else 0.0
    if not (isinstance(given, (float, int, np.floating)) and 0 <= given <= 1):
        raise SettingsError(f"min_confidence must be from 0 to 1, not {given!r}.")
    return given
