"""Joining rows into groups of a limited size."""

import numpy as np

from shiwake._util.arrays import Array, Int64s
from shiwake._util.kernels import kernel


def join_groups(groups: Array, pairs: Array, limits: Array, counts: Array | None = None) -> Array:
    """Join the groups of each pair in turn, unless that makes one larger than the pair's limit.

    `groups` and the result hold the first row of each row's group. `pairs` is (n_pairs, 2).
    `counts` is how many rows each stands for.
    """
    parents, (ones, others) = groups.copy(), pairs.T.astype(np.int64, "C")
    _union_find(ones, others, limits, parents, np.bincount(parents, counts).astype(np.int64))
    return parents


def _root(parents: Int64s, row: int) -> int:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row


@kernel(writes=["parents", "sizes"], helpers=[_root])
def _union_find(
    ones: Int64s, others: Int64s, limits: Int64s, parents: Int64s, sizes: Int64s
) -> None:
    for link in range(len(ones)):
        one, other = _root(parents, ones[link]), _root(parents, others[link])
        if one != other and sizes[one] + sizes[other] <= limits[link]:
            parents[max(one, other)] = min(one, other)
            sizes[min(one, other)] += sizes[max(one, other)]
    for row in range(len(parents)):
        parents[row] = parents[parents[row]]  # Every parent comes before its children.
