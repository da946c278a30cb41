"""Quantile scaling, which is robust to units, skew and outliers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from shiwake.plugin import Array, checked_array

QUANTILES = np.array([0, 0.023, 0.067, 0.159, 0.309, 0.5, 0.691, 0.841, 0.933, 0.977, 1])
"""Half a standard deviation apart, so that normally distributed data is scaled almost linearly."""
CLIP_LIMIT = 1e150
VALUES_PER_SLICE = 30_000
LONG_NUMBER = 1e6
"""A whole number from here up may be someone's phone or account number."""


@dataclass
class QuantileScaler:
    """Maps each column to [0, 1] by linear interpolation between quantiles of its distinct values.

    Order is kept, a binary column is unchanged, and an outlier stretches only the last segment.

    Attributes:
        knots: The quantiles, shape (n_quantiles, n_columns). Equal neighbours count as one.
        medians: The values imputed for NaN, shape (n_columns,).
    """

    knots: Array
    medians: Array

    @classmethod
    def fit(cls, numbers: Array) -> QuantileScaler:
        ordered = np.sort(numbers.T.clip(-CLIP_LIMIT, CLIP_LIMIT))
        [medians] = _quantiles(ordered, np.array([0.5]))
        ordered[:, 1:][ordered[:, 1:] == ordered[:, :-1]] = np.nan
        kept = np.vstack([_quantiles(np.sort(ordered), QUANTILES), medians])
        for column in np.flatnonzero(_is_long(kept).any(axis=0)).tolist():
            kept[:, column] = _round_long_numbers(kept[:, column])
        return cls(kept[:-1], kept[-1])

    @classmethod
    def from_state(cls, state: dict[str, Any], columns: int) -> QuantileScaler:
        knots = checked_array(state["knots"], np.float64, (len(QUANTILES), columns))
        if (np.abs(knots) > CLIP_LIMIT).any() or (np.diff(knots, axis=0) < 0).any():
            raise ValueError("the knots of a number are out of order or out of range")
        return cls(knots, checked_array(state["medians"], np.float64, (columns,)))

    @cached_property
    def _segments(self) -> tuple[Array, Array]:
        """Each segment's width (infinite if it is empty), and each column's number of segments."""
        widths = np.diff(self.knots, axis=0)
        return np.where(widths > 0, widths, np.inf), np.maximum((widths > 0).sum(axis=0), 1)

    def transform(self, numbers: Array) -> Array:
        widths, counts = self._segments
        starts, ends = self.knots[:-1, None], self.knots[1:, None]
        scaled = np.empty(numbers.shape)
        step = max(1, VALUES_PER_SLICE // max(numbers.shape[1], 1))
        for first in range(0, len(numbers), step):
            part = numbers[first : first + step]
            covered = np.maximum(np.where(np.isnan(part), self.medians, part), starts)
            np.minimum(covered, ends, out=covered)
            covered -= starts
            covered /= widths[:, None]
            scaled[first : first + step] = covered.sum(axis=0) / counts
        return scaled

    def inverse_transform(self, column: int, scaled: float) -> float:
        """Undo the scaling of one value, rounded to the digits that a float32 feature resolves."""
        knots = np.unique(self.knots[:, column])
        levels = np.linspace(0, 1, len(knots))
        least, exact, most = np.interp(scaled + np.array([-1e-6, 0, 1e-6]), levels, knots)
        roundings = (float(f"{exact:.{digits}e}") for digits in range(17))
        return next(rounded for rounded in roundings if least <= rounded <= most)


def _is_long(values: Array) -> Array:
    return np.asarray((np.abs(values) >= LONG_NUMBER) & (values % 1 == 0))


def _round_long_numbers(values: Array) -> Array:
    """Quantiles are values of real rows, so long ones lose the digits that scaling does not need.

    Each moves by at most a hundredth of the way to its nearest neighbour, and the ends outwards.
    """
    distinct, positions = np.unique(values, return_inverse=True)
    gaps = np.diff(distinct, prepend=-np.inf, append=np.inf)
    room = np.minimum(np.minimum(gaps[:-1], gaps[1:]), np.abs(distinct) / 10)
    steps = 10 ** np.floor(np.log10(np.maximum(room / 100, 1)))
    rounded = np.floor(distinct / steps) * steps
    rounded[-1] = np.ceil(distinct[-1] / steps[-1]) * steps[-1]
    return np.where(_is_long(distinct), rounded.clip(-CLIP_LIMIT, CLIP_LIMIT), distinct)[positions]


def _quantiles(ordered: Array, levels: Array) -> Array:
    """Quantiles of each sorted row, ignoring its trailing NaNs. A row of only NaN gives 0."""
    last = np.maximum((~np.isnan(ordered)).sum(axis=1) - 1, 0)
    indices = np.rint(levels[:, None] * last).astype(np.int64)
    quantiles: Array = np.nan_to_num(ordered[np.arange(len(ordered)), indices])
    return quantiles
