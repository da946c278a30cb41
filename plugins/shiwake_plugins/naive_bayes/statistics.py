"""The sufficient statistics of a naive Bayes model."""

from typing import Any, Self

import numpy as np

from shiwake import DataError
from shiwake.plugin import Array, checked_array

LARGEST_MEAN = 1e80
"""A bound for checking model files: no float32 feature has a square this large."""


class ClassStatistics:
    """Weighted totals for each class. Adding a row takes time in proportion to its nonzeros.

    Attributes:
        labels: The classes seen so far, sorted.
        class_counts: The total weight of each class's rows, (n_classes,). It is saved as
            "documents".
    """

    def __init__(self, labels: Array, class_counts: Array, sums: Array) -> None:
        self.labels = labels
        self.class_counts = class_counts
        self.n_features: int = sums.shape[1]
        self._storage = sums

    @classmethod
    def empty(cls, powers: int, label_type: np.dtype[Any]) -> Self:
        return cls(np.empty(0, label_type), np.zeros(0), np.zeros((powers, 0, 0)))

    @property
    def sums(self) -> Array:
        """The sums of the features, then of their squares: (n_powers, n_features, n_classes)."""
        return self._storage[:, : self.n_features]

    def add(self, rows: Any, labels: Array, weights: Array) -> None:
        """Count the rows of a CSR matrix, which may bring new labels and new columns at the end."""
        if rows.shape[1] < self.n_features:
            raise DataError(f"There are {rows.shape[1]} features, down from {self.n_features}.")
        self._add_classes(labels)
        self._add_features(rows.shape[1])
        columns = np.searchsorted(self.labels, labels)
        np.add.at(self.class_counts, columns, weights)
        lengths = np.diff(rows.indptr)
        cells = rows.indices.astype(np.intp) * len(self.labels) + np.repeat(columns, lengths)
        terms = np.repeat(weights, lengths)
        for sums in self._storage:
            terms *= rows.data
            np.add.at(sums.reshape(-1), cells, terms)

    def _add_classes(self, labels: Array) -> None:
        known = self.labels.tolist()
        new = set(labels.tolist()).difference(known)
        if not new:
            return
        try:
            merged = sorted([*known, *new])
        except TypeError as error:
            raise DataError(f"The labels must be all text or all numbers: {error}.") from error
        old = np.array([label not in new for label in merged])
        self.labels = np.array(merged, np.result_type(self.labels, labels))
        self.class_counts = _insert_zeros(self.class_counts, old)
        self._storage = _insert_zeros(self._storage, old)

    def _add_features(self, n_features: int) -> None:
        capacity = self._storage.shape[1]
        if n_features > capacity:
            # Geometric growth keeps copying rare.
            extra = max(n_features - capacity, capacity // 2)
            self._storage = np.pad(self._storage, [(0, 0), (0, extra), (0, 0)])
        self.n_features = n_features

    def get_state(self) -> dict[str, Any]:
        return {
            "labels": self.labels.tolist(),
            "documents": self.class_counts.copy(),
            "sums": self.sums.copy(),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], powers: int) -> Self:
        try:
            labels = state["labels"]
            class_counts = checked_array(state["documents"], np.float64, (len(labels),))
            sums = checked_array(state["sums"], np.float64, (powers, None, len(labels)))
            if labels != sorted(set(labels)) or class_counts.min() < 0:
                raise ValueError("the labels are out of order, or one has a negative weight")
            if (np.abs(sums).max(axis=(0, 1), initial=0) / LARGEST_MEAN > class_counts).any():
                raise ValueError("a label's sums are too great for its rows")
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"The naive Bayes totals are unsound: {error}.") from error
        label_type = object if isinstance(labels[0], str) else None
        # A model file's arrays may be read-only, and partial_fit adds to these.
        return cls(np.array(labels, label_type), class_counts.copy(), sums.copy())


def _insert_zeros(totals: Array, old: Array) -> Array:
    """Widen the last axis to `len(old)`, with zeros where `old` is false."""
    widened = np.zeros((*totals.shape[:-1], len(old)))
    widened[..., old] = totals
    return widened
