"""The check that makes a plugin's arrays safe for kernels, which check no index."""

import math
from typing import Any

import numpy as np

from shiwake._util.arrays import Array, Float32s, Int32s, Int64s
from shiwake._util.kernels import kernel

NO_VALUES = np.empty(0, np.float32)


def as_vector(array: Array, dtype: type) -> Any:
    """The array as a kernel takes it. It is copied only if it has another type or layout."""
    if array.ndim != 1:
        raise ValueError(f"an array has the shape {array.shape}")
    return array.astype(dtype, "C", "same_kind", copy=False)


@kernel()
def is_valid_csr(columns: Int32s, offsets: Int64s, width: int, values: Float32s) -> bool:
    """Whether the offsets rise from 0 to the end, the columns are in range, the values finite."""
    valid = offsets[0] == 0 and offsets[-1] == len(columns)
    for row in range(len(offsets) - 1):
        valid &= offsets[row] <= offsets[row + 1]
    for index in range(len(columns)):
        valid &= (columns[index] >= 0) & (columns[index] < width)
    for index in range(len(values)):
        valid &= abs(values[index]) < math.inf
    return bool(valid)
