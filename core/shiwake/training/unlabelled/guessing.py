"""Self-training: guess labels, smooth them over neighbours, learn the surest, and guess again."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.neighbours import smooth
from shiwake.pipeline.pipeline import Pipeline
from shiwake.training.unlabelled.pool import Examples, Pool

SCORE_SPREAD = 2.0
"""Scores are scaled to this standard deviation, since classifiers give them in any unit."""
ALMOST_AS_LIKELY = 0.6
"""With several labels a row, those are guessed too that have this share of the best's chance."""
BALANCING_STEPS = 10
NAMES_BALANCE = 0.5


class Round(NamedTuple):
    """The share of each label's guesses to keep, and their weight beside 1 for a given label."""

    share: float
    weight: float


@dataclass(frozen=True)
class Guesser:
    """Guesses the labels of a pool's `unlabelled` rows.

    Attributes:
        graph: The pool's `neighbour_graph`, or None if its features depend on the labels.
        from_names: Whether no row has a label, so that only the categories' names are known.
    """

    pool: Pool
    graph: Any
    unlabelled: Array
    from_names: bool

    def guess(
        self, known: Examples, rounds: Sequence[Round]
    ) -> tuple[Examples, Pipeline, Examples]:
        """The known examples and the last round's guesses; its model; and what that learned."""
        examples = known
        for each in rounds:
            learned, model = examples, self.pool.fit(examples)
            probabilities = self.probabilities(self.pool.scores(model, learned), known)
            examples = self._with_surest(known, probabilities, *each)
        return examples, model, learned

    def probabilities(self, scores: Array, known: Examples) -> Array:
        """Of the unlabelled rows, from the scores of all the pool's."""
        if self.from_names:
            # Some names are near to every text, which says nothing of their labels.
            scores = scores - scores[self.unlabelled].mean(axis=0)
        spread = (scores - scores.mean(axis=1, keepdims=True)).std() or 1
        odds = np.exp((scores - scores.max(axis=1, keepdims=True)) * (SCORE_SPREAD / spread))
        given = known.weights > 0
        odds[known.rows[given]] = known.targets.indicator()[given]
        probabilities = _rows_to_one(odds).astype(np.float32)
        if self.graph is not None:
            probabilities = smooth(self.graph, probabilities)
        probabilities = probabilities[self.unlabelled]
        return _balanced(probabilities) if self.from_names else probabilities

    def _with_surest(
        self, known: Examples, probabilities: Array, share: float, weight: float
    ) -> Examples:
        best, ordered = probabilities.argmax(axis=1), np.sort(probabilities, axis=1)
        # By label, or the easy labels would take every place, and then swallow the hard ones.
        order = np.lexsort((-np.ptp(ordered[:, -2:], axis=1), best))
        by_label = np.split(order, np.bincount(best).cumsum())
        chosen = np.concatenate([rows[: math.ceil(share * len(rows))] for rows in by_label])
        truth: Array = best
        if known.targets.multilabel:
            truth = probabilities >= ALMOST_AS_LIKELY * ordered[:, -1:]
        # A guess weighs as its label's given rows do, which keeps any class weights.
        flags = known.targets.indicator()
        counts = flags[known.weights > 0].sum(axis=0)
        by_class = np.einsum("i,il->l", known.weights, flags) / counts.clip(1)
        return Examples(
            np.append(known.rows, self.unlabelled[chosen]),
            replace(known.targets, truth=np.concatenate([known.targets.truth, truth[chosen]])),
            np.append(known.weights, weight * by_class[best[chosen]]),
        )


def _balanced(probabilities: Array) -> Array:
    """Move part of the way to where every label has as many rows, by Sinkhorn's iteration."""
    even = probabilities
    for _ in range(BALANCING_STEPS):
        even = _rows_to_one(even / even.sum(axis=0).clip(1e-30))
    return _rows_to_one(probabilities ** (1 - NAMES_BALANCE) * even**NAMES_BALANCE)


def _rows_to_one(table: Array) -> Array:
    return np.asarray(table / table.sum(axis=1, keepdims=True).clip(1e-30))
