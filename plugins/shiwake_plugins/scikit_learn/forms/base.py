"""The base class of exported models, and the checks that refuse a damaged model file."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np

from shiwake import DataError
from shiwake.plugin import Array, checked_array
from shiwake_plugins.scikit_learn.matrices import Matrix, slices

FLOAT32_MAX = float(np.finfo(np.float32).max)
"""No feature is greater, and a kernel's powers of a greater number would overflow."""


@dataclass(eq=False)
class ArrayModel(ABC):
    """A fitted model as plain data. Model files hold its `name` and the names of its fields."""

    name: ClassVar[str]

    @property
    @abstractmethod
    def width(self) -> int:
        """The number of features in a row."""

    @property
    @abstractmethod
    def _cells_per_row(self) -> int:
        """The width of the widest dense array that `_score` makes."""

    @abstractmethod
    def _score(self, rows: Matrix) -> Array: ...

    @abstractmethod
    def check(self, n_labels: int) -> None:
        """Convert the arrays to their standard types. Raise ValueError if a field is invalid."""

    def scores(self, rows: Matrix) -> Array:
        """Shape (n_rows, n_classes). Two classes may give (n_rows,), positive for the second."""
        if rows.shape[1] != self.width:
            raise DataError(f"There are {rows.shape[1]} features, not {self.width}.")
        parts = slices(rows.shape[0], self._cells_per_row)
        scores = np.concatenate([self._score(rows[part]) for part in parts])
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def widened(self, columns: Array, width: int) -> Self:
        """The same model for wider rows, among whose columns its own features are `columns`."""
        raise NotImplementedError

    def get_state(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def ensure(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def checked_matrix(matrix: Matrix, shape: tuple[int | None, int]) -> Matrix:
    if getattr(matrix, "format", None) != "csr":
        return checked_array(matrix, np.float64, shape)
    ensure(shape in (matrix.shape, (None, matrix.shape[1])), "a matrix has the wrong shape")
    values = checked_array(matrix.data, np.float64, (None,))
    ensure(np.abs(values).max(initial=0) <= FLOAT32_MAX, "a matrix holds too great a number")
    # SciPy's products trust these, and would read outside the arrays.
    ensure((matrix.indptr[1:] >= matrix.indptr[:-1]).all(), "a matrix has its rows out of order")
    matrix.check_format(full_check=True)
    return matrix


def checked_bias(bias: Array, n_labels: int) -> Array:
    bias = checked_array(bias, np.float64, (None,))
    ensure(len(bias) == n_labels or (len(bias), n_labels) == (1, 2), "the labels do not match")
    return bias


def check_number(name: str, number: float, kind: type, minimum: float = -math.inf) -> None:
    valid = isinstance(number, kind) and math.isfinite(number) and number >= minimum
    ensure(valid, f"{name} cannot be {number!r}")
