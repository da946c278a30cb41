"""Rows that a person would call the same."""

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.fingerprints import originals
from shiwake.data.rows import Rows


def conflicts(rows: Rows, truth: Array) -> list[list[int]]:
    """The positions of the copies of each row, wherever they do not all have the same labels."""
    firsts = originals(rows)
    differs = (truth != truth[firsts]).reshape(len(rows), -1).any(axis=1)
    groups: dict[int, list[int]] = {}
    for position in np.flatnonzero(np.isin(firsts, firsts[differs])).tolist():
        groups.setdefault(firsts[position], []).append(position)
    return list(groups.values())
