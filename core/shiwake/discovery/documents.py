"""Rows as they are grouped: without boilerplate, and with one document for each set of copies."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from shiwake._util.arrays import Array
from shiwake.config.language_codes import UNDETERMINED
from shiwake.config.pipeline_config import PipelineConfig
from shiwake.config.settings import Settings
from shiwake.data.copies.links import Copies
from shiwake.data.copies.similarity import IDENTICAL
from shiwake.data.features import Block
from shiwake.data.fingerprints import originals
from shiwake.data.rows import Rows
from shiwake.data.schema import InputSchema
from shiwake.discovery.clustering import cluster, reduce
from shiwake.discovery.keywords import word_settings
from shiwake.errors import DataError, SettingsError
from shiwake.model import TextClassifier
from shiwake.pipeline.analysis import Analyzer
from shiwake.pipeline.routing import Router
from shiwake.training.cache import StageCache
from shiwake.training.trainer import train

BLANK = -1
LONGEST_TEXT, SHORTEST_CUT, MOST_CHARACTERS = 4_000, 200, 20_000_000
"""The start of a text tells its topic. The more texts there are, the less of each is read."""
LEAST_SIMILARITY = 90
"""Of two near copies, in percent of their characters."""


@dataclass(frozen=True)
class Documents:
    """The different texts among some rows.

    Attributes:
        settings: With the normalizers that `texts` have yet to go through.
        boilerplate: The normalizers that the preset proposed for these rows, fitted.
        texts: The text of each document, normalized but not masked, and its fields.
        of_row: The document of each row, or `BLANK`.
    """

    rows: Rows
    settings: Settings
    schema: InputSchema
    boilerplate: Analyzer
    texts: Rows
    of_row: Array

    @classmethod
    def of(cls, rows: Rows, model: TextClassifier) -> Self:
        if not any(_is_filled(rows)):
            cause = "every text is blank" if rows else "there are no texts"
            raise DataError(f"There is nothing to group: {cause}.")
        settings = replace(model.settings, classifier=None, selector=None)
        firsts, of_row = np.unique(originals(rows), return_inverse=True)
        distinct = rows.take(firsts)
        config = PipelineConfig(settings, distinct)
        # No labels can show whether these help, but boilerplate is never a topic.
        proposed = config.proposed_normalizers()
        boilerplate = Analyzer(proposed, {}, Router({})).with_fitted_normalizers(distinct)
        texts, early, late = boilerplate.normalize(distinct), [], []
        for each in config.normalizers():
            can = each.capabilities
            # A mask comes late, or its tokens would be taken for keywords.
            early += [each] if can.normalize_text and not can.find_contact_details else []
            late += [each.instance] if can.normalize_token or can.find_contact_details else []
        texts = Analyzer(early, {}, Router({})).with_fitted_normalizers(texts).normalize(texts)
        cleaned = Rows.of(texts, distinct.fields)

        groups = _copy_groups(_shortened(cleaned), settings.n_jobs)
        filled = _is_filled(cleaned)
        kept = np.unique(groups[filled])
        of_row = np.where(filled, kept.searchsorted(groups), BLANK)[of_row]
        settings = replace(settings, normalizers=late)
        return cls(rows, settings, model.schema, boilerplate, cleaned.take(kept), of_row)

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def counts(self) -> Array:
        """How many rows each document stands for."""
        return np.bincount(self.of_row[self.of_row != BLANK])

    @cached_property
    def blocks(self) -> list[Block]:
        """The model's features and, unless its vectorizers were named, the stems of words."""
        texts = _shortened(self.texts)
        blocks = unsupervised_features(self.settings, self.schema, texts)
        if self.settings.vectorizer is None and any(texts):
            words = word_settings(self.settings)
            # The tokenizer for any language is far quicker than morphological analysis.
            tokenizer = PipelineConfig(words).preset.tokenizer[UNDETERMINED]
            blocks += unsupervised_features(
                replace(words, tokenizer=tokenizer), InputSchema(), Rows(texts)
            )
        if not blocks:
            raise SettingsError("Finding groups needs a vectorizer that learns without labels.")
        return blocks

    @cached_property
    def vectors(self) -> Array:
        """A short unit vector for each document."""
        return reduce(self.blocks, self.settings.random_state)

    def cluster(self, n: int | None) -> Array:
        """The cluster of each document, from 0."""
        seed, n_jobs = self.settings.random_state, self.settings.n_jobs
        return cluster(self.blocks, self.vectors, self.counts, n, seed, n_jobs)


def unsupervised_features(settings: Settings, schema: InputSchema, rows: Rows) -> list[Block]:
    """The rows' features, from those vectorizers that need no labels."""
    cache = StageCache(rows)
    pipeline = train(settings, schema, rows, cache=cache)
    batch = cache.analyze(pipeline, PipelineConfig(settings, rows), rows)
    return pipeline.features.transform(batch)


def _copy_groups(rows: Rows, n_jobs: int | None) -> Array:
    """The first of each row's copies. To share a passage is not enough, as it may be a footer."""
    from rapidfuzz import fuzz, process

    copies = Copies.of_rows(rows, n_jobs)
    pairs = ([rows[row] for row in end.tolist()] for end in (copies.later, copies.earlier))
    alike = process.cpdist(*pairs, scorer=fuzz.ratio, score_cutoff=LEAST_SIMILARITY).ravel() > 0
    return copies.keeping(alike | (copies.similarity >= IDENTICAL)).groups()


def _is_filled(rows: Rows) -> Array:
    columns = zip(rows, *rows.fields.values(), strict=True)
    filled = [bool(text.strip()) or any(x is not None for x in values) for text, *values in columns]
    return np.array(filled, bool)


def _shortened(rows: Rows) -> Rows:
    lengths, limit = np.array(list(map(len, rows))), LONGEST_TEXT
    while limit > SHORTEST_CUT and lengths.clip(max=limit).sum() > MOST_CHARACTERS:
        limit -= SHORTEST_CUT
    return Rows.of((text.strip()[:limit] for text in rows), rows.fields)
