"""Keeping a fitted correction monotonic: a higher score must mean a higher probability."""

from collections.abc import Callable

from shiwake._util.arrays import Array

LEAST_SLOPE = 0.1


def steep_enough(fitted: Array, prior: Array, slope_of: Callable[[Array], float]) -> Array:
    """The coefficients, moved towards the prior only as far as `LEAST_SLOPE` needs."""
    slope, wanted = slope_of(fitted), min(LEAST_SLOPE, slope_of(prior))
    if slope >= wanted:
        return fitted
    moved: Array = fitted + (prior - fitted) * (wanted - slope) / (slope_of(prior) - slope)
    return moved
