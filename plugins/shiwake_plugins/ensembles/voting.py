"""Soft and hard voting over whole pipelines."""

from collections.abc import Sequence
from typing import Self

import numpy as np

import shiwake
from shiwake import SettingsError
from shiwake.plugin import Array
from shiwake_plugins.ensembles.base import DEFAULT_MEMBERS, Ensemble, one_hot_predictions
from shiwake_plugins.ensembles.members import Member

MIN_PROBABILITY = 1e-12
TIE_BREAKER = 1e-6


class Voting(Ensemble):
    """A vote among whole pipelines, each with its own tokens, fields, selector and classifier.

    Args:
        members: Preset names, dicts of `TextClassifier` settings, or `TextClassifier`s to copy.
        voting: "soft" averages the members' probabilities. "hard" takes the label that most of
            them choose, and lets the average settle ties.
        weights: How much each member counts. They count equally by default.
    """

    def __init__(
        self,
        *,
        members: Sequence[Member] = DEFAULT_MEMBERS,
        voting: str = "soft",
        weights: Sequence[float] | None = None,
        registry: shiwake.Registry | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        if voting not in ("soft", "hard"):
            raise SettingsError(f"voting must be 'soft' or 'hard', not {voting!r}.")
        super().__init__(members, registry, random_state, n_jobs)
        self.voting = voting
        self.weights = weights
        self._weights = _checked_weights(weights, len(members))

    def fit(self, rows: list[str], labels: Array, sample_weight: Array | None = None) -> Self:
        # Without calibration, the most overconfident member would dominate. A hard vote on one
        # label does not depend on it, and so needs one fit instead of six.
        calibrated = {"validate": self.voting == "soft" or np.ndim(labels) == 2}
        self._fit_members([calibrated | each for each in self.members], rows, labels, sample_weight)
        return self

    def predict_proba(self, rows: list[str]) -> Array:
        assessments = [member.assess(rows) for member in self._fitted()]
        average = self._weighted_average(
            list(map(_as_weighted, self._fitted(), assessments, strict=True))
        )
        if self.voting == "soft":
            return average
        votes = self._weighted_average(list(map(one_hot_predictions, assessments)))
        if self._fitted()[0].multilabel_:
            return np.asarray(votes + TIE_BREAKER * (average - votes))
        return _break_ties(votes, average)

    def decision_function(self, rows: list[str]) -> Array:
        """Log probabilities or, for multi-label data, log odds."""
        probabilities = self.predict_proba(rows).clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY)
        odds = (
            probabilities / (1 - probabilities) if self._fitted()[0].multilabel_ else probabilities
        )
        return np.asarray(np.log(odds))

    def _weighted_average(self, predictions: list[Array]) -> Array:
        return np.asarray(np.average(predictions, axis=0, weights=self._weights))


def _as_weighted(member: shiwake.TextClassifier, assessment: shiwake.Assessment) -> Array:
    """A member's probabilities leave out the weights that it learned with; its vote must not."""
    if member.class_weights_ is None:
        return assessment.probabilities
    weighted = assessment.probabilities * member.class_weights_
    return np.asarray(weighted / weighted.sum(axis=1, keepdims=True))


def _checked_weights(weights: Sequence[float] | None, n_members: int) -> Array:
    problem = f"weights must be {n_members} numbers above 0, one for each member, not {weights!r}."
    try:
        checked = np.ones(n_members) if weights is None else np.array(weights, float)
    except (TypeError, ValueError) as error:
        raise SettingsError(problem) from error
    if not (checked.shape == (n_members,) and np.isfinite(checked).all() and checked.min() > 0):
        raise SettingsError(problem)
    return checked


def _break_ties(votes: Array, probabilities: Array) -> Array:
    """Add the probabilities to the vote fractions, scaled so that they only break ties."""
    top = votes.max(axis=1, keepdims=True)
    runner_up = np.where(np.isclose(votes, top), 0, votes).max(axis=1, keepdims=True)
    blend = (top - runner_up) / 2
    return np.asarray((votes + blend * probabilities) / (1 + blend))
