"""One table of weights for every feature and label, whose size depends on neither.

A feature is hashed to a slot, and has the slots from there on for its labels: one lane for each.
A slot holds a weight, and the evidence for it, which makes it slower to change.
"""

from typing import Any

import numpy as np

from shiwake.plugin import Array, Float32Matrix, Float32s, Float64Matrix, Int32s, Int64s, kernel

WEIGHT, EVIDENCE = range(2)


def home(feature: Any) -> Any:
    """A feature's first slot, before it is wrapped around. It works on whole arrays too."""
    return np.int64(feature) * 0x9E3779B1 >> 7


def lane_weights(table: Array, features: Array, lane: int) -> Array:
    weights: Array = table[(home(features) + lane) % len(table), WEIGHT]
    return weights


@kernel(writes=["scores"], helpers=[home])
def add_scores(
    values: Float32s,
    columns: Int32s,
    offsets: Int64s,
    first_column: int,
    table: Float32Matrix,
    scores: Float64Matrix,
) -> None:
    rows, lanes = scores.shape
    mask = len(table) - 1
    for row in range(rows):
        for place in range(offsets[row], offsets[row + 1]):
            value, slot = np.float64(values[place]), home(first_column + np.int64(columns[place]))
            for lane in range(lanes):
                scores[row, lane] += value * table[(slot + lane) & mask, WEIGHT]


@kernel(writes=["table"], helpers=[home], exact=False)
def learn(
    values: Float32s,
    columns: Int32s,
    offsets: Int64s,
    truth: Float32Matrix,
    softness: Float32s,
    order: Int64s,
    table: Float32Matrix,
) -> None:
    """For each row in turn, move each lane that falls short of a margin of 1 towards it."""
    lanes, mask = truth.shape[1], len(table) - 1
    scores = np.empty(lanes, np.float32)
    for row in order:
        places = range(offsets[row], offsets[row + 1])
        scores[:] = 0
        for place in places:
            slot = home(columns[place])
            for lane in range(lanes):
                scores[lane] += values[place] * table[(slot + lane) & mask, WEIGHT]
        for lane in range(lanes):
            sign = 2 * truth[row, lane] - 1
            if sign * scores[lane] >= 1:
                continue
            doubt = softness[row]
            for place in places:
                slot = (home(columns[place]) + lane) & mask
                doubt += values[place] ** 2 / (1 + table[slot, EVIDENCE])
            step = (sign - scores[lane]) / doubt
            for place in places:
                slot = (home(columns[place]) + lane) & mask
                table[slot, WEIGHT] += step * values[place] / (1 + table[slot, EVIDENCE])
                table[slot, EVIDENCE] += values[place] ** 2 / softness[row]
