"""Training texts that occur with different labels. Only their fingerprints are kept.

Copies are held out together, so validation cannot show how sure to be of such a text.
"""

from typing import Any

import numpy as np

from shiwake._util.arrays import Array, checked_array
from shiwake.data.batch import Batch
from shiwake.data.fingerprints import among
from shiwake.evaluation.templates import conflicting_templates, template_fingerprints

NO_CONFLICTS = np.empty((0, 4), np.int64)
"""A line for each label of each text: the fingerprint, its rows, the column, and that one's rows.
The lines are sorted by fingerprint."""
PRIOR_ROWS = 2
"""The model's own probabilities count as so many rows."""


def find_conflicts(batch: Batch, rows: Array, truth: Array, most: int) -> tuple[Array, bool]:
    """The table for those rows, and whether it has templates: texts that differ in their ids."""
    alike, templates = conflicting_templates(batch, rows, truth)
    others = rows[~np.isin(rows, alike)]
    keys = np.append(templates, batch.fingerprints[others])
    return _count_conflicts(keys, truth[np.append(alike, others)], most), bool(len(alike))


def conflict_keys(batch: Batch, conflicts: Array, *, templates: bool) -> Array:
    """The fingerprint of each row's template if the table has that, or else the row's own."""
    if not templates:
        return batch.fingerprints
    keys = template_fingerprints(batch)
    return np.where(among(keys, conflicts[:, 0]), keys, batch.fingerprints)


def _count_conflicts(fingerprints: Array, truth: Array, most: int) -> Array:
    """The table for the `most` commonest texts that have a label in only some of their rows."""
    distinct, texts, sizes = np.unique(fingerprints, return_inverse=True, return_counts=True)
    rows, columns = np.nonzero(truth) if truth.ndim == 2 else (np.arange(len(truth)), truth)
    width = columns.max(initial=0) + 1
    pairs, counts = np.unique(texts[rows] * width + columns, return_counts=True)
    texts, columns = np.divmod(pairs, width)
    conflicting = np.unique(texts[counts < sizes[texts]])
    commonest = conflicting[np.argsort(-sizes[conflicting], kind="stable")[:most]]
    table = np.column_stack([distinct[texts], sizes[texts], columns, counts])
    return table[np.isin(texts, commonest)]


def with_label_counts(probabilities: Array, fingerprints: Array, conflicts: Array) -> Array:
    """The Dirichlet posterior of each row that is in the table, from its probabilities as prior."""
    known, posterior = conflicts[:, 0], probabilities.copy()
    for row in np.flatnonzero(among(fingerprints, known)):
        start, end = (known.searchsorted(fingerprints[row], side) for side in ("left", "right"))
        _, rows, columns, counts = conflicts[start:end].T
        posterior[row] *= PRIOR_ROWS
        posterior[row, columns] += counts
        posterior[row] /= PRIOR_ROWS + rows[0]
    return posterior


def checked_conflicts(saved: Any, classes: int) -> Array:
    """A table from a model file. Raises ValueError if it is unsound."""
    table = checked_array(saved, np.int64, (None, 4))
    fingerprints, rows, columns, counts = table.T
    checked_array(columns, np.int64, (None,), classes)
    in_range = ((counts > 0) & (counts <= rows) & (rows < 2**53)).all()
    same = fingerprints[1:] == fingerprints[:-1]
    in_order = np.where(same, rows[1:] == rows[:-1], fingerprints[1:] > fingerprints[:-1]).all()
    if not (in_range and in_order):
        raise ValueError("the counts of conflicting labels are out of range, or out of order")
    return table
