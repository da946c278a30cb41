"""AROW's hashed weight table, whose size depends on neither the features nor the labels.

The table has shape (n_slots, 2). A feature is hashed to a slot, and label `k` uses the slot `k`
further on. A slot holds a weight and its precision (inverse variance) minus 1, so that a table of
zeros is the prior.
"""

from typing import Any

import numpy as np

from shiwake.plugin import Array, Float32Matrix, Float32s, Float64Matrix, Int32s, Int64s, kernel

WEIGHT, PRECISION = range(2)


def first_slot(feature: Any) -> Any:
    """Hash a feature index, or an array of them. The caller reduces it modulo the table's size."""
    return np.int64(feature) * 0x9E3779B1 >> 7


def label_weights(table: Array, features: Array, label_id: int) -> Array:
    weights: Array = table[(first_slot(features) + label_id) % len(table), WEIGHT]
    return weights


@kernel(writes=["scores"], helpers=[first_slot])
def add_hashed_scores(
    values: Float32s,
    columns: Int32s,
    offsets: Int64s,
    first_column: int,
    table: Float32Matrix,
    scores: Float64Matrix,
) -> None:
    """Add one CSR block's scores to `scores`, of shape (n_rows, n_labels)."""
    n_rows, n_labels = scores.shape
    mask = len(table) - 1
    for row in range(n_rows):
        for entry in range(offsets[row], offsets[row + 1]):
            value = np.float64(values[entry])
            slot = first_slot(first_column + np.int64(columns[entry]))
            for label_id in range(n_labels):
                scores[row, label_id] += value * table[(slot + label_id) & mask, WEIGHT]


@kernel(writes=["table"], helpers=[first_slot], exact=False)
def update_weights(
    values: Float32s,
    columns: Int32s,
    offsets: Int64s,
    targets: Float32Matrix,
    softness: Float32s,
    order: Int64s,
    table: Float32Matrix,
) -> None:
    """Run one epoch of AROW updates. A label is updated where its margin on a row is below 1.

    `targets` holds 0 or 1, with shape (n_rows, n_labels). `softness` is each row's r.
    """
    n_labels, mask = targets.shape[1], len(table) - 1
    scores = np.empty(n_labels, np.float32)
    for row in order:
        entries = range(offsets[row], offsets[row + 1])
        scores[:] = 0
        for entry in entries:
            slot = first_slot(columns[entry])
            for label_id in range(n_labels):
                scores[label_id] += values[entry] * table[(slot + label_id) & mask, WEIGHT]
        for label_id in range(n_labels):
            sign = 2 * targets[row, label_id] - 1
            if sign * scores[label_id] >= 1:
                continue
            variance = softness[row]
            for entry in entries:
                slot = (first_slot(columns[entry]) + label_id) & mask
                variance += values[entry] ** 2 / (1 + table[slot, PRECISION])
            step = (sign - scores[label_id]) / variance
            for entry in entries:
                slot = (first_slot(columns[entry]) + label_id) & mask
                table[slot, WEIGHT] += step * values[entry] / (1 + table[slot, PRECISION])
                table[slot, PRECISION] += values[entry] ** 2 / softness[row]
