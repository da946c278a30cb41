"""A promised precision or recall: setting its thresholds, and scoring them on rows."""

import math
from collections.abc import Mapping
from typing import Any, Literal, NotRequired, TypedDict, cast

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.levels import has_levels, with_coarser
from shiwake.data.predictions import Assessment, Thresholds
from shiwake.errors import SettingsError
from shiwake.evaluation.intervals import design_effect
from shiwake.evaluation.metrics import LabelCounts
from shiwake.evaluation.thresholds import (
    Answers,
    Choice,
    falls_short,
    no_counts,
    precision_threshold,
    raised_threshold,
    recall_threshold,
)

Measure = Literal["precision", "recall"]
_NO_THRESHOLDS = Thresholds(0.0, {}, {})


class LabelPromise(TypedDict):
    """What was asked for one label.

    Attributes:
        threshold: On confidence for precision, and on probability for recall. None if out of reach.
        achieved: The measure, over the `rows` that were given the label or that have it.
    """

    label: Any
    measure: Measure
    target: float
    threshold: float | None
    within_reach: float
    achieved: float | None
    rows: int


class PrecisionThreshold(TypedDict):
    """A model's thresholds, and how they did on some rows.

    Attributes:
        precision: The share of all the labels given that is meant to be right, if one was asked.
        min_confidence: None if that precision is out of reach. No row is then accepted.
        accepted: The share of the rows that get a label.
        achieved: The share of those labels that are right, or None if none is given.
        within_reach: The highest precision that these rows can vouch for.
        short: The `label`, `precision` and `rows` of each that has less precision, worst first.
        never_given: The labels that these rows have, and that no accepted row is given.
        raised: The `label` and higher `min_confidence` of each that was shown to fall short.
        labels: The promises for single labels.
        coarser: With levels, the share of the rows that get a coarser label than their best.
    """

    precision: float | None
    min_confidence: float | None
    accepted: float
    achieved: float | None
    within_reach: float
    short: list[dict[str, Any]]
    never_given: list[Any]
    raised: list[dict[str, Any]]
    labels: list[LabelPromise]
    coarser: NotRequired[float]


def thresholds_of(promise: PrecisionThreshold | None, given: float | None = None) -> Thresholds:
    """The `min_confidence` that the caller gave, or else the model's own thresholds."""
    if given is not None and not (isinstance(given, (float, int, np.floating)) and 0 <= given <= 1):
        raise SettingsError(f"min_confidence must be from 0 to 1, not {given!r}.")
    if given is not None or promise is None:
        return Thresholds(given, {}, {}) if given else _NO_THRESHOLDS
    if promise["min_confidence"] is None:
        return Thresholds(math.inf, {}, {})
    own = {each["label"]: each["min_confidence"] or math.inf for each in promise["raised"]}
    thresholds = Thresholds(promise["min_confidence"], own, {})
    for each in promise["labels"]:
        by_label = own if each["measure"] == "precision" else thresholds.recall
        by_label[each["label"]] = each["threshold"] or math.inf
    return thresholds


def accepted_answers(
    truth: Array, assessed: Assessment, labels: list[Any], thresholds: Thresholds
) -> Answers:
    """Those that `classify` gives."""
    answers, labels = Answers.of(truth, assessed, labels), with_coarser(labels)
    given = [labels[column] for column in answers.columns.tolist()]
    verdicts = map(thresholds.accepts, given, answers.confidence, answers.probability, strict=True)
    return answers.take(np.fromiter(verdicts, bool)).given()


def fit_recalls(
    targets: Mapping[int, float], truth: Array, probabilities: Array, clusters: Array | None
) -> dict[int, Choice]:
    """By column. With one label a row, a row that reaches two thresholds goes to the earlier."""
    choices, free = {}, np.ones(len(truth), bool)
    for column, target in targets.items():
        has = truth[:, column] if truth.ndim == 2 else truth == column
        own = (probabilities[:, column] * free)[has]
        found = own >= (recall_threshold(own, target).threshold or 0)
        effect = design_effect(found, None if clusters is None else clusters[has], own)
        choices[column] = recall_threshold(own, target, effect)
        if truth.ndim == 1:
            free &= probabilities[:, column] < (choices[column].threshold or math.inf)
    return choices


def label_promise(label: Any, measure: Measure, target: float, choice: Choice) -> LabelPromise:
    return LabelPromise(
        label=label,
        measure=measure,
        target=target,
        threshold=choice.threshold,
        within_reach=choice.within_reach,
        achieved=None,
        rows=0,
    )


