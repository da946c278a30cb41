"""Arrays and sparse matrices from a file, which NumPy and SciPy would take on trust."""

import io
import math
from itertools import takewhile
from typing import Any

from numpy.lib import format as npy

from shiwake._util.arrays import Array

SLACK = 2**24
"""Room for the rows of an array with no columns, which have no bytes behind them."""


def read_array(data: bytes) -> Array:
    file = io.BytesIO(data)
    is_first_version = npy.read_magic(file) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if abs(math.prod(takewhile(bool, shape))) * max(dtype.itemsize, 1) > len(data) + SLACK:
        raise ValueError(f"an array of {len(data):,} bytes claims the shape {shape}")
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def sparse_rows(kind: str, shape: tuple[int, ...], values: Any, columns: Any, offsets: Any) -> Any:
    from scipy import sparse

    matrix = getattr(sparse, kind)((values, columns, offsets), shape=shape)
    # SciPy trusts these, yet its check misses some: their differences can wrap around.
    matrix.check_format()
    if (matrix.indptr[1:] < matrix.indptr[:-1]).any():
        raise ValueError("a matrix has its rows out of order")
    return matrix
