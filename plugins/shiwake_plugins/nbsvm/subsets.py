"""Working on some of the features alone."""

from dataclasses import dataclass

import numpy as np

from shiwake import Block
from shiwake.plugin import Array, Float32Matrix, Float32s, Int32s, Int64s, kernel
from shiwake_plugins.nbsvm.simd import LANES, broadcast, load_vector, store_vector


@dataclass(frozen=True)
class FeatureSubset:
    """Some of the features, numbered anew.

    Attributes:
        columns: Those that are in it, sorted.
        indices: For every feature, its place among those, or their number if it is not one.
    """

    columns: Int32s
    indices: Int32s

    @classmethod
    def whole(cls, width: int) -> FeatureSubset:
        columns = np.arange(width, dtype=np.int32)
        return cls(columns, columns)

    @classmethod
    def of_rows(cls, features: Block, rows: Array) -> FeatureSubset:
        """The features that any of the rows has."""
        present = np.zeros(features.width, bool)
        present[features.take(rows).columns] = True
        columns = np.flatnonzero(present).astype(np.int32)
        indices = np.full(features.width, len(columns), np.int32)
        indices[columns] = np.arange(len(columns))
        return cls(columns, indices)

    def restrict(self, features: Block, rows: Array) -> tuple[Block, Float32s]:
        """The rows with only these features, and the squared length that each row lost."""
        most = (features.offsets[rows + 1] - features.offsets[rows]).sum() + 1
        values, columns = np.empty(most, np.float32), np.empty(most, np.int32)
        offsets, lost = np.zeros(len(rows) + 1, np.int64), np.empty(len(rows), np.float32)
        source = features.values, features.columns, features.offsets, rows
        _restrict(*source, self.indices, len(self.columns), values, columns, offsets, lost)
        parts = values[: offsets[-1]], columns[: offsets[-1]], offsets
        return Block(*parts, len(self.columns), features.familiarity[rows]), lost

    def scores(self, features: Block, rows: Array, weights: Array) -> Array:
        """(n_rows, LANES), from the first lanes of a table whose extra last row is 0."""
        scores = np.empty((len(rows), LANES), np.float32)
        source = features.values, features.columns, features.offsets, rows
        _score(*source, self.indices, weights, scores)
        return scores


def in_lanes(weights: Array) -> Array:
    """From (n_labels, n_columns), the table that `FeatureSubset.scores` takes."""
    table = np.zeros((weights.shape[1] + 1, LANES), np.float32)
    table[:-1, : len(weights)] = weights.T
    return table


@kernel(exact=False, writes=["new_values", "new_columns", "new_offsets", "lost"])
def _restrict(
    values: Float32s,
    columns: Int32s,
    offsets: Int64s,
    rows: Int64s,
    indices: Int32s,
    width: int,
    new_values: Float32s,
    new_columns: Int32s,
    new_offsets: Int64s,
    lost: Float32s,
) -> None:
    filled = np.uint64(0)
    for position in range(len(rows)):
        row, squares = rows[position], np.float32(0)
        for entry in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            value, index = values[entry], indices[np.uint32(columns[entry])]
            # It has no branch, which would be mispredicted about half the time.
            new_values[filled], new_columns[filled] = value, index
            filled += np.uint64(index < width)
            squares += np.float32(index == width) * value * value
        new_offsets[position + 1], lost[position] = filled, squares


@kernel(exact=False, writes=["scores"])
def _score(
    values: Float32s,
    columns: Int32s,
    offsets: Int64s,
    rows: Int64s,
    indices: Int32s,
    weights: Float32Matrix,
    scores: Float32Matrix,
) -> None:
    stride = weights.shape[1] // LANES
    for position in range(len(rows)):
        row, score = rows[position], broadcast(0)
        for entry in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            index = indices[np.uint32(columns[entry])]
            score += broadcast(values[entry]) * load_vector(weights, stride * index)
        store_vector(scores, position, score)
