"""A fitted linear model, kept sparse so that a thousand labels fit in memory."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import shiwake
from shiwake import Block
from shiwake.plugin import (
    Array,
    Float32s,
    Float64Matrix,
    Float64s,
    Int32s,
    Int64s,
    checked_array,
    kernel,
    offsets_of,
    select_runs,
)


@dataclass(frozen=True)
class SparseWeights:
    """A weight matrix of shape (n_features, n_outputs) in CSR form, and its biases.

    Attributes:
        outputs: The column of each value. The index `n_outputs` marks a weight that is added to
            every output.
    """

    values: Float32s
    outputs: Int32s
    offsets: Int64s
    biases: Float64s

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> SparseWeights:
        biases = checked_array(state["biases"], np.float64, (None,))
        values = checked_array(state["values"], np.float32, (None,))
        outputs = checked_array(state["outputs"], np.int32, values.shape, len(biases) + 1)
        lengths = checked_array(state["lengths"], np.int64, (None,), len(biases) + 2)
        if lengths.sum() != len(values):
            raise ValueError("the weights do not match their features")
        return cls(values, outputs, offsets_of(lengths), biases)

    def to_state(self) -> dict[str, Any]:
        small = np.min_scalar_type(len(self.biases) + 1)
        return {
            "values": self.values,
            "outputs": self.outputs.astype(small),
            "lengths": np.diff(self.offsets).astype(small),
            "biases": self.biases,
        }

    def score(self, blocks: list[Block]) -> Array:
        if sum([block.width for block in blocks]) != len(self.offsets) - 1:
            raise shiwake.DataError("These are not the features that the classifier learned from.")
        scores = np.empty((len(blocks[0]), len(self.biases)))
        scores[:] = self.biases
        first = 0
        for block in blocks:
            rows = block.values, block.columns, block.offsets
            _add_sparse_scores(*rows, self.values, self.outputs, self.offsets[first:], scores)
            first += block.width
        return scores

    def for_output(self, output: int, features: Array | None = None) -> Array:
        """One output's weights as a dense vector, for the given features or for all."""
        values, outputs, offsets = self.values, self.outputs, self.offsets
        if features is not None:
            entries, offsets = select_runs(offsets, features)
            values, outputs = values[entries], outputs[entries]
        entries = np.flatnonzero((outputs == output) | (outputs == len(self.biases)))
        feature_indices = np.searchsorted(offsets, entries, side="right") - 1
        return np.bincount(feature_indices, values[entries], len(offsets) - 1)


@kernel(writes=["scores"])
def _add_sparse_scores(
    values: Float32s,
    columns: Int32s,
    offsets: Int64s,
    weights: Float32s,
    outputs: Int32s,
    weight_offsets: Int64s,
    scores: Float64Matrix,
) -> None:
    rows, width = scores.shape
    sums = np.zeros(width + 2)
    for row in range(rows):
        entries = range(np.uint64(offsets[row]), np.uint64(offsets[row + 1]))
        # Prefetch: this loop has no branch, so its cache misses overlap.
        checksum = 0
        for entry in entries:
            first = weight_offsets[np.uint32(columns[entry])]
            if first < len(weights):
                checksum += int(outputs[np.uint64(first)]) + int(weights[np.uint64(first)] > 0)
        sums[width + 1] = checksum
        for entry in entries:
            value, column = np.float64(values[entry]), np.uint32(columns[entry])
            start, end = np.uint64(weight_offsets[column]), np.uint64(weight_offsets[column + 1])
            if end - start > np.uint64(width):  # It has every output in turn, which suits SIMD.
                for place in range(np.uint64(width + 1)):
                    sums[place] += value * weights[start + place]
            else:
                for weight in range(start, end):
                    sums[np.uint32(outputs[weight])] += value * weights[weight]
        for output in range(width):
            scores[row, output] += sums[output] + sums[width]
            sums[output] = 0
        sums[width] = 0
