"""What every form does, and the checks that keep a damaged file from being used."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np

from shiwake import Array, DataError
from shiwake_plugins.scikit_learn.matrices import Matrix, slices


@dataclass(eq=False)
class Form(ABC):
    """A fitted model as plain data. Its name and its fields are what a model file holds."""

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
        """Raise ValueError unless the fields agree with each other and with the labels."""

    def scores(self, rows: Matrix) -> Array:
        """A column for each label, or for two labels perhaps one number that favours the second."""
        if rows.shape[1] != self.width:
            raise DataError(f"There are {rows.shape[1]} features, not {self.width}.")
        parts = slices(rows.shape[0], self._cells_per_row)
        scores = np.concatenate([self._score(rows[part]) for part in parts])
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def get_state(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def check_numbers(name: str, array: Any, *shape: int | None, kind: str = "f") -> None:
    """Require finite floats, or integers for the kind "i". None in the shape is any length."""
    require(isinstance(array, np.ndarray) and array.dtype.kind == kind, f"{name} has a wrong type")
    _check_shape(name, array, shape)
    require(np.isfinite(array).all(), f"{name} is not finite")


def check_indices(name: str, array: Any, length: int | None, *, below: int) -> None:
    check_numbers(name, array, length, kind="i")
    require(((array >= 0) & (array < below)).all(), f"{name} is out of range")


def check_matrix(name: str, matrix: Matrix, *shape: int | None) -> None:
    if getattr(matrix, "format", None) != "csr":
        check_numbers(name, matrix, *shape)
        return
    _check_shape(name, matrix, shape)
    check_numbers(name, matrix.data, None)
    # SciPy's products trust these, and would read outside the arrays.
    require((np.diff(matrix.indptr) >= 0).all(), f"{name} has rows out of order")
    matrix.check_format(full_check=True)


def check_bias(bias: Any, n_labels: int) -> None:
    check_numbers("bias", bias, None)
    require(len(bias) == n_labels or (len(bias), n_labels) == (1, 2), "bias has a wrong shape")


def _check_shape(name: str, array: Any, shape: tuple[int | None, ...]) -> None:
    agree = (wanted in (None, found) for wanted, found in zip(shape, array.shape, strict=True))
    require(array.ndim == len(shape) and all(agree), f"{name} has a wrong shape")
