"""A vote among whole pipelines."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

import shiwake
from shiwake import Array, NotFittedError, SettingsError
from shiwake_plugins.ensembles.members import Member, settings_of

DEFAULT_MEMBERS = ("default", {"classifier": "linear-svm"}, {"classifier": "complement-nb"})


class Voting:
    """A vote among whole pipelines, each with its own tokens, features and classifier.

    Args:
        members: Preset names, dicts of `TextClassifier` settings, or `TextClassifier`s to copy.
        voting: "soft" averages the members' probabilities. "hard" takes the label that most of
            them choose, and lets the average settle ties.
        weights: How much each member counts. They count equally by default.
    """

    takes = "rows"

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
        self.members = settings_of(members)
        self.voting = voting
        self.weights = weights
        self.registry = registry
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.members_: list[shiwake.TextClassifier] = []
        self._shares = _shares(weights, len(members))

    @property
    def classes_(self) -> Array:
        return self._fitted()[0].classes_

    def fit(self, texts: list[str], labels: Array, sample_weight: Array | None = None) -> Self:
        shared = {name: getattr(self, name) for name in ("registry", "random_state", "n_jobs")}
        # Each member calibrates itself, or the boldest would outvote the most accurate.
        self.members_ = [
            shiwake.TextClassifier(**shared | settings).fit(texts, labels, sample_weight)
            for settings in self.members
        ]
        return self

    def predict_proba(self, texts: list[str]) -> Array:
        opinions = np.array([member.predict_proba(texts) for member in self._fitted()])
        average = self._tally(opinions)
        if self.voting == "soft":
            return average
        ballots = opinions.argmax(axis=2)[..., None] == np.arange(opinions.shape[2])
        return _settle_ties(self._tally(ballots), average)

    def predict(self, texts: list[str]) -> Array:
        best: Array = self.predict_proba(texts).argmax(axis=1)
        return self.classes_[best]

    def familiarity(self, texts: list[str]) -> Array:
        """A text is as familiar as it is to the member that knows it best."""
        return np.asarray(np.max([member.familiarity(texts) for member in self._fitted()], axis=0))

    def get_state(self) -> dict[str, Any]:
        return {"members": self._fitted()}

    def set_state(self, state: dict[str, Any]) -> None:
        members = state.get("members")
        if not (isinstance(members, list) and len(members) == len(self.members)):
            raise ValueError(f"The vote should have {len(self.members)} members.")
        if not all(
            isinstance(m, shiwake.TextClassifier) and hasattr(m, "classes_") for m in members
        ):
            raise ValueError("The vote has a member that is not a fitted model.")
        if not all(np.array_equal(member.classes_, members[0].classes_) for member in members):
            raise ValueError("The vote has members with different labels.")
        self.members_ = members

    def _tally(self, opinions: Array) -> Array:
        return np.asarray(np.average(opinions, axis=0, weights=self._shares))

    def _fitted(self) -> list[shiwake.TextClassifier]:
        if not self.members_:
            raise NotFittedError("This vote has learned nothing yet. Call fit first.")
        return self.members_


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
