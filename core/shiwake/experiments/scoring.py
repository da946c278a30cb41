"""The metrics of an experiment, from counts that can be summed over any choice of rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.wording import listed
from shiwake.data.labels import Targets
from shiwake.errors import SettingsError
from shiwake.evaluation.metrics import is_right
from shiwake.experiments.answers import Answers
from shiwake.experiments.comparison import METRICS
from shiwake.registry import did_you_mean

BY_LABEL = METRICS[2:]

Tally = Any
"""A sparse matrix that says of each row: 1, whether it is right, and for each label whether it
was rightly given, was given, and is true."""


def check_scoring(metric: str, positive: Any, targets: Iterable[Targets]) -> None:
    if metric not in METRICS:
        raise SettingsError(f"There is no metric {metric!r}. {did_you_mean(str(metric), METRICS)}")
    labels = {str(label): None for each in targets for label in each.classes.tolist()}
    if positive is not None and str(positive) not in labels:
        raise SettingsError(f"The positive label {positive!r} is none of {listed(labels)}.")


@dataclass(frozen=True)
class Scorer:
    """Scores candidates alike, though saved ones may know different labels.

    Attributes:
        columns: The place of every candidate's labels, by name.
        positive: The place of the one label whose precision, recall and F1 count, if any.
    """

    columns: dict[str, int]
    positive: int | None
    multilabel: bool

    @classmethod
    def of(cls, answers: list[Answers], positive: Any) -> "Scorer":
        names = dict.fromkeys(str(label) for each in answers for label in each.labels)
        columns = {name: place for place, name in enumerate(names)}
        place = None if positive is None else columns.setdefault(str(positive), len(columns))
        return cls(columns, place, any(each.truth.ndim == 2 for each in answers))

    def tally(self, answers: Answers) -> Tally:
        given, true = (
            self._flags(each, answers.labels) for each in (answers.chosen, answers.truth)
        )
        return _tally(is_right(answers.chosen, answers.truth), given, true)

    def baseline(self, answers: Answers) -> dict[str, float]:
        """The mean scores of always giving the commonest answer, or else the positive label."""
        truth = answers.truth
        distinct, counts = np.unique(truth, axis=0, return_counts=True)
        commonest = np.broadcast_to(distinct[counts.argmax()], truth.shape)
        right, true = is_right(commonest, truth), self._flags(truth, answers.labels)
        tally = _tally(right, self._flags(commonest, answers.labels), true)
        scores = self.by_split(tally, answers.splits)
        if self.positive is not None:
            # Never giving a rare label scores 0, which would flatter any model.
            always = self._flags(np.full(len(truth), self.positive), list(self.columns))
            eager = self.by_split(_tally(right, always, true), answers.splits)
            scores |= {metric: eager[metric] for metric in BY_LABEL}
        return {metric: float(values.mean()) for metric, values in scores.items()}

    def by_split(self, tally: Tally, splits: Array) -> dict[str, Array]:
        return self.scores(np.array([tally[splits == each].sum(0) for each in np.unique(splits)]))

    def scores(self, sums: Array) -> dict[str, Array]:
        """Every metric, for each of several sums of a tally's rows."""
        rows, right = sums[:, :1], sums[:, 1:2]
        hits, given, true = np.split(sums[:, 2:], 3, axis=1)
        recall = balanced = _share(hits, true)
        if self.multilabel:  # Or giving every label would be perfect.
            balanced = (recall + 1 - _share(given - hits, rows - true)) / 2
        counted = given + true > 0
        if self.positive is not None:
            counted = np.arange(len(self.columns))[None] == self.positive
        return {
            "accuracy": (right / rows)[:, 0],
            "balanced_accuracy": _mean(balanced, true > 0),
            "precision": _mean(_share(hits, given), counted),
            "recall": _mean(recall, counted),
            "f1": _mean(_share(2 * hits, given + true), counted),
        }

    def _flags(self, answers: Array, labels: list[Any]) -> Any:
        from scipy import sparse

        rows, own = answers.nonzero() if answers.ndim == 2 else (np.arange(len(answers)), answers)
        columns = np.array([self.columns[str(label)] for label in labels])[own]
        shape = len(answers), len(self.columns)
        return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape)


def _tally(right: Array, given: Any, true: Any) -> Tally:
    from scipy import sparse

    whole = sparse.csr_array(np.column_stack([np.ones(len(right)), right]))
    return sparse.hstack([whole, given.multiply(true), given, true], format="csr")


def _share(part: Array, whole: Array) -> Array:
    share: Array = part / np.maximum(whole, 1)
    return share


def _mean(by_label: Array, counted: Array) -> Array:
    return _share((by_label * counted).sum(axis=1), counted.sum(axis=1))
