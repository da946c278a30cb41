"""The rows that are looked at closely: all of them, or a random sample of very many."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, zip_longest
from typing import Self

import numpy as np

from shiwake._util.arrays import Array
from shiwake.config.settings import RUNTIME_SETTINGS
from shiwake.data.fingerprints import originals
from shiwake.data.rows import Rows
from shiwake.discovery.documents import BLANK, Documents
from shiwake.discovery.groups import Group, describe_groups
from shiwake.model import TextClassifier
from shiwake.monitoring.new_groups import GroupFinder
from shiwake.pipeline.word_counts import hashed_words

MOST_ROWS = 10_000
PRESET = "fast"
"""Its features find the neighbours. The model's own may need labels, or take long."""


@dataclass(frozen=True)
class Sample:
    """Every position that it takes or gives is among all the rows.

    Attributes:
        documents: Of the rows at `positions`, or None if those have no text.
    """

    model: TextClassifier
    rows: Rows
    positions: Array
    documents: Documents | None

    @classmethod
    def of(cls, rows: Rows, model: TextClassifier) -> Self:
        positions = np.sort(np.random.default_rng(0).permutation(len(rows))[:MOST_ROWS])
        texts = Rows(rows.take(positions))
        shared = {name: getattr(model, name) for name in ("language", *RUNTIME_SETTINGS)}
        has_text = any(map(str.strip, texts))
        documents = Documents.of(texts, TextClassifier(PRESET, **shared)) if has_text else None
        return cls(model, rows, positions, documents)

    @cached_property
    def _copies(self) -> tuple[Array, Array]:
        """The first of each set of copies, and how many it has. Fields can tell rows apart."""
        rows = self.rows.take(self.positions)
        keys = originals(rows) if rows.fields or not self.documents else self.documents.of_row
        _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
        return self.positions[firsts], counts

    @property
    def distinct(self) -> Array:
        return self._copies[0]

    @property
    def effective_rows(self) -> float:
        """How many independent rows it is worth, by Kish's formula."""
        counts = self._copies[1]
        return float(counts.sum() ** 2 / (counts @ counts))

    def new_groups(self, confidence: Array, best: Array, right: Array) -> list[Group]:
        from scipy import sparse

        pipeline, documents = self.model.pipeline_, self.documents
        if not (documents and (trained := pipeline.word_counts)):
            return []
        numbers, firsts = np.unique(documents.of_row, return_index=True)
        firsts, buckets = self.positions[firsts[numbers != BLANK]], len(trained.counts)
        texts = pipeline.analyzer.normalize(self.rows.take(firsts))
        registry = self.model.settings.factory.registry
        pairs = hashed_words(texts, pipeline.analyzer, registry, buckets)
        words = sparse.csc_array((np.ones(len(pairs[0])), pairs), shape=(len(texts), buckets))
        usual = (pipeline.usual_confidence and pipeline.usual_confidence.chance_right) or 1
        predictions = confidence[firsts], best[firsts], right[firsts]
        masks = GroupFinder(documents, words, *predictions, usual, trained).groups()
        if not masks:
            return []
        # The rows of no group are one more, which the keywords tell the others from.
        numbers = np.select(masks, range(len(masks)), len(masks))
        assignments = np.where(documents.of_row == BLANK, len(masks), numbers[documents.of_row])
        groups = describe_groups(documents, assignments)[: len(masks)]
        return [replace(x, positions=self.positions[x.positions].tolist()) for x in groups]

    def rows_to_check(self, groups: list[Group], confidence: Array, count: int) -> list[int]:
        """The most typical rows of each group, then the least confident. None is another's copy."""
        distinct = self.distinct[np.argsort(confidence[self.distinct], kind="stable")].tolist()
        is_distinct = set(distinct).__contains__
        typical = [list(filter(is_distinct, group.positions)) for group in groups]
        in_turn = [row for row in chain(*zip_longest(*typical)) if row is not None]
        # A person names a group more quickly when its rows are together.
        chosen = filter(set(in_turn[:count]).__contains__, chain(*typical))
        return list(dict.fromkeys([*chosen, *distinct]))[:count]
