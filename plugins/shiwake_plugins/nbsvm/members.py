"""The linear models that are blended, fitted one-vs-rest for a few labels at a time.

Each label has an SVM, an SVM on features scaled by their naive Bayes log-count ratios (NBSVM; Wang
and Manning, 2012), multinomial naive Bayes, and its log prior.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from shiwake import Block
from shiwake.plugin import Array, Float32Matrix, Float32s, Int32s, Int64s, kernel
from shiwake_plugins.nbsvm.simd import LANES
from shiwake_plugins.nbsvm.solver import new_table, solve

LABELS_PER_SOLVE = LANES // 2
"""Each label takes two of the solver's SIMD lanes, one for each SVM."""
SMOOTHING = 0.06
"""The additive smoothing (alpha) of naive Bayes, for rows of unit length."""


@dataclass(frozen=True)
class TrainingProblem:
    """The training data and hyperparameters. `targets` is boolean, (n_classes, n_rows)."""

    features: Block
    targets: Array
    multilabel: bool
    row_weights: Float32s
    cost: float
    tolerance: float
    seed: int | None
    n_jobs: int | None

    @property
    def binary(self) -> bool:
        return len(self.targets) == 2 and not self.multilabel


@dataclass(frozen=True)
class FittedMembers:
    """The fitted members for up to `LABELS_PER_SOLVE` labels.

    Attributes:
        svms: The solver's table, (n_features, 2 * LANES). The first columns are the labels' SVM
            weights, and the next their NBSVM weights.
        bayes: Naive Bayes weights, (n_labels, n_features). A feature never seen with a label has 0,
            which keeps large models sparse. The caller adds `MemberTrainer.shared_bayes_weights` to
            every label's.
        intercepts: Those of the three members, and the log prior: (n_labels, 4).
    """

    svms: Array
    bayes: Array
    intercepts: Array

    def score(self, matrix: Any) -> Array:
        """Each member's scores, shape (n_rows, n_labels, 4)."""
        labels = len(self.bayes)
        svms = matrix @ self.svms
        scores = np.tile(self.intercepts, (matrix.shape[0], 1, 1))
        scores[..., 0] += svms[:, :labels]
        scores[..., 1] += svms[:, LABELS_PER_SOLVE : LABELS_PER_SOLVE + labels]
        scores[..., 2] += matrix @ self.bayes.T
        return scores

    def blend(self, coefficients: Array) -> tuple[Array, Array]:
        """Combine the members into weights (n_labels, n_features) and biases (n_labels,)."""
        labels = len(self.bayes)
        plain, weighted, bayes, _ = coefficients.tolist()
        weights = bayes * self.bayes
        weights += plain * self.svms.T[:labels]
        weights += weighted * self.svms.T[LABELS_PER_SOLVE : LABELS_PER_SOLVE + labels]
        return weights, self.intercepts @ coefficients


class MemberTrainer:
    """Fits members to a subset of the rows, and holds the statistics that all labels share."""

    def __init__(self, problem: TrainingProblem, rows: Array) -> None:
        self.problem = problem
        self.rows = rows[problem.row_weights[rows] > 0]
        self.document_counts, self.feature_sums, self.squared_sums = self._feature_statistics(
            self.rows
        )
        self.weight = max(float(problem.row_weights[self.rows].sum()), 1e-9)
        # Whatever the vectorizer, behave as if rows had unit length.
        self.squared_length = float(self.squared_sums.sum(dtype=np.float64)) / self.weight or 1.0
        self.smoothing = SMOOTHING * self.squared_length**0.5
        self.grand_total = float(self.feature_sums.sum(dtype=np.float64)) or 1.0
        self.bayes_scale = self.weight / self.grand_total
        self.shared_bayes_weights = -self.bayes_scale * np.log1p(self.feature_sums / self.smoothing)

    def fit(self, labels: range) -> FittedMembers:
        problem, width = self.problem, self.problem.features.width
        targets = problem.targets[labels.start : labels.stop]
        bayes = np.empty((len(labels), width), np.float32)
        table = new_table(width)
        table[:, 1, :LABELS_PER_SOLVE] = 1 / self.squared_length
        priors = np.empty(len(labels))
        for index, has_label in enumerate(targets):
            rows = self.rows[has_label[self.rows]]
            document_counts, feature_sums, _ = self._feature_statistics(rows)
            table[:, 1, LABELS_PER_SOLVE + index] = self._nb_variances(document_counts)
            share = float(feature_sums.sum()) / self.grand_total or 1.0
            bayes[index] = self.bayes_scale * np.log(1 + feature_sums / (share * self.smoothing))
            # Unweighted, so that the blend can still penalize large classes when the sample weights
            # call for it.
            priors[index] = np.log((len(rows) + 1) / (len(self.rows) + 1))
        signs = np.zeros((len(problem.features), LANES), np.float32)
        for first_lane in (0, LABELS_PER_SOLVE):
            signs.T[first_lane : first_lane + len(labels)] = np.where(targets, 1, -1)
        costs = problem.cost * np.maximum(problem.row_weights, 1e-9)
        biases = solve(
            problem.features, self.rows, signs, costs, table, problem.tolerance, problem.seed
        )
        plain, weighted = biases.reshape(2, LABELS_PER_SOLVE)[:, : len(labels)]
        return FittedMembers(
            table.reshape(width, 2 * LANES),
            bayes,
            np.column_stack([plain, weighted, 0 * priors, priors]),
        )

    def _nb_variances(self, document_counts: Array) -> Array:
        """Squared log-count ratios, scaled so that rows have unit length on average."""
        positive = document_counts + 1
        negative = np.maximum(self.document_counts - document_counts, 0) + 1
        squares = np.log(positive / negative * (negative.sum() / positive.sum())) ** 2
        scale = self.weight / (float((squares * self.squared_sums).sum()) or 1.0)
        variances: Array = squares * scale
        return variances

    def _feature_statistics(self, rows: Array) -> Array:
        """Each feature's document count, sum and sum of squares, shape (3, n_features)."""
        block = self.problem.features
        sums = np.zeros((block.width, 3), np.float32)
        _accumulate_statistics(
            block.values, block.columns, block.offsets, rows, self.problem.row_weights, sums
        )
        return sums.T.copy()


@kernel(exact=False, writes=["sums"])
def _accumulate_statistics(
    values: Float32s,
    columns: Int32s,
    offsets: Int64s,
    rows: Int64s,
    row_weights: Float32s,
    sums: Float32Matrix,
) -> None:
    """Accumulate `sums`, (n_features, 3). Only the sum of squares includes negative values."""
    for row in rows:
        weight = row_weights[row]
        for entry in range(offsets[row], offsets[row + 1]):
            column, value = columns[entry], values[entry]
            if value > 0:
                sums[column, 0] += weight
                sums[column, 1] += weight * value
            sums[column, 2] += weight * value * value
