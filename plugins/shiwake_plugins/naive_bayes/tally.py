"""The running totals that are all a naive Bayes model remembers."""

from typing import Any, Self

import numpy as np

from shiwake import DataError
from shiwake.plugin import Array, checked_array

LARGEST_MEAN = 1e80
"""Above the square of any feature, since those are float32."""


class Tally:
    """Weighted totals for each label. Adding a row costs no more than its nonzero features.

    Attributes:
        labels: The labels seen, sorted.
        documents: The weight of each label's rows.
    """

    def __init__(self, labels: Array, documents: Array, sums: Array) -> None:
        self.labels = labels
        self.documents = documents
        self.n_features: int = sums.shape[1]
        self._storage = sums

    @classmethod
    def empty(cls, powers: int, label_type: np.dtype[Any]) -> Self:
        return cls(np.empty(0, label_type), np.zeros(0), np.zeros((powers, 0, 0)))

    @property
    def sums(self) -> Array:
        """The sums of the features, then of their squares: (powers, features, labels)."""
        return self._storage[:, : self.n_features]

    def add(self, rows: Any, labels: Array, weights: Array) -> None:
        """Count the rows of a CSR matrix, which may bring new labels and new columns at the end."""
        if rows.shape[1] < self.n_features:
            raise DataError(f"There are {rows.shape[1]} features, down from {self.n_features}.")
        self._admit_labels(labels)
        self._admit_features(rows.shape[1])
        columns = np.searchsorted(self.labels, labels)
        np.add.at(self.documents, columns, weights)
        lengths = np.diff(rows.indptr)
        cells = rows.indices.astype(np.intp) * len(self.labels) + np.repeat(columns, lengths)
        terms = np.repeat(weights, lengths)
        for sums in self._storage:
            terms *= rows.data
            np.add.at(sums.reshape(-1), cells, terms)

    def _admit_labels(self, labels: Array) -> None:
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
        self.documents = _spread(self.documents, old)
        self._storage = _spread(self._storage, old)

    def _admit_features(self, n_features: int) -> None:
        room = self._storage.shape[1]
        if n_features > room:
            # Growing by a share, and not by a word, keeps the copying rare.
            extra = max(n_features - room, room // 2)
            self._storage = np.pad(self._storage, [(0, 0), (0, extra), (0, 0)])
        self.n_features = n_features

    def get_state(self) -> dict[str, Any]:
        return {
            "labels": self.labels.tolist(),
            "documents": self.documents.copy(),
            "sums": self.sums.copy(),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], powers: int) -> Self:
        try:
            labels = state["labels"]
            documents = checked_array(state["documents"], np.float64, (len(labels),))
            sums = checked_array(state["sums"], np.float64, (powers, None, len(labels)))
            if labels != sorted(set(labels)) or documents.min() < 0:
                raise ValueError("the labels are out of order, or one has a negative weight")
            if (np.abs(sums).max(axis=(0, 1), initial=0) / LARGEST_MEAN > documents).any():
                raise ValueError("a label's sums are too great for its rows")
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"The naive Bayes totals are unsound: {error}.") from error
        label_type = object if isinstance(labels[0], str) else None
        # The arrays of a file may be read-only, and these go on being added to.
        return cls(np.array(labels, label_type), documents.copy(), sums.copy())


def _spread(totals: Array, old: Array) -> Array:
    """Move the totals to where `old` is true along the last axis, with zeros in between."""
    spread = np.zeros((*totals.shape[:-1], len(old)))
    spread[..., old] = totals
    return spread
