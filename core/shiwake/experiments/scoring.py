"""The metrics of an experiment, from counts that can be summed over any choice of rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.wording import listed
from shiwake.data.labels import LabelIndex, Targets
from shiwake.errors import SettingsError
from shiwake.evaluation.metrics import is_right, precision_recall_f1
from shiwake.evaluation.probability_metrics import (
    PROBABILITY_METRICS,
    ProbabilityScores,
    score_probabilities,
)
from shiwake.experiments.comparison import LABEL_METRICS, METRICS
from shiwake.experiments.pooling import PooledResults
from shiwake.registry import did_you_mean

BY_LABEL = LABEL_METRICS[2:]
UNDEFINED = {"average_precision": 0.0, "roc_auc": 0.5}
"""For rows that lack the label, or that all have it."""

RowCounts = Any
"""A sparse matrix that says of each row: 1, whether it is right, and for each label whether it
was rightly given, was given, and is true."""


def check_scoring(metric: str, positive: Any, targets: Iterable[Targets]) -> None:
    if metric not in METRICS:
        raise SettingsError(f"There is no metric {metric!r}. {did_you_mean(str(metric), METRICS)}")
    index = LabelIndex({label: None for each in targets for label in each.classes.tolist()})
    if positive is not None and index.find(positive) is None:
        raise SettingsError(
            f"The positive label {positive!r} is none of {listed(map(str, index.labels))}."
        )


@dataclass(frozen=True)
class Scorer:
    """Scores candidates alike, though saved ones may know different labels.

    Attributes:
        columns: Every candidate's labels.
        positive: The index of the one label whose precision, recall and F1 count, if any.
    """

    columns: LabelIndex
    positive: int | None
    multilabel: bool

    @classmethod
    def of(cls, answers: list[PooledResults], positive: Any) -> Scorer:
        columns = LabelIndex()
        for label in chain.from_iterable(each.labels for each in answers):
            columns.add(label)
        index = None if positive is None else columns.add(positive)
        return cls(columns, index, any(each.truth.ndim == 2 for each in answers))

    def row_counts(self, answers: PooledResults) -> RowCounts:
        given, true = (
            self._flags(each, answers.labels) for each in (answers.chosen, answers.truth)
        )
        return _stack_counts(is_right(answers.chosen, answers.truth), given, true)

    def baseline(self, answers: PooledResults) -> dict[str, float]:
        """The mean scores of always giving the commonest answer, or else the positive label.

        Its probabilities are the labels' shares of the rows.
        """
        truth = answers.truth
        distinct, counts = np.unique(truth, axis=0, return_counts=True)
        commonest = np.broadcast_to(distinct[counts.argmax()], truth.shape)
        right, true = is_right(commonest, truth), self._flags(truth, answers.labels)
        row_counts = _stack_counts(right, self._flags(commonest, answers.labels), true)
        scores = self.by_split(row_counts, answers.splits)
        if self.positive is not None:
            # Never giving a rare label scores 0, which would flatter any model.
            always = self._flags(np.full(len(truth), self.positive), self.columns.labels)
            always_positive = self.by_split(_stack_counts(right, always, true), answers.splits)
            scores |= {metric: always_positive[metric] for metric in BY_LABEL}
        shares = np.asarray(true.mean(axis=0))
        shares = shares[list(map(self.columns.add, answers.labels))]
        parts = [truth[answers.splits == each] for each in np.unique(answers.splits)]
        scores |= self.of_probabilities(
            [score_probabilities(x, np.tile(shares, (len(x), 1)), answers.labels) for x in parts],
            answers.labels,
        )
        return {metric: float(values.mean()) for metric, values in scores.items()}

    def of_probabilities(
        self, samples: list[ProbabilityScores], labels: list[Any]
    ) -> dict[str, Array]:
        """Each metric of probabilities, in each sample. `labels` are those of the candidate."""
        positive = None
        if self.positive is not None:
            index = LabelIndex(labels)
            positive = index.labels[index.add(self.columns.labels[self.positive])]
        means = [each.means(positive) for each in samples]
        return {
            metric: np.array([UNDEFINED[metric] if x[metric] is None else x[metric] for x in means])
            for metric in PROBABILITY_METRICS
        }

    def by_split(self, row_counts: RowCounts, splits: Array) -> dict[str, Array]:
        return self.scores(
            np.array([row_counts[splits == each].sum(0) for each in np.unique(splits)])
        )

    def scores(self, sums: Array) -> dict[str, Array]:
        """Every metric, for each of several sums of a row_counts's rows."""
        rows, right = sums[:, :1], sums[:, 1:2]
        hits, given, true = np.split(sums[:, 2:], 3, axis=1)
        precision, recall, f1 = precision_recall_f1(hits, given, true)
        balanced = recall
        if self.multilabel:  # Or giving every label would be perfect.
            balanced = (recall + 1 - _share(given - hits, rows - true)) / 2
        counted = given + true > 0
        if self.positive is not None:
            counted = np.arange(len(self.columns.labels))[None] == self.positive
        return {
            "accuracy": (right / rows)[:, 0],
            "balanced_accuracy": _mean(balanced, true > 0),
            "precision": _mean(precision, counted),
            "recall": _mean(recall, counted),
            "f1": _mean(f1, counted),
        }

    def _flags(self, answers: Array, labels: list[Any]) -> Any:
        from scipy import sparse

        rows, own = answers.nonzero() if answers.ndim == 2 else (np.arange(len(answers)), answers)
        columns = np.array([self.columns.find(label) for label in labels])[own]
        shape = len(answers), len(self.columns.labels)
        return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape)


def _stack_counts(right: Array, given: Any, true: Any) -> RowCounts:
    from scipy import sparse

    whole = sparse.csr_array(np.column_stack([np.ones(len(right)), right]))
    return sparse.hstack([whole, given.multiply(true), given, true], format="csr")


def _share(part: Array, whole: Array) -> Array:
    share: Array = part / np.maximum(whole, 1)
    return share


def _mean(by_label: Array, counted: Array) -> Array:
    return _share((by_label * counted).sum(axis=1), counted.sum(axis=1))
