"""Names for the kinds of array that pass between stages, and into kernels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Bytes = np.ndarray[tuple[int], np.dtype[np.uint8]]
Int32s = np.ndarray[tuple[int], np.dtype[np.int32]]
Int64s = np.ndarray[tuple[int], np.dtype[np.int64]]
Float32s = np.ndarray[tuple[int], np.dtype[np.float32]]
Float64s = np.ndarray[tuple[int], np.dtype[np.float64]]
Float32Matrix = np.ndarray[tuple[int, int], np.dtype[np.float32]]
Float64Matrix = np.ndarray[tuple[int, int], np.dtype[np.float64]]
Array = NDArray[Any]


def offsets_of(lengths: list[int] | Array) -> Int64s:
    """Where each of some runs starts when they are laid end to end, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    offsets[1:] = lengths
    return np.add.accumulate(offsets, out=offsets)


def select_runs(offsets: Array, runs: Array) -> tuple[Array, Int64s]:
    """The positions that the chosen runs cover, in order, and the runs' offsets among those."""
    lengths = offsets[runs + 1] - offsets[runs]
    chosen = offsets_of(lengths)
    positions = np.repeat(offsets[runs] - chosen[:-1], lengths)
    positions += np.arange(chosen[-1])
    return positions, chosen


def code_points(text: str) -> Int32s:
    """The characters of a text as numbers, lone surrogates included."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)
