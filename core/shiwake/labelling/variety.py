"""Choosing a few rows that stand for many."""

import heapq
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.features import Block, join
from shiwake.data.labels import Targets
from shiwake.data.rows import Rows
from shiwake.model import TextClassifier

COMPARED_AT_ONCE = 3_000
"""Time and memory grow with the square of this."""
ENOUGH_CHARACTERS = 1_000


def representatives(model: TextClassifier, rows: Rows, worth: Array, count: int) -> list[int]:
    """The positions of `count` rows, such that the rows of most worth each have one like them."""
    parts = -(-len(rows) // COMPARED_AT_ONCE)
    picks = []
    for part in range(parts):
        positions = np.arange(part, len(rows), parts)
        likeness = _likeness(model, rows.take(positions))
        picks.append(positions[_cover(likeness, worth[positions], len(range(part, count, parts)))])
    return [int(row) for row in chain.from_iterable(zip_longest(*picks)) if row is not None]


def _cover(likeness: Array, worth: Array, count: int) -> list[int]:
    """Greedy facility location. Gains only fall, so an old one is a bound that spares a look."""
    covered = np.zeros(len(likeness))
    bounds = [(-np.inf, row) for row in range(len(likeness))]
    chosen: list[int] = []
    while len(chosen) < count:
        _, row = heapq.heappop(bounds)
        gain = float((np.maximum(likeness[row] - covered, 0) * worth).sum())
        if bounds and (-gain, row) > bounds[0]:
            heapq.heappush(bounds, (-gain, row))
        else:
            chosen.append(row)
            covered = np.maximum(covered, likeness[row])
    return chosen


def _likeness(model: TextClassifier, rows: Rows) -> Array:
    """The cosine of every pair of rows, in the model's own features if it has any."""
    rows = Rows.of((text[:ENOUGH_CHARACTERS] for text in rows), rows.fields)
    plain = TextClassifier(fields=list(rows.fields) or None, registry=model.registry)
    features: Any = join(_blocks(model, rows) or _blocks(plain, rows))
    products = features @ features.T
    likeness: Array = products if isinstance(products, np.ndarray) else products.toarray()
    lengths = np.sqrt(np.maximum(likeness.diagonal(), 1e-12))
    likeness /= lengths
    likeness /= lengths[:, None]
    np.fill_diagonal(likeness, 1)
    return likeness


def _blocks(model: TextClassifier, rows: Rows) -> list[Block]:
    if model.__sklearn_is_fitted__():
        pipeline = model.pipeline_
        return pipeline.learner.blocks(pipeline.analyzer.analyze(rows, model.n_jobs))
    config = model._blueprint(rows, 0)
    learner = config.learner()
    batch = config.analyzer(learner).analyze(rows, model.n_jobs, learn=True)
    learner.vectorizers = [v for v in learner.vectorizers if not v.trait("uses_labels", True)]
    return learner.learn_blocks(batch, Targets.of([0] * len(rows), len(rows)))
