"""Putting columns of numbers on one scale, whatever their units, skew and outliers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from shiwake.plugin import Array, checked_array

QUANTILES = np.array([0, 0.023, 0.067, 0.159, 0.309, 0.5, 0.691, 0.841, 0.933, 0.977, 1])
"""Half a standard deviation apart on a bell curve, which is therefore scaled almost linearly."""
LARGEST = 1e150
SLICE_NUMBERS = 30_000


@dataclass
class Scaling:
    """Maps each column to the range 0 to 1, in straight lines between evenly spaced knots.

    The knots are quantiles of the column's distinct values. So order is kept, a column of 0 and 1
    stays as it is, and an outlier stretches only the last line.

    Attributes:
        knots: A row for each quantile. Equal neighbours count as one.
        medians: What stands in for a missing number.
    """

    knots: Array
    medians: Array

    @classmethod
    def learn(cls, numbers: Array) -> "Scaling":
        ordered = np.sort(numbers.T.clip(-LARGEST, LARGEST))
        [medians] = _quantiles(ordered, np.array([0.5]))
        ordered[:, 1:][ordered[:, 1:] == ordered[:, :-1]] = np.nan
        return cls(_quantiles(np.sort(ordered), QUANTILES), medians)

    @classmethod
    def restore(cls, state: dict[str, Any], columns: int) -> "Scaling":
        knots = checked_array(state["knots"], np.float64, (len(QUANTILES), columns))
        if (np.abs(knots) > LARGEST).any() or (np.diff(knots, axis=0) < 0).any():
            raise ValueError("the knots of a number are out of order or out of range")
        return cls(knots, checked_array(state["medians"], np.float64, (columns,)))

    @cached_property
    def _lines(self) -> tuple[Array, Array]:
        """The width of each line, infinite where there is none, and each column's count of them."""
        widths = np.diff(self.knots, axis=0)
        return np.where(widths > 0, widths, np.inf), np.maximum((widths > 0).sum(axis=0), 1)

    def apply(self, numbers: Array) -> Array:
        widths, counts = self._lines
        starts, ends = self.knots[:-1, None], self.knots[1:, None]
        scaled = np.empty(numbers.shape)
        step = max(1, SLICE_NUMBERS // max(numbers.shape[1], 1))
        for first in range(0, len(numbers), step):
            part = numbers[first : first + step]
            climbed = np.maximum(np.where(np.isnan(part), self.medians, part), starts)
            np.minimum(climbed, ends, out=climbed)
            climbed -= starts
            climbed /= widths[:, None]
            scaled[first : first + step] = climbed.sum(axis=0) / counts
        return scaled

    def original(self, column: int, scaled: float) -> float:
        """The number that is scaled to this, with no more digits than a feature can tell apart."""
        knots = np.unique(self.knots[:, column])
        levels = np.linspace(0, 1, len(knots))
        least, exact, most = np.interp(scaled + np.array([-1e-6, 0, 1e-6]), levels, knots)
        roundings = (float(f"{exact:.{digits}e}") for digits in range(17))
        return next(rounded for rounded in roundings if least <= rounded <= most)


def _quantiles(ordered: Array, shares: Array) -> Array:
    """Of each sorted row, leaving out the NaNs at its end. Those of an empty row are 0."""
    last = np.maximum((~np.isnan(ordered)).sum(axis=1) - 1, 0)
    places = np.rint(shares[:, None] * last).astype(np.int64)
    quantiles: Array = np.nan_to_num(ordered[np.arange(len(ordered)), places])
    return quantiles
