"""L2-loss linear SVMs by dual coordinate descent (Hsieh et al., 2008), eight at a time.

The eight problems share their rows, and so each memory access. Each SIMD lane minimizes

    Σ_f w[f]² / (2·variance[f])  +  b² / (2·BIAS_VARIANCE)  +  Σ_i cost[i] · hinge[i]²

where `hinge[i] = max(0, 1 - sign[i] · (w·x[i] + b))`. Giving a weight the prior variance `v` equals
scaling its feature by `√v`, and needs no copy of the rows for each lane.
"""

import numpy as np

from shiwake import Block
from shiwake.plugin import Array, Float32s, Int32s, Int64s, kernel
from shiwake_plugins.nbsvm.simd import (
    LANES,
    broadcast,
    load_vector,
    prefetch,
    store_vector,
    sum_lanes,
)

BIAS_VARIANCE = 0.3
SHRINKING_MARGIN = 0.2
"""A row leaves the active set once it is beyond the margin by this much in every lane."""
CACHE_LINE = 64
MAX_EPOCHS = 1_000
FULL_EPOCH_EVERY = 4
ROWS_AHEAD = 4
"""Rows are visited at random, so their data is asked for this many rows before it is needed."""


def new_table(length: int) -> Array:
    """Zeros of shape (length, 2, LANES), aligned so that each item fills one cache line."""
    memory = np.zeros((length + 1) * 2 * LANES, np.float32)
    start = -memory.ctypes.data % CACHE_LINE // memory.itemsize
    return memory[start : start + length * 2 * LANES].reshape(length, 2, LANES)


def solve(
    features: Block,
    rows: Array,
    duals: Array,
    diagonals: Float32s,
    table: Array,
    bias: Float32s,
    tolerance: float,
    seed: int | None,
) -> None:
    """Fit `table` and `bias` in place to the given rows, from the weights that they have.

    Args:
        duals: A table of each row's dual variables, at first 0, and of its signs: ±1, or 0 in an
            unused lane.
        diagonals: For each row, `1 / (2 * cost)`.
        table: A table of each feature's weights, and of their prior variances.
        tolerance: It stops when an epoch improves the objective by less than this fraction.
    """
    problem = features.values, features.columns, features.offsets, diagonals
    random = np.random.default_rng(seed)
    active, objective = rows, 0.0
    for epoch in range(MAX_EPOCHS):
        # Shrinking. Every row returns in the second epoch, and regularly after that, since one may
        # have been dropped too soon.
        order = random.permutation(rows if epoch % FULL_EPOCH_EVERY == 1 else active)
        n_active, gain = _run_epoch(*problem, table.reshape(-1), bias, duals.reshape(-1), order)
        active, objective = order[:n_active], objective + gain
        if gain <= tolerance * objective:
            break


@kernel(exact=False, writes=["table", "bias", "duals", "order"])
def _run_epoch(
    values: Float32s,
    columns: Int32s,
    offsets: Int64s,
    diagonals: Float32s,
    table: Float32s,
    bias: Float32s,
    duals: Float32s,
    order: Int64s,
) -> tuple[int, float]:
    """Take one coordinate step for each row, and move the active rows to the front of `order`.

    Returns the number of active rows, and twice the gain in the dual objective.
    """
    zero, last = broadcast(0), len(order) - 1
    n_active, gain = 0, 0.0
    for position in range(len(order)):
        ahead = order[min(position + 2 * ROWS_AHEAD, last)]
        prefetch(offsets, ahead)
        prefetch(diagonals, ahead)
        prefetch(duals, 2 * LANES * ahead)
        first = offsets[order[min(position + ROWS_AHEAD, last)]]
        for entry in range(first, first + 48, 16):
            prefetch(values, entry)
            prefetch(columns, entry)
        row = order[position]
        # Numba checks whether a signed index is negative.
        entries = range(np.uint64(offsets[row]), np.uint64(offsets[row + 1]))
        diagonal = broadcast(diagonals[row])
        score, curvature = load_vector(bias, 0), diagonal + broadcast(BIAS_VARIANCE)
        for entry in entries:
            value, weights = broadcast(values[entry]), 2 * columns[entry]
            score += value * load_vector(table, weights)
            curvature += value * value * load_vector(table, weights + 1)
        dual, sign = load_vector(duals, 2 * row), load_vector(duals, 2 * row + 1)
        in_use = sign * sign
        gradient = in_use - sign * score - diagonal * dual
        if sum_lanes(dual + max(gradient + in_use * broadcast(SHRINKING_MARGIN), zero)) > 0:
            order[n_active] = row
            n_active += 1
        if sum_lanes(dual + max(gradient, zero)) == 0:
            continue
        step = max(gradient / curvature, zero - dual)
        store_vector(duals, 2 * row, dual + step)
        gain += sum_lanes(step * gradient)
        step = step * sign
        store_vector(bias, 0, load_vector(bias, 0) + step * broadcast(BIAS_VARIANCE))
        for entry in entries:
            weights = 2 * columns[entry]
            change = broadcast(values[entry]) * step * load_vector(table, weights + 1)
            store_vector(table, weights, load_vector(table, weights) + change)
    return n_active, gain
