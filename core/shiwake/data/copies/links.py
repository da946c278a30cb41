"""The graph of copies among some rows, and the groups that it makes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from shiwake._util.arrays import Array, sorted_distinct
from shiwake.data.copies.screening import possible_copies
from shiwake.data.copies.similarity import IDENTICAL, SURE, near_copies
from shiwake.data.copies.union_find import join_groups
from shiwake.data.fingerprints import canonical_text, fingerprints_of
from shiwake.data.labels import Targets
from shiwake.data.rows import Rows

LARGEST_GROUP_SHARE, SMALL_GROUP = 0.05, 20
"""Chains of quotations could join most rows, and leave none to hold out. So groups are limited."""
EXACT = IDENTICAL + 1
TEMPLATE_SHARE, TEMPLATE_TEXTS = 0.8, 6


@dataclass(frozen=True)
class Copies:
    """Links between rows that are exact or near copies.

    Attributes:
        later, earlier: The two positions of each link, the strongest links first.
        similarity: `EXACT`; `IDENTICAL` if only ids, case and punctuation differ; or up to 1.
        of_text: False for rows with fields alone, where equal values may well be separate cases.
        sample: If near copies were sought only for some rows, a mask of those.
    """

    n_rows: int
    later: Array
    earlier: Array
    similarity: Array
    of_text: bool = True
    sample: Array | None = None

    @classmethod
    def find(
        cls,
        texts: Sequence[str],
        fingerprints: Array,
        n_jobs: int | None,
        *,
        has_fields: bool,
        sample: Array | None = None,
    ) -> Self:
        """Exact copies have equal `fingerprints`. Beside fields, a stock phrase makes no copy."""
        if not len(texts):
            return cls(0, fingerprints, fingerprints, np.empty(0))
        _, firsts, inverse = np.unique(fingerprints, return_index=True, return_inverse=True)
        distinct, originals = np.sort(firsts), firsts[inverse]
        repeats = np.flatnonzero(originals != np.arange(len(texts)))
        its_texts = [texts[row] for row in distinct.tolist()]
        if sample is not None:
            distinct = distinct[
                possible_copies(its_texts, distinct.searchsorted(originals[sample]), n_jobs)
            ]
            its_texts = [texts[row] for row in distinct.tolist()]
        pairs, similarity = near_copies(
            its_texts, np.bincount(originals)[distinct], n_jobs, templates=not has_fields
        )
        later, earlier = distinct[pairs].T
        later, earlier = np.append(repeats, later), np.append(originals[repeats], earlier)
        similarity = np.append(np.full(len(repeats), EXACT), similarity)
        return cls(len(texts), later, earlier, similarity, any(texts), sample)

    @classmethod
    def of_rows(cls, rows: Rows, n_jobs: int | None) -> Self:
        """From rows that no normalizer has seen."""
        fingerprints = fingerprints_of(list(map(canonical_text, rows)), rows.fields)
        return cls.find(rows, fingerprints, n_jobs, has_fields=bool(rows.fields))

    @classmethod
    def union(cls, parts: Sequence[Self]) -> Self:
        arrays = zip(*((each.later, each.earlier, each.similarity) for each in parts), strict=True)
        later, earlier, similarity = map(np.concatenate, arrays)
        return replace(parts[0], later=later, earlier=earlier, similarity=similarity)

    def without_templates(self, targets: Targets) -> Copies:
        """Unlink the rows of a template that makes up nearly all of a label, as an alert's does.

        That label's next rows will be from the template too, and it could not else be held out.
        """
        groups, exact = self.groups(), self.similarity == EXACT
        rows, labels = targets.pairs()
        distinct = ~np.isin(rows, self.later[exact])
        rows, labels = rows[distinct], labels[distinct]
        cells, counts = np.unique(labels * self.n_rows + groups[rows], return_counts=True)
        least = np.maximum(TEMPLATE_TEXTS, TEMPLATE_SHARE * np.bincount(labels))
        templates = cells[counts >= least[cells // self.n_rows]] % self.n_rows
        return self.keeping(exact | ~np.isin(groups[self.later], templates))

    def keeping(self, kept: Array) -> Copies:
        later, earlier = self.later[kept], self.earlier[kept]
        return replace(self, later=later, earlier=earlier, similarity=self.similarity[kept])

    def count(self, end: int | None = None) -> int:
        """How many texts, before any `end`, copy an earlier one. From a sample, an estimate."""
        found = (
            len(sorted_distinct(self.later[self.later < (end or self.n_rows)]))
            if self.of_text
            else 0
        )
        if self.sample is None or not found:
            return found
        # The texts that were searched are more alike than most, which lets weaker links through.
        groups = self.keeping(self.similarity >= SURE).groups()
        share = np.mean(1 - 1 / np.bincount(groups)[groups[self.sample]])
        return max(found, int(float(f"{share * self.n_rows:.2g}")))

    def families(self) -> Array:
        """Equal for rows that are one piece of evidence."""
        return self.groups() if self.of_text else np.arange(self.n_rows)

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
        limits = np.where((self.similarity >= IDENTICAL) & (given is None), self.n_rows, largest)
        return join_groups(parents, np.column_stack([self.later, self.earlier]), limits)
