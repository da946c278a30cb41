"""Scoring a model on labelled rows."""

from collections.abc import Callable, Mapping
from typing import Any, cast

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.copies.links import Copies
from shiwake.data.dataset import Dataset
from shiwake.data.labels import Targets, sorted_classes
from shiwake.data.predictions import Assessment
from shiwake.data.rows import Rows
from shiwake.data.training_set import Batches
from shiwake.errors import DataError, SettingsError
from shiwake.evaluation.display import displayable
from shiwake.evaluation.metrics import Evaluation, MetricAccumulator
from shiwake.evaluation.promise_text import format_promise_on_test
from shiwake.evaluation.promises import PrecisionThreshold, PromiseScorer
from shiwake.evaluation.unknown_labels import UnknownLabel, format_unknown_labels, unknown_labels
from shiwake.experiments.candidates import Candidate, as_candidate
from shiwake.experiments.foreign import ForeignEstimator, can_predict
from shiwake.model import TextClassifier


class EvaluationOnTest(Evaluation, total=False):
    """The scores on every row and, where they apply, these.

    Attributes:
        trained_on: How many of the rows the model learned from.
        unseen: The scores on the others.
        promise: How the thresholds for its promises did on the rows that it has not seen.
        unknown_labels: The labels of these rows that the model lacks, commonest first.
    """

    trained_on: int
    unseen: Evaluation
    promise: PrecisionThreshold
    unknown_labels: list[UnknownLabel]


def evaluate(model: Any, texts: Any, labels: Any) -> EvaluationOnTest:
    """Score a model on every row. A label that it never learned counts as a mistake.

    Args:
        model: A `TextClassifier`, or any fitted estimator that takes raw texts.

    Raises:
        DataError: If it knows none of the labels.
    """
    return evaluate_batches(model, [(texts, labels)])


def evaluate_batches(model: Any, batches: Batches) -> EvaluationOnTest:
    """The figures of `evaluate`, in fixed memory. Copies are looked for within each batch.

    Args:
        batches: What `read_batches` gives, or pairs of texts and labels.
    """
    if not can_predict(model):
        raise SettingsError(
            "Give a fitted TextClassifier, or a fitted estimator that has classes_ and whose "
            f"predict takes raw texts, not {type(model).__name__}."
        )
    model = as_candidate(model)
    totals = _Accumulators(model)
    for batch in batches:
        texts, labels = (batch, batch.labels) if isinstance(batch, Dataset) else batch
        rows = model.schema.rows(texts)
        targets = Targets.of(labels, len(rows))
        if isinstance(model, ForeignEstimator):
            assessment, known, truth = model.assess(rows, targets)
            seen = np.zeros(len(rows), bool)
        else:
            known, truth = targets.aligned(model.classes_, model.pipeline_.form)
            assessment, seen = model.pipeline_.assess_and_recognize(rows, model.n_jobs)
        totals.add(rows, assessment, seen, known, truth)
    return totals.scores()


def evaluate_assessment(
    model: TextClassifier,
    rows: Rows,
    assessment: Assessment,
    seen: Array,
    labels: list[Any],
    truth: Array,
) -> EvaluationOnTest:
    totals = _Accumulators(model)
    totals.add(rows, assessment, seen, labels, truth)
    return totals.scores()


class _Accumulators:
    """How a model has done so far: on every row, and on those that it was not trained on."""

    def __init__(self, model: Candidate) -> None:
        self._classes: list[Any] = model.classes_.tolist()
        self._new_labels: list[Any] = []
        self._n_jobs = model.n_jobs
        self._every, self._unseen = MetricAccumulator(), MetricAccumulator()
        self._threshold = model.promise_ and PromiseScorer(model.promise_)

    def add(
        self, rows: Rows, assessment: Assessment, seen: Array, labels: list[Any], truth: Array
    ) -> None:
        if new := labels[len(self._classes) :]:
            self._new_labels = sorted_classes([*self._new_labels, *new]).tolist()
        copies = Copies.of_rows(rows, self._n_jobs).families()
        self._every.add(truth, assessment, labels, copies)
        unseen = truth[~seen], assessment.take(~seen), labels
        self._unseen.add(*unseen, copies[~seen])
        if self._threshold:
            self._threshold.add(*unseen)

    def scores(self) -> EvaluationOnTest:
        if not self._every.rows:
            raise DataError("There are no rows.")
        labels, unseen = self._classes + self._new_labels, self._unseen.rows
        scores = cast(EvaluationOnTest, self._every.scores(labels))
        if unknown := unknown_labels(scores, self._classes):
            scores["unknown_labels"] = unknown
        if seen := self._every.rows - unseen:
            scores["trained_on"] = seen
        if seen and unseen:
            scores["unseen"] = self._unseen.scores(labels)
        if self._threshold and unseen:
            scores["promise"] = self._threshold.result(labels)
        return displayable(scores, [*format_overlap(scores), *format_unknown_labels(unknown)])


def trusted_coverage(scores: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The thresholds to show. Rows that were trained on can vouch for none."""
    if scores.get("trained_on") == scores["rows"]:
        return []
    return list(scores.get("unseen", scores)["coverage"])


def format_overlap(scores: Mapping[str, Any], _: Callable[..., str] = str.format) -> list[str]:
    """Say that rows were trained on, if any were. A report gives its translator as `_`."""
    if not (seen := scores.get("trained_on")):
        return []
    if not (unseen := scores.get("unseen")):
        return [
            _("The model was trained on all these rows, so the scores say nothing of new ones.")
        ]
    low, high = unseen["accuracy_interval"]
    sentence = _(
        "The model was trained on {seen:,} of these rows, which flatters the scores. On the other "
        "{rows:,}, accuracy is {accuracy:.1%} (95% interval {low:.1%} to {high:.1%}) and macro F1 "
        "{macro_f1:.3f}.",
        seen=seen,
        low=low,
        high=high,
        **unseen,
    )
    return [sentence]


def format_trial(scores: EvaluationOnTest) -> list[str]:
    """Say whether the model kept its promises, if it made any."""
    unseen = scores["rows"] - scores.get("trained_on", 0)
    return list(format_promise_on_test(scores["promise"], unseen)) if "promise" in scores else []
