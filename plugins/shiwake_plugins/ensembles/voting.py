"""A vote among whole pipelines."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

import numpy as np

import shiwake
from shiwake import SettingsError
from shiwake.plugin import Array
from shiwake_plugins.ensembles.base import DEFAULT_MEMBERS, Ensemble, ballots
from shiwake_plugins.ensembles.members import Member

SMALLEST_SHARE = 1e-12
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
        self._shares = _shares(weights, len(members))

    def fit(self, rows: list[str], labels: Array, sample_weight: Array | None = None) -> Self:
        # Uncalibrated, the boldest member would outvote the most accurate. But a choice of one
        # label is the same either way, and so costs one fit instead of six.
        calibrated = {"validate": self.voting == "soft" or np.ndim(labels) == 2}
        self._fit_members([calibrated | each for each in self.members], rows, labels, sample_weight)
        return self

    def predict_proba(self, rows: list[str]) -> Array:
        assessments = [member.assess(rows) for member in self._fitted()]
        average = self._tally([each.probabilities for each in assessments])
        if self.voting == "soft":
            return average
        votes = self._tally(list(map(ballots, assessments)))
        if self._fitted()[0].multilabel_:
            return np.asarray(votes + TIE_BREAKER * (average - votes))
        return _settle_ties(votes, average)

    def decision_function(self, rows: list[str]) -> Array:
        """Log probabilities or, for multi-label data, log odds."""
        shares = self.predict_proba(rows).clip(SMALLEST_SHARE, 1 - SMALLEST_SHARE)
        odds = shares / (1 - shares) if self._fitted()[0].multilabel_ else shares
        return np.asarray(np.log(odds))

    def _tally(self, opinions: list[Array]) -> Array:
        return np.asarray(np.average(opinions, axis=0, weights=self._shares))


def _shares(weights: Sequence[float] | None, n_members: int) -> Array:
    problem = f"weights must be {n_members} numbers above 0, one for each member, not {weights!r}."
    try:
        shares = np.ones(n_members) if weights is None else np.array(weights, float)
    except (TypeError, ValueError) as error:
        raise SettingsError(problem) from error
    if not (shares.shape == (n_members,) and np.isfinite(shares).all() and shares.min() > 0):
        raise SettingsError(problem)
    return shares


def _settle_ties(votes: Array, probabilities: Array) -> Array:
    """Blend probabilities into shares of the vote, too faintly to overturn a lead."""
    most = votes.max(axis=1, keepdims=True)
    next_most = np.where(np.isclose(votes, most), 0, votes).max(axis=1, keepdims=True)
    blend = (most - next_most) / 2
    return np.asarray((votes + blend * probabilities) / (1 + blend))