def fit_promise(
    precision: float | None,
    by_column: Mapping[int, float],
    recalls: list[LabelPromise],
    held_out: tuple[Array, Assessment, list[Any]],
    clusters: Array | None,
) -> PrecisionThreshold:
    """The thresholds for an overall precision and for those of single labels.

    Args:
        held_out: The truth, an assessment that keeps the `recalls` already, and the labels.
    """
    answers, labels = Answers.of(*held_out), with_coarser(held_out[2])
    # An answer that a recall demands is given whatever the thresholds on confidence are.
    demanded = np.full(len(labels), math.inf)
    for each in recalls:
        demanded[labels.index(each["label"])] = each["threshold"] or math.inf
    answers = answers.demanding(answers.probability >= demanded[answers.columns])

    def effect(some: Answers) -> float:
        some = some.given()
        its_clusters = None if clusters is None else clusters[some.rows]
        return design_effect(some.right, its_clusters, some.confidence)

    def choose(some: Answers, target: float) -> Choice:
        return precision_threshold(some.on_grid(), target, effect(some))

    def is_short(some: Answers, target: float) -> bool:
        right, rows = np.array([some.right.sum(), len(some.right)]) / effect(some)
        return bool(falls_short(right, rows, target))

    # A parent gets the rows that finer labels give up, so its own threshold must wait for theirs.
    paths = [label.parts if has_levels(labels) else () for label in labels]
    parents = {path[:-1] for path in paths if len(path) > 1}
    choices = {
        column: choose(answers.take(answers.columns == column), target)
        for column, target in by_column.items()
        if paths[column] not in parents
    }
    for column, choice in choices.items():
        answers = answers.reaching(column, choice.threshold)
    overall = choose(answers, precision or 1)
    least, raised = overall.threshold if precision else 0.0, []
    answers = answers.take(answers.confidence >= (least or 0))
    given = answers.given()
    columns = {*answers.columns.tolist(), *by_column} - choices.keys()
    for column in sorted(columns, key=lambda column: (-len(paths[column]), column)):
        own = given.take(given.columns == column)
        if column in by_column:
            choices[column] = choose(own, by_column[column])
            threshold = choices[column].threshold
        elif precision and least and len(own.right) and is_short(own, precision):
            threshold = raised_threshold(own.on_grid(), precision)
            raised.append({"label": labels[column], "min_confidence": threshold})
        else:
            continue
        answers = answers.reaching(column, threshold)
        given = answers.given()
    named = [label_promise(labels[x], "precision", by_column[x], choices[x]) for x in by_column]
    for each in named:
        each["threshold"] = each["threshold"] and max(each["threshold"], least or 0)
    scorer = PromiseScorer(
        PrecisionThreshold(
            precision=precision,
            min_confidence=least,
            accepted=0.0,
            achieved=None,
            within_reach=0.0,
            short=[],
            never_given=[],
            raised=raised,
            labels=named + recalls,
        )
    )
    scorer.add(*held_out)
    promise = scorer.result(held_out[2])
    promise["within_reach"] = overall.within_reach
    return promise


class PromiseScorer:
    """How a promise's thresholds do on some rows, which can be taken a batch at a time."""

    def __init__(self, promise: PrecisionThreshold) -> None:
        self._promise, self._thresholds = promise, thresholds_of(promise)
        self._rows = self._accepted = self._coarser = 0
        # A coarser label is right for any row under it, but finds only those that have just it.
        self._counts, self._exact = LabelCounts(), LabelCounts()
        self._by_threshold = no_counts()

    def add(self, truth: Array, assessed: Assessment, labels: list[Any]) -> None:
        kept = accepted_answers(truth, assessed, labels, self._thresholds)
        self._rows += len(truth)
        self._accepted += len(np.unique(kept.rows))
        self._by_threshold += Answers.of(truth, assessed, labels).on_grid()
        exact = kept.right
        if has_levels(labels):
            self._coarser += int((kept.columns != assessed.best[kept.rows]).sum())
            exact, labels = kept.columns == truth[kept.rows], with_coarser(labels)
        for counts, hits in (self._counts, kept.right), (self._exact, exact):
            counts.add(kept.columns[hits], kept.columns, truth, labels)

    def result(self, labels: list[Any]) -> PrecisionThreshold:
        promise, counts, labels = self._promise, self._counts, with_coarser(labels)
        given, actual = counts.given, counts.actual
        named = {each["label"] for each in promise["labels"] if each["measure"] == "precision"}
        short = [
            {"label": label, "precision": precision, "rows": given[label]}
            for label, precision in zip(labels, counts.scores(labels)[0].tolist(), strict=True)
            if given[label] and label not in named and precision < (promise["precision"] or 0)
        ]
        scores: Any = {
            "accepted": self._accepted / max(self._rows, 1),
            "achieved": counts.hits.total() / given.total() if given else None,
            "within_reach": precision_threshold(self._by_threshold, 1).within_reach,
            "short": sorted(short, key=lambda scores: scores["precision"]),
            "never_given": [label for label in labels if actual[label] and not given[label]],
            "labels": list(map(self._scored, promise["labels"])),
        }
        if has_levels(labels):
            scores["coarser"] = self._coarser / max(self._rows, 1)
        return cast(PrecisionThreshold, promise | scores)

    def _scored(self, promise: LabelPromise) -> LabelPromise:
        label, is_precision = promise["label"], promise["measure"] == "precision"
        counts = self._counts if is_precision else self._exact
        rows = (counts.given if is_precision else counts.actual)[label]
        return promise | {"achieved": counts.hits[label] / rows if rows else None, "rows": rows}
