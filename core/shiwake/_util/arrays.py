"""Names for the kinds of array that pass between stages, and into kernels."""

from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bytes = np.ndarray[tuple[int], np.dtype[np.uint8]]
Int32s = np.ndarray[tuple[int], np.dtype[np.int32]]
Int64s = np.ndarray[tuple[int], np.dtype[np.int64]]
Float32s = np.ndarray[tuple[int], np.dtype[np.float32]]
Float64s = np.ndarray[tuple[int], np.dtype[np.float64]]
Int32Matrix = np.ndarray[tuple[int, int], np.dtype[np.int32]]
Float32Matrix = np.ndarray[tuple[int, int], np.dtype[np.float32]]
Float64Matrix = np.ndarray[tuple[int, int], np.dtype[np.float64]]
Array = NDArray[Any]

LARGEST = 1e152
"""The product of two numbers this large is still finite."""


def offsets_of(lengths: list[int] | Array) -> Int64s:
    """Run lengths, shape (n,), as offsets, shape (n + 1,), like a CSR matrix's `indptr`."""
    if isinstance(lengths, list):
        return np.array([*accumulate(lengths, initial=0)], np.int64)
    return np.cumulative_sum(lengths, dtype=np.int64, include_initial=True)


def select_runs(offsets: Array, runs: Array) -> tuple[Array, Int64s]:
    """Select runs as `matrix[runs]` selects CSR rows: their items' indices, and new offsets."""
    lengths = offsets[runs + 1] - offsets[runs]
    chosen = offsets_of(lengths)
    positions = np.repeat(offsets[runs] - chosen[:-1], lengths)
    positions += np.arange(chosen[-1])
    return positions, chosen


def sorted_distinct(values: Array) -> Array:
    """As `np.unique`, which hashes, and takes twenty times as long for many distinct numbers."""
    ordered = np.sort(values)
    return np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])


def code_points(text: str) -> Int32s:
    """The characters of a text as numbers, lone surrogates included."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)


def checked_array(
    array: Any, dtype: type, shape: tuple[int | None, ...], below: int | None = None
) -> Array:
    """An array from a model file, made safe for a kernel. Raises ValueError if it is invalid.

    Args:
        dtype: The type to give it, which must hold every value of its own.
        shape: None stands for any length.
        below: If its values are indices, the length of what they index.
    """
    if not isinstance(array, np.ndarray) or not np.can_cast(array.dtype, dtype):
        raise ValueError(f"expected an array of {np.dtype(dtype)}")
    if array.ndim != len(shape) or any(
        expected not in (None, actual) for expected, actual in zip(shape, array.shape, strict=True)
    ):
        raise ValueError(f"expected an array of shape {shape}, not {array.shape}")
    checked: Array = np.ascontiguousarray(array, dtype)
    if checked.dtype.kind == "f" and not float(np.abs(checked).max(initial=0)) <= LARGEST:
        raise ValueError("an array holds numbers that are not finite, or are too large")
    if below is not None and checked.size and not 0 <= checked.min() <= checked.max() < below:
        raise ValueError("an array holds indices that are out of range")
    return checked
