"""Rows that a person would call the same."""

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.fingerprints import canonical_text, fingerprints_of
from shiwake.data.rows import Rows


def originals(rows: Rows) -> Array:
    """For each row, the position of the first with the same plain text and the same fields."""
    fingerprints = fingerprints_of(list(map(canonical_text, rows)), rows.fields)
    _, firsts, groups = np.unique(fingerprints, return_index=True, return_inverse=True)
    return firsts[groups]


def conflicts(rows: Rows, truth: Array) -> list[list[int]]:
    """The positions of the copies of each row, wherever they do not all have the same labels."""
    firsts = originals(rows)
    differs = (truth != truth[firsts]).reshape(len(rows), -1).any(axis=1)
    groups: dict[int, list[int]] = {}
    for position in np.flatnonzero(np.isin(firsts, firsts[differs])).tolist():
        groups.setdefault(firsts[position], []).append(position)
    return list(groups.values())
