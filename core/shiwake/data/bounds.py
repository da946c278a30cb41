"""The check that makes a plugin's arrays safe for kernels, which check no index."""

import math
from typing import Any

import numpy as np

from shiwake._util.arrays import Array, Float32s, Float64s, Int32s, Int64s
from shiwake._util.kernels import kernel

NO_VALUES = np.empty(0, np.float32), np.empty(0)


def as_vector(array: Array, dtype: type) -> Any:
    """The array as a kernel takes it. It is copied only if it has another type or layout."""
    if not isinstance(array, np.ndarray) or array.ndim != 1:
        raise ValueError("its parts must be NumPy arrays with one dimension")
    vector: Array = array.astype(dtype, "C", "same_kind", copy=False)
    if vector is not array and vector.dtype.kind == "i" and (vector != array).any():
        raise ValueError("an index is out of range")
    return vector


@kernel()
def is_valid_csr(
    columns: Int32s, offsets: Int64s, width: int, values: Float32s, familiarity: Float64s
) -> bool:
    """Whether the offsets rise from 0 to the end, the columns are in range, the values finite."""
    valid = offsets[0] == 0 and offsets[-1] == len(columns)
    for row in range(len(offsets) - 1):
        valid &= offsets[row] <= offsets[row + 1]
    for index in range(len(columns)):
        valid &= (columns[index] >= 0) & (columns[index] < width)
    for index in range(len(values)):
        valid &= abs(values[index]) < math.inf
    for row in range(len(familiarity)):
        valid &= 0 <= familiarity[row] < math.inf
    return bool(valid)
