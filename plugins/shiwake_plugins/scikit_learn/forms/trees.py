"""A decision tree, a forest or a boosted ensemble, as arrays."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from shiwake.plugin import Array, checked_array
from shiwake_plugins.scikit_learn.forms.base import (
    ArrayModel,
    check_number,
    checked_bias,
    checked_matrix,
    ensure,
)
from shiwake_plugins.scikit_learn.matrices import Matrix, dense

LEAF = -1


@dataclass(eq=False)
class TreeEnsembleModel(ArrayModel):
    """The values of the leaves that a row reaches, summed, divided by `divisor`, plus `bias`.

    The nodes of all the trees are numbered in one sequence.

    Attributes:
        children: Each node's left and right child, which come after it, or `LEAF` twice.
        features: The feature that each node tests. A row goes right if above the threshold.
        values: What each node adds to each score. It is sparse, as most leaves name one label.
    """

    name = "trees"
    n_features: int
    roots: Array
    children: Array
    features: Array
    thresholds: Array
    values: Matrix
    divisor: float
    bias: Array

    @property
    def width(self) -> int:
        return self.n_features

    def widened(self, columns: Array, width: int) -> Self:
        return replace(self, n_features=width, features=columns[self.features].astype(np.int32))

    @cached_property
    def _tested(self) -> tuple[Array, Array]:
        """The features that any node tests, and each node's position among them."""
        return np.unique(self.features, return_inverse=True)

    @property
    def _cells_per_row(self) -> int:
        return max(len(self._tested[0]), len(self.roots), len(self.bias))

    def _score(self, rows: Matrix) -> Array:
        from scipy.sparse import csr_array

        leaves = self._leaves(rows)
        offsets = np.arange(0, len(leaves) + 1, len(self.roots), dtype=np.int32)
        shape = (rows.shape[0], len(self.children))
        reached = csr_array((np.ones(len(leaves)), leaves, offsets), shape=shape)
        return np.asarray(dense(reached @ self.values) / self.divisor + self.bias)

    def _leaves(self, rows: Matrix) -> Array:
        """Walk every row down every tree, all a level at a time."""
        tested, positions = self._tested
        # The thresholds were chosen between float32 values.
        table = dense(rows[:, tested].astype(np.float32))
        nodes = np.tile(self.roots, len(table))
        active = np.flatnonzero(self.children[nodes, 0] != LEAF)
        while len(active):
            current = nodes[active]
            goes_right = (
                table[active // len(self.roots), positions[current]] > self.thresholds[current]
            )
            nodes[active] = reached = self.children[current, goes_right.view(np.uint8)]
            active = active[self.children[reached, 0] != LEAF]
        return nodes

    def check(self, n_labels: int) -> None:
        check_number("n_features", self.n_features, int, minimum=1)
        check_number("divisor", self.divisor, float, minimum=np.finfo(float).tiny)
        self.bias = checked_bias(self.bias, n_labels)
        self.children = checked_array(self.children, np.int32, (None, 2))
        n_nodes = len(self.children)
        later = (self.children > np.arange(n_nodes)[:, None]) & (self.children < n_nodes)
        is_leaf = (self.children == LEAF).all(axis=1)
        # Only ever moving to a later node is what makes every walk end.
        ensure((is_leaf | later.all(axis=1)).all(), "a child does not come after its parent")
        self.roots = checked_array(self.roots, np.int32, (None,), below=n_nodes)
        ensure(len(self.roots), "there are no trees")
        self.features = checked_array(self.features, np.int32, (n_nodes,), below=self.n_features)
        self.thresholds = checked_array(self.thresholds, np.float64, (n_nodes,))
        self.values = checked_matrix(self.values, (n_nodes, len(self.bias)))
