"""Forms that compare a row with examples kept from the training data."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from shiwake.plugin import Array, checked_array, offsets_of
from shiwake_plugins.scikit_learn.forms.base import Form, check_number, checked_matrix, require
from shiwake_plugins.scikit_learn.matrices import Matrix, dense, squared_lengths

KERNELS = ("linear", "poly", "rbf", "sigmoid")
NEAR_ZERO = 1e-15


@dataclass(eq=False)
class Examples(Form):
    """`examples` has a column for each example."""

    examples: Matrix

    @property
    def width(self) -> int:
        return int(self.examples.shape[0])

    @cached_property
    def _squared_lengths(self) -> Array:
        return squared_lengths(self.examples, axis=0)

    def _products(self, rows: Matrix) -> Array:
        return dense(rows @ self.examples)

    def _squared_distances(self, rows: Matrix) -> Array:
        lengths = squared_lengths(rows, axis=1)[:, None] + self._squared_lengths
        return np.asarray(np.maximum(lengths - 2 * self._products(rows), 0))


@dataclass(eq=False)
class Neighbours(Examples):
    """Each label's share of the votes of the nearest examples."""

    name = "neighbours"
    labels: Array
    n_neighbours: int
    cosine: bool
    weigh_by_distance: bool

    @cached_property
    def _n_labels(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def _cells_per_row(self) -> int:
        return len(self.labels)

    def _score(self, rows: Matrix) -> Array:
        distances = self._distances(rows)
        nearest = np.argpartition(distances, self.n_neighbours - 1)[:, : self.n_neighbours]
        row = np.arange(len(nearest))[:, None]
        say = 1 / np.maximum(distances[row, nearest], NEAR_ZERO) if self.weigh_by_distance else 1
        votes = np.zeros((len(nearest), self._n_labels))
        np.add.at(votes, (row, self.labels[nearest]), say)
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))

    def _distances(self, rows: Matrix) -> Array:
        if not self.cosine:
            return np.sqrt(self._squared_distances(rows))
        lengths = np.sqrt(np.outer(squared_lengths(rows, axis=1), self._squared_lengths))
        return np.asarray(1 - self._products(rows) / np.where(lengths, lengths, 1))

    def check(self, n_labels: int) -> None:
        self.labels = checked_array(self.labels, np.int32, (None,), below=n_labels)
        require(len(np.unique(self.labels)) == n_labels, "a label has no example")
        self.examples = checked_matrix(self.examples, (None, len(self.labels)))
        check_number("n_neighbours", self.n_neighbours, int, least=1)
        require(self.n_neighbours <= len(self.labels), "there are more neighbours than examples")


@dataclass(eq=False)
class Kernel(Examples):
    """A support vector machine: a duel for each pair of labels, laid out as LIBSVM does.

    Attributes:
        counts: How many examples each label has. The examples are in label order.
        coefficients: Each example's weight against each other label: (examples, labels - 1).
        intercepts: One for each duel, in the order (0, 1), (0, 2) ... (1, 2) ...
        break_ties: Whether margins settle equal numbers of wins. If not, the first label wins.
    """

    name = "kernel"
    counts: Array
    coefficients: Array
    intercepts: Array
    kernel: str
    gamma: float
    coef0: float
    degree: int
    break_ties: bool

    @property
    def _cells_per_row(self) -> int:
        return max(len(self.coefficients), len(self.counts) ** 2)

    def _score(self, rows: Matrix) -> Array:
        similarities = self._similarities(rows)
        # What each label's examples say against each other label: (rows, labels, labels - 1).
        sides = np.stack(
            [
                similarities[:, start:end] @ self.coefficients[start:end]
                for start, end in pairwise(offsets_of(self.counts))
            ],
            axis=1,
        )
        first, second = np.triu_indices(len(self.counts), 1)
        margins: Array = sides[:, first, second - 1] + sides[:, second, first] + self.intercepts
        # With two labels, scikit-learn has already turned the signs to favour the second.
        return margins if len(self.counts) == 2 else self._standings(margins, first, second)

    def _similarities(self, rows: Matrix) -> Array:
        if self.kernel == "rbf":
            return np.exp(-self.gamma * self._squared_distances(rows))
        products = self._products(rows)
        if self.kernel == "linear":
            return products
        shifted = self.gamma * products + self.coef0
        return shifted**self.degree if self.kernel == "poly" else np.tanh(shifted)

    def _standings(self, margins: Array, first: Array, second: Array) -> Array:
        """Each label's wins, plus its total margin squeezed to under a third of a win."""
        table = np.zeros((len(margins), len(self.counts), len(self.counts)))
        table[:, first, second], table[:, second, first] = margins, -margins
        totals = table.sum(axis=2)
        table[:, first, second], table[:, second, first] = margins > 0, margins <= 0
        wins = table.sum(axis=2)
        scores: Array = wins + totals / (3 * (np.abs(totals) + 1))
        if not self.break_ties:
            # The highest score has to be the winner's, so tied labels trade scores.
            row, winner, best = np.arange(len(wins)), wins.argmax(axis=1), scores.argmax(axis=1)
            scores[row, winner], scores[row, best] = scores[row, best], scores[row, winner]
        return scores

    def check(self, n_labels: int) -> None:
        self.coefficients = checked_array(self.coefficients, np.float64, (None, n_labels - 1))
        n_examples, n_duels = len(self.coefficients), n_labels * (n_labels - 1) // 2
        self.examples = checked_matrix(self.examples, (None, n_examples))
        self.counts = checked_array(self.counts, np.int32, (n_labels,), below=n_examples + 1)
        require(self.counts.sum() == n_examples, "the counts do not add up to the examples")
        self.intercepts = checked_array(self.intercepts, np.float64, (n_duels,))
        require(self.kernel in KERNELS, "the kernel is unknown")
        check_number("gamma", self.gamma, float, least=0)
        check_number("coef0", self.coef0, float)
        check_number("degree", self.degree, int, least=0)
