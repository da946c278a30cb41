"""C4.5's search for the split with the best gain ratio, on sparse features."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from shiwake.plugin import Array, Float64Matrix, Float64s, Int64s, kernel

MIN_RELATIVE_GAIN = 0.5
"""The fraction of the best information gain that a split needs for its gain ratio to count.

C4.5 asks for the average gain, but among thousands of words that lets any rare one win.
"""
MIN_GAIN = 1e-9


class Condition(NamedTuple):
    column: int
    threshold: float
    above: bool


@dataclass(frozen=True)
class RowSubset:
    """A subset of the training rows, with their nonzero features in coordinate form.

    The entries are sorted into runs of one column and one sign, by decreasing magnitude. A split
    then sends a prefix of a run to one side, and all other rows to the other.

    Attributes:
        labels: The class index of every training row, in the subset or not, (n_rows,).
        weights: The weight of every training row, (n_rows,).
        present: A mask of the rows in the subset, (n_rows,).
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
    def of(cls, features: Any, labels: Array, weights: Array, n_labels: int) -> RowSubset:
        from scipy.sparse import coo_array

        table, present = coo_array(features), weights > 0
        kept = np.flatnonzero((table.data != 0) & present[table.row])
        values = table.data[kept]
        kept = kept[np.lexsort((-np.abs(values), values > 0, table.col[kept]))]
        rows, columns = table.row[kept].astype(np.int64), table.col[kept].astype(np.int64)
        values = table.data[kept].astype(np.float64)
        return cls(labels, weights, n_labels, features.shape[1], present, rows, columns, values)

    @cached_property
    def class_totals(self) -> Array:
        """The total weight of each class, (n_classes,)."""
        return np.bincount(self.labels[self.present], self.weights[self.present], self.n_labels)

    @property
    def entropy(self) -> float:
        shares = self.class_totals[self.class_totals > 0] / self.class_totals.sum()
        return float(-shares @ np.log(shares))

    def mask_of(self, condition: Condition) -> Array:
        """A mask of the subset's rows that satisfy a condition."""
        entries = slice(*np.searchsorted(self.columns, [condition.column, condition.column + 1]))
        values = np.zeros(len(self.present))
        values[self.rows[entries]] = self.values[entries]
        mask: Array = self.present & ((values > condition.threshold) == condition.above)
        return mask

    def select_rows(self, present: Array) -> RowSubset:
        return self._filter_entries(present, present[self.rows], self.columns, self.width)

    def select_columns(self, max_features: int, min_rows: int) -> tuple[RowSubset, Array]:
        """Keep the columns of highest gain. Returns the subset and their original indices."""
        kept = np.sort(np.argsort(-self._best_splits(min_rows)[0], kind="stable")[:max_features])
        new_columns = np.searchsorted(kept, self.columns)
        return self._filter_entries(
            self.present, np.isin(self.columns, kept), new_columns, len(kept)
        ), kept

    def best_split(self, min_rows: int) -> Condition | None:
        """The split of highest gain ratio, or None if none gains with `min_rows` on each side."""
        gains, ratios, thresholds = self._best_splits(min_rows)
        if gains.max() < MIN_GAIN:
            return None
        column = int(np.argmax(ratios * (gains >= MIN_RELATIVE_GAIN * gains.max())))
        return Condition(column, float(thresholds[column]), above=True)

    def _best_splits(self, min_rows: int) -> Array:
        splits, size = np.zeros((3, self.width)), int(self.present.sum())
        entries = self.values, self.columns, self.rows
        _find_best_splits(
            *entries, self.labels, self.weights, self.class_totals, size, min_rows, splits
        )
        return splits

    def _filter_entries(self, present: Array, mask: Array, columns: Array, width: int) -> RowSubset:
        kept = np.flatnonzero(mask)
        entries = self.rows[kept], columns[kept], self.values[kept]
        return RowSubset(self.labels, self.weights, self.n_labels, width, present, *entries)


def _x_log_x(x: float) -> float:
    return x * math.log(x) if x > 0 else 0.0


def _measure_run(values: Float64s, columns: Int64s, start: int) -> tuple[int, int]:
    """Where a run ends, and how many distinct values it has."""
    end, distinct, sign = start + 1, 1, values[start] > 0
    while end < len(values) and columns[end] == columns[start] and (values[end] > 0) == sign:
        distinct += values[end] != values[end - 1]
        end += 1
    return end, distinct


@kernel(writes=["splits"], helpers=[_x_log_x, _measure_run])
def _find_best_splits(
    values: Float64s,
    columns: Int64s,
    rows: Int64s,
    labels: Int64s,
    weights: Float64s,
    class_totals: Float64s,
    size: int,
    min_rows: int,
    splits: Float64Matrix,
) -> None:
    """Fill `splits`, (3, n_features), with the gain, gain ratio and threshold of each best split.

    A group's weight times its entropy is `x log x` of its weight, minus that of each class's
    weight. So moving one row across changes only two terms, however many classes there are.
    """
    total, whole = 0.0, np.zeros(len(class_totals))
    for label in range(len(class_totals)):
        total += class_totals[label]
        whole[label] = _x_log_x(class_totals[label])
    moved, terms, end = np.zeros(len(class_totals)), whole.copy(), 0
    while end < len(values):
        start, side, change = end, 0.0, 0.0
        end, distinct = _measure_run(values, columns, start)
        # The MDL penalty for choosing a threshold (Quinlan, 1996). A split at zero has none.
        penalty = math.log(distinct)
        for entry in range(start, min(end, start + size - min_rows)):
            label, weight = labels[rows[entry]], weights[rows[entry]]
            moved[label] += weight
            term = _x_log_x(moved[label]) + _x_log_x(class_totals[label] - moved[label])
            side, change, terms[label] = side + weight, change + term - terms[label], term
            following = values[entry + 1] if entry + 1 < end else 0.0
            if entry + 1 - start < min_rows or following == values[entry]:
                continue
            split_info = _x_log_x(total) - _x_log_x(side) - _x_log_x(total - side)
            gain = split_info + change - (penalty if following else 0.0)
            if gain > splits[0, columns[entry]] and split_info > 0:
                splits[0, columns[entry]], splits[1, columns[entry]] = gain, gain / split_info
                splits[2, columns[entry]] = min(values[entry], following)
        for entry in range(start, end):
            label = labels[rows[entry]]
            moved[label], terms[label] = 0.0, whole[label]
