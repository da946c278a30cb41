"""Choosing, from a fixed grid, the threshold that reaches a precision or a recall."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.levels import Hierarchy, has_levels
from shiwake.data.predictions import Assessment
from shiwake.evaluation.intervals import lower_bound

DECIMALS = 7
# Two significant digits from 0.001 to 0.5, and one below that, in units of the last decimal.
_LOWER_HALF = np.concatenate(
    [
        np.outer(10 ** np.arange(4), np.arange(1, 10)).ravel(),
        np.outer([10**3, 10**4], np.arange(10, 100)).ravel(),
        np.arange(10, 51) * 10**5,
    ]
)
GRID = np.union1d(_LOWER_HALF, 10**DECIMALS - _LOWER_HALF) / 10**DECIMALS
"""Short decimals, so that the threshold that is shown is exactly the one that was tried."""

ALPHA = 0.005
"""The level of a threshold's bound. It is strict because new rows are a small sample too."""
SEARCH_ALPHA = 0.0025
"""The level at which the best threshold must pass: the best of many is partly lucky."""
SHORTFALL_ALPHA = 0.1
"""The level at which one label is shown to fall short of the precision of all."""


@dataclass(frozen=True)
class Answers:
    """Each label that an assessment gives: one a row, or any number for multi-label data."""

    rows: Array
    columns: Array
    confidence: Array
    probability: Array
    right: Array

    @classmethod
    def of(cls, truth: Array, assessed: Assessment, labels: Sequence[Any] = ()) -> Answers:
        """With `labels` in levels, the columns are those of `with_coarser(labels)`."""
        if has_levels(labels):
            return LevelAnswers.in_hierarchy(truth, assessed, Hierarchy(labels))
        if truth.ndim == 1:
            rows, best = np.arange(len(truth)), assessed.best
            probability = assessed.probabilities[rows, best]
            return cls(rows, best, assessed.confidence, probability, best == truth)
        rows, columns = np.nonzero(assessed.chosen)
        probability = assessed.probabilities[rows, columns]
        confidence = np.minimum(probability, assessed.confidence[rows])
        return cls(rows, columns, confidence, probability, truth[rows, columns])

    def take(self, which: Array) -> Self:
        return type(self)(*(array[which] for array in vars(self).values()))

    def reaching(self, column: int, threshold: float | None) -> Self:
        """Without those of one label that are below its threshold: all of them, if it has none."""
        return self.take((self.columns != column) | (self.confidence >= (threshold or math.inf)))

    def given(self) -> Self:
        """Those that are given if all of these are sure enough."""
        return self

    def demanding(self, always: Array) -> Self:
        """With some that are given at every threshold."""
        return replace(self, confidence=np.where(always, 1.0, self.confidence))

    def on_grid(self) -> Array:
        """The `counts`, and below them a count that falls wherever any answer changes."""
        return np.vstack([self.counts(), _reaching(self.confidence)])

    def counts(self, thresholds: Array = GRID) -> Array:
        """(3, n_thresholds): the answers that reach each, the right ones, and the rows of those."""
        surest = np.zeros(self.rows.max(initial=0) + 1)
        np.maximum.at(surest, self.rows, self.confidence)
        counted = self.confidence, self.confidence[self.right], surest
        return np.array([_reaching(values, thresholds) for values in counted])


class LevelAnswers(Answers):
    """Each row's best label and then its ancestors, of which the first that is sure is given."""

    @classmethod
    def in_hierarchy(cls, truth: Array, assessed: Assessment, hierarchy: Hierarchy) -> Self:
        probabilities, best, _, confidence = assessed
        ancestors = hierarchy.ancestors[best]
        rows, steps = np.nonzero(ancestors[:, ::-1] >= 0)
        at = rows, hierarchy.levels - 1 - steps
        columns = ancestors[at]
        return cls(
            rows,
            columns,
            hierarchy.confidence(probabilities, best, confidence)[at],
            np.where(columns == best[rows], probabilities[rows, best[rows]], 0),
            columns == hierarchy.ancestors[truth][at],
        )

    def given(self) -> Self:
        return self.take(~self._stands_in())

    def demanding(self, always: Array) -> Self:
        return super().demanding(np.isin(self.rows, self.rows[always]))

    def counts(self, thresholds: Array = GRID) -> Array:
        # A coarser label is given between the confidence of the finer one and its own.
        finer = np.where(self._stands_in(), np.roll(self.confidence, 1), -1)
        given, right = (
            _reaching(self.confidence[which], thresholds) - _reaching(finer[which], thresholds)
            for which in (slice(None), self.right)
        )
        return np.array([given, right, given])

    def _stands_in(self) -> Array:
        return np.asarray(np.diff(self.rows, prepend=-1) == 0)


def no_counts() -> Array:
    """What `Answers.on_grid` gives for no rows."""
    return np.zeros((4, len(GRID)), np.int64)


class Choice(NamedTuple):
    """A threshold, or None if the target is out of reach, and the highest target that is not."""

    threshold: float | None
    within_reach: float


def _reaching(values: Array, thresholds: Array = GRID) -> Array:
    return np.asarray(len(values) - np.searchsorted(np.sort(values), thresholds))


def precision_threshold(counts: Array, target: float, design_effect: float = 1.0) -> Choice:
    """Start at the threshold with the best bound, and go down while the bound holds."""
    thresholds, (given, right) = _distinct(counts / design_effect)
    strict = lower_bound(right, given, SEARCH_ALPHA)
    if (within_reach := float(strict.max(initial=0))) < target:
        return Choice(None, within_reach)
    failing = np.flatnonzero(lower_bound(right, given, ALPHA)[: strict.argmax()] < target)
    return Choice(float(thresholds[failing.max(initial=-1) + 1]), within_reach)


def recall_threshold(probabilities: Array, target: float, design_effect: float = 1.0) -> Choice:
    """The highest that enough of a label's rows reach. Recall only falls, so there is no search."""
    found, rows = _reaching(probabilities) / design_effect, len(probabilities) / design_effect
    bounds = lower_bound(found, rows, ALPHA)
    enough = GRID[bounds >= target]
    return Choice(float(enough[-1]) if len(enough) else None, float(bounds[0]))


def falls_short(right: Any, given: Any, target: float) -> Array:
    """Whether so few are right that chance is unlikely to be why."""
    return lower_bound(given - right, given, SHORTFALL_ALPHA) > 1 - target


def raised_threshold(counts: Array, target: float) -> float | None:
    """The lowest at which one label has about the precision. Its rows are too few for a margin."""
    thresholds, (given, right) = _distinct(counts)
    # Half a mistake more offsets the luck in taking the lowest that passes.
    for mistakes in (0.5, 0):
        if len(enough := thresholds[right >= target * (given + mistakes)]):
            return float(enough[0])
    return None


def _distinct(counts: Array) -> tuple[Array, Array]:
    """Of thresholds that accept the same answers, only the highest: nothing vouches for less."""
    last = np.diff(counts[-1], append=0) < 0
    return GRID[last], counts[:2, last]


def format_threshold(threshold: float | None) -> str:
    """Exact on the grid. One from an older model is rounded up, which is the safe way."""
    if threshold is None:
        return "out of reach"
    units = math.ceil(round(threshold * 10**DECIMALS, 3))
    return np.format_float_positional(units / 10**DECIMALS, trim="-")
