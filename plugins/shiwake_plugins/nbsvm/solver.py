"""Linear SVMs by dual coordinate descent (Hsieh and others, 2008), eight at a time.

The eight share their rows, and so each trip to memory, but nothing else. Each lane minimises

    Σ_f w[f]² / 2·emphasis[f]  +  b² / 2·BIAS_EMPHASIS  +  Σ_i cost[i] · shortfall[i]²

where `shortfall[i] = max(0, 1 - sign[i] · (w·x[i] + b))`. Emphasising a feature is the same as
scaling it by the square root, without a copy of the rows for each lane.
"""

import numpy as np

from shiwake import Block
from shiwake.plugin import Array, Float32Matrix, Float32s, Int32s, Int64s, kernel
from shiwake_plugins.nbsvm.lanes import LANES, load, spread, store, total

BIAS_EMPHASIS = 0.3
SAFE_MARGIN = 0.2
CACHE_LINE = 64
MOST_SWEEPS = 1_000
FULL_SWEEP_EVERY = 4


def new_table(width: int) -> Array:
    """Zeros for each feature's weights `[:, 0]` and emphases `[:, 1]`, in one cache line."""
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
    """Fill in a table's weights from some rows, and give the biases.

    A lane whose signs are 0 is idle. It stops once a sweep gains less than `tolerance`, as a
    share of the objective.
    """
    bias = np.zeros(LANES, np.float32)
    duals, curvatures = np.zeros_like(signs), np.zeros_like(signs)
    softness = (0.5 / costs).astype(np.float32)
    problem = features.values, features.columns, features.offsets, signs, softness
    random = np.random.default_rng(seed)
    watched = rows
    for sweep in range(MOST_SWEEPS):
        # Rows that are safely right are rested, but not for long, nor on early evidence.
        order = random.permutation(rows if sweep % FULL_SWEEP_EVERY == 1 else watched)
        kept, gain = _sweep(*problem, table.reshape(-1), bias, duals, curvatures, order)
        watched = order[:kept]
        if gain <= tolerance * duals.sum():
            break
    return bias


@kernel(exact=False, writes=["table", "bias", "duals", "curvatures", "order"])
def _sweep(
    values: Float32s,
    columns: Int32s,
    offsets: Int64s,
    signs: Float32Matrix,
    softness: Float32s,
    table: Float32s,
    bias: Float32s,
    duals: Float32Matrix,
    curvatures: Float32Matrix,
    order: Int64s,
) -> tuple[int, float]:
    """Take the best step for each row in turn. Those worth watching move to the front of `order`.

    Gives their number, and twice the gain in the dual objective.
    """
    zero = spread(0)
    kept, gain = 0, 0.0
    for row in order:
        places = range(offsets[row], offsets[row + 1])
        score = load(bias, 0)
        for place in places:
            score += spread(values[place]) * load(table, 2 * columns[place])
        sign, dual, soft = load(signs, row), load(duals, row), spread(softness[row])
        in_use = sign * sign
        slope = in_use - sign * score - soft * dual
        if total(dual + max(slope + in_use * spread(SAFE_MARGIN), zero)) > 0:
            order[kept] = row
            kept += 1
        if total(dual + max(slope, zero)) == 0:
            continue
        if curvatures[row, 0] == 0:
            curvature = soft + spread(BIAS_EMPHASIS)
            for place in places:
                curvature += spread(values[place] ** 2) * load(table, 2 * columns[place] + 1)
            store(curvatures, row, curvature)
        step = max(slope / load(curvatures, row), zero - dual)
        store(duals, row, dual + step)
        gain += total(step * slope)
        step = step * sign
        store(bias, 0, load(bias, 0) + step * spread(BIAS_EMPHASIS))
        for place in places:
            weights = 2 * columns[place]
            change = spread(values[place]) * step * load(table, weights + 1)
            store(table, weights, load(table, weights) + change)
    return kept, gain
