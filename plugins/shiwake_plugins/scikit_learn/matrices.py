"""Operations that treat CSR matrices and dense arrays alike."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from shiwake.plugin import Array

Matrix = Any
"""A CSR matrix or a 2-D array, of float64."""

CELLS_AT_ONCE = 2**21
"""The size of a dense working array: 16 MB."""


def slices(length: int, cells_each: int) -> Iterator[slice]:
    """Split rows or columns into slices small enough to make dense. There is at least one."""
    step = max(1, CELLS_AT_ONCE // max(1, cells_each))
    return (slice(start, start + step) for start in range(0, max(1, length), step))


def dense(matrix: Matrix) -> Array:
    return np.asarray(matrix if isinstance(matrix, np.ndarray) else matrix.toarray())


def filled_columns(matrix: Matrix) -> Array:
    return np.flatnonzero((matrix != 0).sum(axis=0))


def squared(matrix: Matrix) -> Matrix:
    return matrix**2 if isinstance(matrix, np.ndarray) else matrix.power(2)


def squared_norms(matrix: Matrix, axis: int) -> Array:
    return np.asarray(squared(matrix).sum(axis=axis)).ravel()


def transposed(matrix: Matrix) -> Matrix:
    """A transposed copy, laid out so that rows can be multiplied by it without a conversion."""
    return matrix.T.copy() if isinstance(matrix, np.ndarray) else matrix.T.tocsr()
