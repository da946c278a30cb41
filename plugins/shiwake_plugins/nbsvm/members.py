"""The linear models that are blended, fitted to a few labels at a time.

For each label against the rest there is an SVM, an SVM whose features are scaled by their naive
Bayes log-count ratio (Wang and Manning, 2012), naive Bayes itself, and the label's log prior.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from shiwake import Block
from shiwake.plugin import Array, Float32Matrix, Float32s, Int32s, Int64s, kernel
from shiwake_plugins.nbsvm.lanes import LANES
from shiwake_plugins.nbsvm.solver import new_table, solve

PACK = LANES // 2
"""The labels fitted together: each takes two lanes, one for each SVM."""
SMOOTHING = 0.06
"""What naive Bayes adds to each feature's total, in rows of unit length."""


@dataclass(frozen=True)
class Problem:
    """Rows to learn from. `truth` has a row of booleans for each label."""

    features: Block
    truth: Array
    multilabel: bool
    row_weights: Float32s
    cost: float
    tolerance: float
    seed: int | None
    n_jobs: int | None

    @property
    def binary(self) -> bool:
        return len(self.truth) == 2 and not self.multilabel


@dataclass(frozen=True)
class Members:
    """The members for some labels.

    Attributes:
        svms: The solver's table. Its lanes are each label's plain SVM, then each's weighted one.
        bayes: Labels by features. It is 0 for a feature never seen with the label, which keeps
            large models sparse; `Sample.background` is to be added to every label's.
        constants: Labels by members.
    """

    svms: Array
    bayes: Array
    constants: Array

    def score(self, matrix: Any) -> Array:
        """Rows by labels by members."""
        labels = len(self.bayes)
        svms = matrix @ self.svms
        scores = np.tile(self.constants, (matrix.shape[0], 1, 1))
        scores[..., 0] += svms[:, :labels]
        scores[..., 1] += svms[:, PACK : PACK + labels]
        scores[..., 2] += matrix @ self.bayes.T
        return scores

    def blend(self, shares: Array) -> tuple[Array, Array]:
        """The weights (labels by features) and the biases of one linear model."""
        labels = len(self.bayes)
        plain, weighted, bayes, _ = shares.tolist()
        weights = bayes * self.bayes
        weights += plain * self.svms.T[:labels]
        weights += weighted * self.svms.T[PACK : PACK + labels]
        return weights, self.constants @ shares


class Sample:
    """Some of a problem's rows, with the totals that all labels share."""

    def __init__(self, problem: Problem, rows: Array) -> None:
        self.problem = problem
        self.rows = rows[problem.row_weights[rows] > 0]
        self.presence, self.mass, self.energy = self._tally(self.rows)
        self.weight = max(float(problem.row_weights[self.rows].sum()), 1e-9)
        # Whatever the vectorizer, behave as if rows had unit length.
        self.squared_length = float(self.energy.sum(dtype=np.float64)) / self.weight or 1.0
        self.smoothing = SMOOTHING * self.squared_length**0.5
        self.total_mass = float(self.mass.sum(dtype=np.float64)) or 1.0
        self.bayes_scale = self.weight / self.total_mass
        self.background = -self.bayes_scale * np.log1p(self.mass / self.smoothing)

    def fit(self, labels: range) -> Members:
        problem, width = self.problem, self.problem.features.width
        truth = problem.truth[labels.start : labels.stop]
        bayes = np.empty((len(labels), width), np.float32)
        table = new_table(width)
        table[:, 1, :PACK] = 1 / self.squared_length
        priors = np.empty(len(labels))
        for place, has_label in enumerate(truth):
            rows = self.rows[has_label[self.rows]]
            presence, mass, _ = self._tally(rows)
            table[:, 1, PACK + place] = self._emphasis(presence)
            share = float(mass.sum()) / self.total_mass or 1.0
            bayes[place] = self.bayes_scale * np.log(1 + mass / (share * self.smoothing))
            # Unweighted, so that the blend can still lean against large classes as weights ask.
            priors[place] = np.log((len(rows) + 1) / (len(self.rows) + 1))
        signs = np.zeros((len(problem.features), LANES), np.float32)
        signs.T[: len(labels)] = signs.T[PACK : PACK + len(labels)] = np.where(truth, 1, -1)
        costs = problem.cost * np.maximum(problem.row_weights, 1e-9)
        biases = solve(
            problem.features, self.rows, signs, costs, table, problem.tolerance, problem.seed
        )
        plain, weighted = biases.reshape(2, PACK)[:, : len(labels)]
        return Members(
            table.reshape(width, 2 * LANES),
            bayes,
            np.column_stack([plain, weighted, 0 * priors, priors]),
        )

    def _emphasis(self, presence: Array) -> Array:
        """Squared log-count ratios, scaled so that rows have unit length on average."""
        inside, outside = presence + 1, np.maximum(self.presence - presence, 0) + 1
        squares = np.log(inside / outside * (outside.sum() / inside.sum())) ** 2
        scale = self.weight / (float((squares * self.energy).sum()) or 1.0)
        emphasis: Array = squares * scale
        return emphasis

    def _tally(self, rows: Array) -> Array:
        block = self.problem.features
        sums = np.zeros((block.width, 3), np.float32)
        _add_up(block.values, block.columns, block.offsets, rows, self.problem.row_weights, sums)
        return sums.T.copy()


@kernel(exact=False, writes=["sums"])
def _add_up(
    values: Float32s,
    columns: Int32s,
    offsets: Int64s,
    rows: Int64s,
    row_weights: Float32s,
    sums: Float32Matrix,
) -> None:
    """For each feature: the rows that have it, the sum of its values, and that of their squares."""
    for row in rows:
        weight = row_weights[row]
        for place in range(offsets[row], offsets[row + 1]):
            column, value = columns[place], values[place]
            if value > 0:
                sums[column, 0] += weight
                sums[column, 1] += weight * value
            sums[column, 2] += weight * value * value
