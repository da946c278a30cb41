"""Dropping the weights that are too small to matter, and joining the rest into one model."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shiwake.plugin import Array, offsets_of
from shiwake_plugins.nbsvm.weights import SparseWeights

PRUNING_THRESHOLD = 0.002
"""A weight is pruned if a typical value of its feature moves the log odds by less than this."""


class PrunedWeights(NamedTuple):
    """Those of a few outputs, one after another. `lengths` has how many each output has."""

    values: Array
    features: Array
    lengths: Array


@dataclass(frozen=True)
class Pruner:
    """`typical` is the root mean square of each feature's values, where it has one."""

    typical: Array

    @classmethod
    def of(cls, squared_sums: Array, document_counts: Array) -> Pruner:
        typical = np.sqrt(squared_sums / np.maximum(document_counts, 1e-9))
        # A feature that only the held-out rows have was not measured.
        return cls(np.where(typical, typical, typical.mean() if len(typical) else 0))

    def prune(self, weights: Array, features: Array) -> PrunedWeights:
        """`weights` is (n_outputs, len(features))."""
        kept = np.abs(weights) * self.typical.take(features) >= PRUNING_THRESHOLD
        places = list(map(np.flatnonzero, kept))
        values = np.concatenate(list(map(np.take, weights, places, strict=True)))
        lengths = np.array(list(map(len, places)))
        return PrunedWeights(values, features.take(np.concatenate(places)), lengths)

    def join(self, parts: list[PrunedWeights], biases: Array) -> SparseWeights:
        """It empties `parts`, so that the weights are not held three times."""
        from scipy import sparse

        values, features, lengths = map(np.concatenate, zip(*parts, strict=True))
        parts.clear()
        shape = len(lengths), len(self.typical)
        by_feature = sparse.csr_matrix((values, features, offsets_of(lengths)), shape).tocsc()
        outputs = by_feature.indices.astype(np.int32, copy=False)
        return SparseWeights(by_feature.data, outputs, by_feature.indptr.astype(np.int64), biases)
