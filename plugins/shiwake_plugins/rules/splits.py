"""Finding the test that best divides some rows, as C4.5 does, from their non-zero features."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from shiwake.plugin import Array, Float64Matrix, Float64s, Int64s, kernel

CONTENDING_GAIN = 0.5
"""The share of the best gain that a test needs before its gain ratio counts.

C4.5 asks for the average gain, but among thousands of words that lets any rare one win.
"""
NEGLIGIBLE = 1e-9


class Condition(NamedTuple):
    column: int
    threshold: float
    above: bool


@dataclass(frozen=True)
class Sample:
    """Some of the training rows, and an entry for each of their features that is not zero.

    Entries are in runs of one column and one sign, from the farthest from zero to the nearest.
    A test then takes the start of a run to one side, and leaves all other rows on the other.

    Attributes:
        labels: The number of every training row's label, in the sample or not.
        weights: Likewise, its weight.
        present: Likewise, whether it is in the sample.
    """

    labels: Array
    weights: Array
    n_labels: int
    width: int
    present: Array
    rows: Array
    columns: Array
    values: Array

    @classmethod
    def of(cls, features: Any, labels: Array, weights: Array, n_labels: int) -> "Sample":
        from scipy.sparse import coo_array

        table, present = coo_array(features), weights > 0
        kept = np.flatnonzero((table.data != 0) & present[table.row])
        values = table.data[kept]
        kept = kept[np.lexsort((-np.abs(values), values > 0, table.col[kept]))]
        rows, columns = table.row[kept].astype(np.int64), table.col[kept].astype(np.int64)
        values = table.data[kept].astype(np.float64)
        return cls(labels, weights, n_labels, features.shape[1], present, rows, columns, values)

    @cached_property
    def totals(self) -> Array:
        """The weight of each label."""
        return np.bincount(self.labels[self.present], self.weights[self.present], self.n_labels)

    @property
    def entropy(self) -> float:
        shares = self.totals[self.totals > 0] / self.totals.sum()
        return float(-shares @ np.log(shares))

    def meeting(self, condition: Condition) -> Array:
        """Flags for the rows of the sample that meet a condition."""
        entries = slice(*np.searchsorted(self.columns, [condition.column, condition.column + 1]))
        values = np.zeros(len(self.present))
        values[self.rows[entries]] = self.values[entries]
        flags: Array = self.present & ((values > condition.threshold) == condition.above)
        return flags

    def only(self, present: Array) -> "Sample":
        return self._with(present, present[self.rows], self.columns, self.width)

    def narrowed(self, most: int, min_rows: int) -> tuple["Sample", Array]:
        """The sample in only its most informative columns, numbered anew; and their old numbers."""
        kept = np.sort(np.argsort(-self._tests(min_rows)[0], kind="stable")[:most])
        places = np.searchsorted(kept, self.columns)
        return self._with(self.present, np.isin(self.columns, kept), places, len(kept)), kept

    def best_test(self, min_rows: int) -> Condition | None:
        """The test with the best gain ratio, if any gains and leaves enough rows on each side."""
        gains, ratios, thresholds = self._tests(min_rows)
        if gains.max() < NEGLIGIBLE:
            return None
        column = int(np.argmax(ratios * (gains >= CONTENDING_GAIN * gains.max())))
        return Condition(column, float(thresholds[column]), above=True)

    def _tests(self, min_rows: int) -> Array:
        tests, size = np.zeros((3, self.width)), int(self.present.sum())
        entries = self.values, self.columns, self.rows
        _test_columns(*entries, self.labels, self.weights, self.totals, size, min_rows, tests)
        return tests

    def _with(self, present: Array, flags: Array, columns: Array, width: int) -> "Sample":
        kept = np.flatnonzero(flags)
        entries = self.rows[kept], columns[kept], self.values[kept]
        return Sample(self.labels, self.weights, self.n_labels, width, present, *entries)


def _x_log_x(x: float) -> float:
    return x * math.log(x) if x > 0 else 0.0


def _measure_run(values: Float64s, columns: Int64s, start: int) -> tuple[int, int]:
    """Where a run ends, and how many distinct values it has."""
    end, distinct, sign = start + 1, 1, values[start] > 0
    while end < len(values) and columns[end] == columns[start] and (values[end] > 0) == sign:
        distinct += values[end] != values[end - 1]
        end += 1
    return end, distinct


@kernel(writes=["tests"], helpers=[_x_log_x, _measure_run])
def _test_columns(
    values: Float64s,
    columns: Int64s,
    rows: Int64s,
    labels: Int64s,
    weights: Float64s,
    totals: Float64s,
    size: int,
    min_rows: int,
    tests: Float64Matrix,
) -> None:
    """Fill in the gain, the gain ratio and the threshold of each column's best test.

    A group's weight times its entropy is `x log x` of its weight, less that of each label's. So
    moving one row across changes only two terms, however many labels there are.
    """
    total, whole = 0.0, np.zeros(len(totals))
    for label in range(len(totals)):
        total += totals[label]
        whole[label] = _x_log_x(totals[label])
    moved, terms, end = np.zeros(len(totals)), whole.copy(), 0
    while end < len(values):
        start, side, change = end, 0.0, 0.0
        end, distinct = _measure_run(values, columns, start)
        # Choosing among thresholds has a price (Quinlan 1996). Asking "is it zero?" has none.
        price = math.log(distinct)
        for entry in range(start, min(end, start + size - min_rows)):
            label, weight = labels[rows[entry]], weights[rows[entry]]
            moved[label] += weight
            term = _x_log_x(moved[label]) + _x_log_x(totals[label] - moved[label])
            side, change, terms[label] = side + weight, change + term - terms[label], term
            following = values[entry + 1] if entry + 1 < end else 0.0
            if entry + 1 - start < min_rows or following == values[entry]:
                continue
            division = _x_log_x(total) - _x_log_x(side) - _x_log_x(total - side)
            gain = division + change - (price if following else 0.0)
            if gain > tests[0, columns[entry]] and division > 0:
                tests[0, columns[entry]], tests[1, columns[entry]] = gain, gain / division
                tests[2, columns[entry]] = min(values[entry], following)
        for entry in range(start, end):
            label = labels[rows[entry]]
            moved[label], terms[label] = 0.0, whole[label]
