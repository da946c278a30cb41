"""The graph of copies among some rows, and the groups that it makes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.copies.similarity import IDENTICAL, near_copies
from shiwake.data.copies.union_find import join_groups
from shiwake.data.fingerprints import canonical_text, fingerprints_of
from shiwake.data.rows import Rows

LARGEST_GROUP_SHARE, SMALL_GROUP = 0.05, 20
"""Chains of quotations could join most rows, and leave none to hold out. So groups are limited."""


@dataclass(frozen=True)
class Copies:
    """Links between rows that are exact or near copies.

    Attributes:
        later, earlier: The two positions of each link, the strongest links first.
        identical: Whether the two differ in nothing but ids, case and punctuation.
    """

    n_rows: int
    later: Array
    earlier: Array
    identical: Array

    @classmethod
    def find(
        cls, texts: Sequence[str], fingerprints: Array, n_jobs: int | None, *, has_fields: bool
    ) -> Self:
        """Exact copies have equal `fingerprints`. Beside fields, a stock phrase makes no copy."""
        _, firsts, inverse = np.unique(fingerprints, return_index=True, return_inverse=True)
        distinct, originals = np.sort(firsts), firsts[inverse]
        repeats = np.flatnonzero(originals != np.arange(len(texts)))
        its_texts = [texts[row] for row in distinct.tolist()]
        pairs, similarity = near_copies(
            its_texts, np.bincount(originals)[distinct], n_jobs, templates=not has_fields
        )
        later, earlier = distinct[pairs].T
        identical = np.append(np.ones(len(repeats), bool), similarity == IDENTICAL)
        return cls(
            len(texts), np.append(repeats, later), np.append(originals[repeats], earlier), identical
        )

    @classmethod
    def of_rows(cls, rows: Rows, n_jobs: int | None) -> Self:
        """From rows that no normalizer has seen."""
        fingerprints = fingerprints_of(list(map(canonical_text, rows)), rows.fields)
        return cls.find(rows, fingerprints, n_jobs, has_fields=bool(rows.fields))

    @classmethod
    def union(cls, parts: Sequence["Copies"]) -> Self:
        arrays = zip(*((each.later, each.earlier, each.identical) for each in parts), strict=True)
        return cls(parts[0].n_rows, *map(np.concatenate, arrays))

    def repeats(self) -> Array:
        """Whether each row is a copy of an earlier one."""
        return np.bincount(self.later, minlength=self.n_rows) > 0

    def linked_to(self, rows: Array) -> Array:
        """Whether each row has a copy among those that this mask marks."""
        linked = np.zeros(self.n_rows, bool)
        linked[self.later[rows[self.earlier]]] = linked[self.earlier[rows[self.later]]] = True
        return linked

    def linked_across(self, folds: Array) -> Array:
        """Whether each row has a copy in another fold."""
        linked, apart = np.zeros(self.n_rows, bool), folds[self.earlier] != folds[self.later]
        linked[self.later[apart]] = linked[self.earlier[apart]] = True
        return linked

    def groups(self, given: Array | None = None) -> Array:
        """The first row of each row's group. Rows whose `given` groups are equal stay together."""
        parents = np.arange(self.n_rows)
        if given is not None:
            _, firsts, inverse = np.unique(given, return_index=True, return_inverse=True)
            parents = firsts[inverse]
        largest = max(SMALL_GROUP, int(LARGEST_GROUP_SHARE * self.n_rows))
        # One stock sentence must not join every customer who wrote it.
        limits = np.where(self.identical & (given is None), self.n_rows, largest)
        return join_groups(parents, np.column_stack([self.later, self.earlier]), limits)
