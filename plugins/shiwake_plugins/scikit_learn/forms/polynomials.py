"""Models whose scores are linear or quadratic in the features."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from shiwake.plugin import Array, checked_array
from shiwake_plugins.scikit_learn.forms.base import ArrayModel, checked_bias
from shiwake_plugins.scikit_learn.matrices import Matrix, squared


@dataclass(eq=False)
class LinearModel(ArrayModel):
    """`rows @ weights + bias`, with weights of shape (n_features, n_outputs)."""

    name = "linear"
    weights: Array
    bias: Array

    @property
    def width(self) -> int:
        return len(self.weights)

    @property
    def _cells_per_row(self) -> int:
        return len(self.bias)

    def _score(self, rows: Matrix) -> Array:
        return np.asarray(rows @ self.weights + self.bias)

    def check(self, n_labels: int) -> None:
        self.bias = checked_bias(self.bias, n_labels)
        self.weights = checked_array(self.weights, np.float64, (None, len(self.bias)))

    def widened(self, columns: Array, width: int) -> Self:
        weights = np.zeros((width, len(self.bias)))
        weights[columns] = self.weights
        return replace(self, weights=weights)

    def column(self, column: int) -> tuple[Array, float]:
        """One class's weights and bias. A single output `d` stands for `-d / 2` and `d / 2`."""
        factor, column = (column - 0.5, 0) if len(self.bias) == 1 else (1, column)
        return factor * self.weights[:, column], factor * float(self.bias[column])


@dataclass(eq=False)
class GaussianModel(LinearModel):
    """Gaussian log densities with the square expanded, so that sparse rows stay sparse."""

    name = "gaussian"
    square_weights: Array

    def _score(self, rows: Matrix) -> Array:
        return np.asarray(super()._score(rows) + squared(rows) @ self.square_weights)

    def check(self, n_labels: int) -> None:
        super().check(n_labels)
        self.square_weights = checked_array(self.square_weights, np.float64, self.weights.shape)
