"""Instance-based models, which compare a row with stored training rows."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from shiwake.plugin import Array, checked_array, offsets_of
from shiwake_plugins.scikit_learn.forms.base import ArrayModel, check_number, checked_matrix, ensure
from shiwake_plugins.scikit_learn.matrices import Matrix, dense, squared_norms

KERNELS = ("linear", "poly", "rbf", "sigmoid")
NEAR_ZERO = 1e-15


@dataclass(eq=False)
class InstanceModel(ArrayModel):
    """`examples` holds the stored rows transposed, shape (n_features, n_examples)."""

    examples: Matrix

    @property
    def width(self) -> int:
        return int(self.examples.shape[0])

    @cached_property
    def _squared_norms(self) -> Array:
        return squared_norms(self.examples, axis=0)

    def _products(self, rows: Matrix) -> Array:
        return dense(rows @ self.examples)

    def _squared_distances(self, rows: Matrix) -> Array:
        norms = squared_norms(rows, axis=1)[:, None] + self._squared_norms
        return np.asarray(np.maximum(norms - 2 * self._products(rows), 0))


@dataclass(eq=False)
class NeighboursModel(InstanceModel):
    """k-nearest neighbours. A class's score is its fraction of the votes."""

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
        vote_weights = (
            1 / np.maximum(distances[row, nearest], NEAR_ZERO) if self.weigh_by_distance else 1
        )
        votes = np.zeros((len(nearest), self._n_labels))
        np.add.at(votes, (row, self.labels[nearest]), vote_weights)
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))

    def _distances(self, rows: Matrix) -> Array:
        if not self.cosine:
            return np.sqrt(self._squared_distances(rows))
        norms = np.sqrt(np.outer(squared_norms(rows, axis=1), self._squared_norms))
        return np.asarray(1 - self._products(rows) / np.where(norms, norms, 1))

    def check(self, n_labels: int) -> None:
        self.labels = checked_array(self.labels, np.int32, (None,), below=n_labels)
        ensure(len(np.unique(self.labels)) == n_labels, "a label has no example")
        self.examples = checked_matrix(self.examples, (None, len(self.labels)))
        check_number("n_neighbours", self.n_neighbours, int, minimum=1)
        ensure(self.n_neighbours <= len(self.labels), "there are more neighbours than examples")


@dataclass(eq=False)
class KernelSvmModel(InstanceModel):
    """A one-vs-one kernel SVM, in LIBSVM's layout.

    Attributes:
        counts: The number of support vectors of each class. `examples` is in class order.
        coefficients: The dual coefficients, shape (n_examples, n_classes - 1).
        intercepts: One for each pair of classes, in the order (0, 1), (0, 2) ... (1, 2) ...
        break_ties: Whether margins break ties in the vote. If not, the first class wins.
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
        similarities = self._kernel_matrix(rows)
        # Each class's term against each other class: (n_rows, n_classes, n_classes - 1).
        terms = np.stack(
            [
                similarities[:, start:end] @ self.coefficients[start:end]
                for start, end in pairwise(offsets_of(self.counts))
            ],
            axis=1,
        )
        first, second = np.triu_indices(len(self.counts), 1)
        margins: Array = terms[:, first, second - 1] + terms[:, second, first] + self.intercepts
        # With two labels, scikit-learn has already turned the signs to favour the second.
        return (
            margins if len(self.counts) == 2 else self._one_vs_rest_scores(margins, first, second)
        )

    def _kernel_matrix(self, rows: Matrix) -> Array:
        if self.kernel == "rbf":
            return np.exp(-self.gamma * self._squared_distances(rows))
        products = self._products(rows)
        if self.kernel == "linear":
            return products
        shifted = self.gamma * products + self.coef0
        return shifted**self.degree if self.kernel == "poly" else np.tanh(shifted)

    def _one_vs_rest_scores(self, margins: Array, first: Array, second: Array) -> Array:
        """One-vs-rest scores, as in scikit-learn: votes, plus the total margin mapped to ±1/3."""
        table = np.zeros((len(margins), len(self.counts), len(self.counts)))
        table[:, first, second], table[:, second, first] = margins, -margins
        totals = table.sum(axis=2)
        table[:, first, second], table[:, second, first] = margins > 0, margins <= 0
        votes = table.sum(axis=2)
        scores: Array = votes + totals / (3 * (np.abs(totals) + 1))
        if not self.break_ties:
            # The highest score has to be the winner's, so tied labels trade scores.
            row, winner, best = np.arange(len(votes)), votes.argmax(axis=1), scores.argmax(axis=1)
            scores[row, winner], scores[row, best] = scores[row, best], scores[row, winner]
        return scores

    def check(self, n_labels: int) -> None:
        self.coefficients = checked_array(self.coefficients, np.float64, (None, n_labels - 1))
        n_examples, n_pairs = len(self.coefficients), n_labels * (n_labels - 1) // 2
        self.examples = checked_matrix(self.examples, (None, n_examples))
        self.counts = checked_array(self.counts, np.int32, (n_labels,), below=n_examples + 1)
        ensure(self.counts.sum() == n_examples, "the counts do not add up to the examples")
        self.intercepts = checked_array(self.intercepts, np.float64, (n_pairs,))
        ensure(self.kernel in KERNELS, "the kernel is unknown")
        check_number("gamma", self.gamma, float, minimum=0)
        check_number("coef0", self.coef0, float)
        check_number("degree", self.degree, int, minimum=0)
