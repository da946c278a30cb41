"""Linear SVMs by dual coordinate descent (Hsieh and others, 2008), eight at a time.

The eight share their rows, and so each trip to memory, but nothing else. Each lane minimises

    Σ_f w[f]² / 2·emphasis[f]  +  b² / 2·BIAS_EMPHASIS  +  Σ_i cost[i] · shortfall[i]²

where `shortfall[i] = max(0, 1 - sign[i] · (w·x[i] + b))`. Emphasising a feature is the same as
scaling it by the square root, without a copy of the rows for each lane.
"""

import numpy as np

import shiwake
from shiwake import Array, Block, Float32Matrix, Float32s, Int32s, Int64s
from shiwake_plugins.nbsvm.lanes import LANES, load, spread, store, total

BIAS_EMPHASIS = 0.3
SAFE_MARGIN = 0.2
MOST_SWEEPS = 1_000
FULL_SWEEP_EVERY = 4


def solve(
    features: Block,
    rows: Array,
    signs: Array,
    costs: Array,
    emphasis: Array,
    tolerance: float,
    seed: int | None,
) -> tuple[Array, Array]:
    """The weights (features by lanes) and the biases that some rows give.

    A lane whose signs are 0 is idle. It stops once a sweep gains less than `tolerance`, as a
    share of the objective.
    """
    weights, bias = np.zeros_like(emphasis), np.zeros(LANES, np.float32)
    duals, curvatures = np.zeros_like(signs), np.zeros_like(signs)
    softness = (0.5 / costs).astype(np.float32)
    problem = features.values, features.columns, features.offsets, signs, softness, emphasis
    random = np.random.default_rng(seed)
    watched = rows
    for sweep in range(MOST_SWEEPS):
        # Rows that are safely right are rested, but not for long, nor on early evidence.
        order = random.permutation(rows if sweep % FULL_SWEEP_EVERY == 1 else watched)
        kept, gain = _sweep(*problem, weights, bias, duals, curvatures, order)
        watched = order[:kept]
        if gain <= tolerance * duals.sum():
            break
    return weights, bias


@shiwake.kernel(exact=False, writes=["weights", "bias", "duals", "curvatures", "order"])
def _sweep(
    values: Float32s,
    columns: Int32s,
    offsets: Int64s,
    signs: Float32Matrix,
    softness: Float32s,
    emphasis: Float32Matrix,
    weights: Float32Matrix,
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
            score += spread(values[place]) * load(weights, columns[place])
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
                curvature += spread(values[place] * values[place]) * load(emphasis, columns[place])
            store(curvatures, row, curvature)
        step = max(slope / load(curvatures, row), zero - dual)
        store(duals, row, dual + step)
        gain += total(step * slope)
        step = step * sign
        store(bias, 0, load(bias, 0) + step * spread(BIAS_EMPHASIS))
        for place in places:
            column = columns[place]
            change = spread(values[place]) * step * load(emphasis, column)
            store(weights, column, load(weights, column) + change)
    return kept, gain
