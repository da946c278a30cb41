"""Forms whose scores are weighted sums of the features, or of their squares too."""

from dataclasses import dataclass

import numpy as np

from shiwake import Array
from shiwake_plugins.scikit_learn.forms.base import Form, check_bias, check_numbers
from shiwake_plugins.scikit_learn.matrices import Matrix, squared


@dataclass(eq=False)
class Linear(Form):
    """`rows @ weights + bias`."""

    name = "linear"
    weights: Array
    bias: Array

    def __post_init__(self) -> None:
        # SciPy would copy any other layout for each product.
        self.weights = np.ascontiguousarray(self.weights)

    @property
    def width(self) -> int:
        return len(self.weights)

    @property
    def _cells_per_row(self) -> int:
        return len(self.bias)

    def _score(self, rows: Matrix) -> Array:
        return np.asarray(rows @ self.weights + self.bias)

    def check(self, n_labels: int) -> None:
        check_bias(self.bias, n_labels)
        check_numbers("weights", self.weights, None, len(self.bias))

    def column(self, column: int) -> tuple[Array, float]:
        """The weights and bias of one label's score. One score d for two labels means (-d, d)."""
        sign, column = ((-1, 1)[column], 0) if len(self.bias) == 1 else (1, column)
        return sign * self.weights[:, column], sign * float(self.bias[column])


@dataclass(eq=False)
class Gaussian(Linear):
    """Normal log densities with the square multiplied out, so that zeros cost nothing."""

    name = "gaussian"
    square_weights: Array

    def _score(self, rows: Matrix) -> Array:
        return np.asarray(super()._score(rows) + squared(rows) @ self.square_weights)

    def check(self, n_labels: int) -> None:
        super().check(n_labels)
        check_numbers("square_weights", self.square_weights, self.width, n_labels)
