"""Dropping the weights that are too small to matter, and joining the rest into one model."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shiwake.plugin import Array, offsets_of
from shiwake_plugins.nbsvm.weights import SparseWeights

PRUNING_THRESHOLD = 0.002
"""A weight is pruned if a typical value of its feature moves the log odds by less than this."""
DENSE_SHARE, FEWEST_DENSE = 0.25, 16
"""A feature with weights for so many of the outputs is quicker to score with zeros for the rest."""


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
        del values, features
        values, outputs = by_feature.data, by_feature.indices.astype(np.int32, copy=False)
        return SparseWeights(*_padded(values, outputs, by_feature.indptr, len(biases) + 1), biases)


def _padded(
    values: Array, outputs: Array, offsets: Array, width: int
) -> tuple[Array, Array, Array]:
    """With zeros added to the features that have many outputs, so that they have all `width`."""
    lengths = np.diff(offsets)
    is_dense = lengths >= max(FEWEST_DENSE, DENSE_SHARE * width)
    if not is_dense.any():
        return values, outputs, offsets.astype(np.int64)
    padded_lengths = np.where(is_dense, width, lengths)
    padded_offsets, was_dense = offsets_of(padded_lengths), is_dense.repeat(lengths)
    padded_values = np.zeros(padded_offsets[-1], np.float32)
    padded_outputs = np.empty(padded_offsets[-1], np.int32)
    now_dense = is_dense.repeat(padded_lengths)
    padded_values[~now_dense], padded_outputs[~now_dense] = values[~was_dense], outputs[~was_dense]
    padded_outputs[now_dense] = np.tile(
        np.arange(width, dtype=np.int32), np.count_nonzero(is_dense)
    )
    places = padded_offsets[:-1][is_dense].repeat(lengths[is_dense])
    places += outputs[was_dense]
    padded_values[places] = values[was_dense]
    return padded_values, padded_outputs, padded_offsets
