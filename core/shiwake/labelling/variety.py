"""Choosing a few rows that stand for many."""

import heapq
from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.features import Block, join
from shiwake.data.rows import Rows
from shiwake.discovery.documents import unsupervised_features
from shiwake.model import TextClassifier

COMPARED_AT_ONCE = 3_000
"""Time and memory grow with the square of this."""
ENOUGH_CHARACTERS = 1_000


def representatives(model: TextClassifier, rows: Rows, weights: Array, count: int) -> list[int]:
    """The positions of `count` rows, such that the rows of most weight each have one like them."""
    parts = -(-len(rows) // COMPARED_AT_ONCE)
    picks = []
    for part in range(parts):
        positions = np.arange(part, len(rows), parts)
        similarity = _cosines(model, rows.take(positions))
        picks.append(
            positions[
                facility_location(similarity, weights[positions], len(range(part, count, parts)))
            ]
        )
    return [int(row) for row in chain.from_iterable(zip_longest(*picks)) if row is not None]


def facility_location(
    similarity: Array, weights: Array, count: int, covered: Array | float = 0.0
) -> list[int]:
    """Lazy greedy maximization: gains only fall, so an old gain is an upper bound.

    `covered` is each row's similarity to the nearest of those that were chosen before.
    """
    bounds = [(-np.inf, row) for row in range(len(similarity))]
    chosen: list[int] = []
    while len(chosen) < count:
        _, row = heapq.heappop(bounds)
        gain = float((np.maximum(similarity[row] - covered, 0) * weights).sum())
        if bounds and (-gain, row) > bounds[0]:
            heapq.heappush(bounds, (-gain, row))
        else:
            chosen.append(row)
            covered = np.maximum(covered, similarity[row])
    return chosen


def _cosines(model: TextClassifier, rows: Rows) -> Array:
    """The cosine of every pair of rows, in the model's own features if it has any."""
    rows = Rows.of((text[:ENOUGH_CHARACTERS] for text in rows), rows.fields)
    default = TextClassifier(fields=list(rows.fields) or None, registry=model.registry)
    similarity = cosines(_features_of(model, rows) or _features_of(default, rows))
    np.fill_diagonal(similarity, 1)
    return similarity


def cosines(blocks: Sequence[Block]) -> Array:
    """Of every pair of rows."""
    features: Any = join(blocks)
    products = features @ features.T
    similarity: Array = products if isinstance(products, np.ndarray) else products.toarray()
    lengths = np.sqrt(np.maximum(similarity.diagonal(), 1e-12))
    similarity /= lengths
    similarity /= lengths[:, None]
    return similarity


def _features_of(model: TextClassifier, rows: Rows) -> list[Block]:
    if model.__sklearn_is_fitted__():
        pipeline = model.pipeline_
        return pipeline.features.transform(pipeline.analyzer.analyze(rows, model.n_jobs))
    return unsupervised_features(model.settings, model.schema, rows)
