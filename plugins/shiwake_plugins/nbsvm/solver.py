"""L2-loss linear SVMs by dual coordinate descent (Hsieh et al., 2008), eight at a time.

The eight problems share their rows, and so each memory access. Each SIMD lane minimizes

    Σ_f w[f]² / (2·variance[f])  +  b² / (2·BIAS_VARIANCE)  +  Σ_i cost[i] · hinge[i]²

where `hinge[i] = max(0, 1 - sign[i] · (w·x[i] + b))`. Giving a weight the prior variance `v` equals
scaling its feature by `√v`, and needs no copy of the rows for each lane.
"""

import numpy as np

from shiwake import Block
from shiwake.plugin import Array, Float32Matrix, Float32s, Int32s, Int64s, kernel
from shiwake_plugins.nbsvm.simd import LANES, broadcast, load_vector, store_vector, sum_lanes

BIAS_VARIANCE = 0.3
SHRINKING_MARGIN = 0.2
"""A row leaves the active set once it is beyond the margin by this much in every lane."""
CACHE_LINE = 64
MAX_EPOCHS = 1_000
FULL_EPOCH_EVERY = 4


def new_table(width: int) -> Array:
    """Zeros of shape (n_features, 2, LANES): weights at `[:, 0]`, prior variances at `[:, 1]`.

    It is aligned so that each feature fills one cache line.
    """
    memory = np.zeros((width + 1) * 2 * LANES, np.float32)
    start = -memory.ctypes.data % CACHE_LINE // memory.itemsize
    return memory[start : start + width * 2 * LANES].reshape(width, 2, LANES)


def solve(
    features: Block,
    rows: Array,
    signs: Array,
    costs: Array,
    table: Array,
    tolerance: float,
    seed: int | None,
) -> Array:
    """Fit the weights of `table` in place to the given rows, and return the biases, (LANES,).

    `signs` has shape (n_rows, LANES) and holds ±1, or 0 in an unused lane. The solver stops when an
    epoch improves the objective by less than the fraction `tolerance`.
    """
    bias = np.zeros(LANES, np.float32)
    duals, curvatures = np.zeros_like(signs), np.zeros_like(signs)
    diagonals = (0.5 / costs).astype(np.float32)
    problem = features.values, features.columns, features.offsets, signs, diagonals
    random = np.random.default_rng(seed)
    active = rows
    for epoch in range(MAX_EPOCHS):
        # Shrinking. Every row returns in the second epoch, and regularly after that, since one may
        # have been dropped too soon.
        order = random.permutation(rows if epoch % FULL_EPOCH_EVERY == 1 else active)
        n_active, gain = _run_epoch(*problem, table.reshape(-1), bias, duals, curvatures, order)
        active = order[:n_active]
        if gain <= tolerance * duals.sum():
            break
    return bias


@kernel(exact=False, writes=["table", "bias", "duals", "curvatures", "order"])
def _run_epoch(
    values: Float32s,
    columns: Int32s,
    offsets: Int64s,
    signs: Float32Matrix,
    diagonals: Float32s,
    table: Float32s,
    bias: Float32s,
    duals: Float32Matrix,
    curvatures: Float32Matrix,
    order: Int64s,
) -> tuple[int, float]:
    """Take one coordinate step for each row, and move the active rows to the front of `order`.

    Returns the number of active rows, and twice the gain in the dual objective.
    """
    zero = broadcast(0)
    n_active, gain = 0, 0.0
    for row in order:
        entries = range(offsets[row], offsets[row + 1])
        score = load_vector(bias, 0)
        for entry in entries:
            score += broadcast(values[entry]) * load_vector(table, 2 * columns[entry])
        sign = load_vector(signs, row)
        dual = load_vector(duals, row)
        diagonal = broadcast(diagonals[row])
        in_use = sign * sign
        gradient = in_use - sign * score - diagonal * dual
        if sum_lanes(dual + max(gradient + in_use * broadcast(SHRINKING_MARGIN), zero)) > 0:
            order[n_active] = row
            n_active += 1
        if sum_lanes(dual + max(gradient, zero)) == 0:
            continue
        if curvatures[row, 0] == 0:
            curvature = diagonal + broadcast(BIAS_VARIANCE)
            for entry in entries:
                curvature += broadcast(values[entry] ** 2) * load_vector(
                    table, 2 * columns[entry] + 1
                )
            store_vector(curvatures, row, curvature)
        step = max(gradient / load_vector(curvatures, row), zero - dual)
        store_vector(duals, row, dual + step)
        gain += sum_lanes(step * gradient)
        step = step * sign
        store_vector(bias, 0, load_vector(bias, 0) + step * broadcast(BIAS_VARIANCE))
        for entry in entries:
            weights = 2 * columns[entry]
            change = broadcast(values[entry]) * step * load_vector(table, weights + 1)
            store_vector(table, weights, load_vector(table, weights) + change)
    return n_active, gain
