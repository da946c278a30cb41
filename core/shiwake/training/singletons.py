"""Labels that only one row has, which show how often a later row will bring a new label.

Such a row is never held out, since the model would lose its label. But a model without it would
have got it wrong, and an accuracy that leaves out many of them is far too high (Good and Turing).
"""

from dataclasses import replace

import numpy as np

from shiwake.evaluation.holdout import Splits
from shiwake.pipeline.classifier import as_columns
from shiwake.pipeline.pipeline import Pipeline
from shiwake.training.calibrating import HeldOutScores
from shiwake.training.cross_validation import CrossValidation

FEWEST = 10
"""Fewer are more often slips of the pen than a sign of labels to come."""


def with_singletons(
    held_out: HeldOutScores, pipeline: Pipeline, validator: CrossValidation, splits: Splits
) -> HeldOutScores:
    """With their share of them, each scored as if the model did not have its label."""
    targets, weights, holdout = validator.targets, validator.weights, validator.holdout
    if targets.multilabel or not len(held_out.scores) or not holdout.is_random:
        return held_out
    usable = np.ones(len(targets.truth), bool) if weights is None else weights > 0
    leaders = np.flatnonzero(usable & (splits.clusters == np.arange(len(usable))))
    counts = np.bincount(targets.truth[leaders], minlength=len(targets.classes))
    is_single = (counts == 1) & (held_out.targets.counts() == 0)
    if holdout.unscored is not None:
        is_single[targets.truth[holdout.unscored]] = False
    rows = leaders[is_single[targets.truth[leaders]]]
    if len(rows) < FEWEST:
        return held_out
    share = len(held_out.scores) / max(len(leaders) - len(rows), 1)
    rows = np.sort(np.random.default_rng(0).permutation(rows)[: round(share * len(rows))])
    if not len(rows):
        return held_out
    truth = targets.truth[rows]
    scores = as_columns(pipeline.score_batch(validator.batch.take(rows)).output)
    scores[np.arange(len(rows)), truth] = scores.min(axis=1) - 1
    return HeldOutScores(
        np.concatenate([held_out.scores, scores]),
        replace(targets, truth=np.append(held_out.targets.truth, truth)),
        None,
        np.append(held_out.clusters, splits.clusters[rows]),
        np.arange(len(held_out.scores) + len(rows)) >= len(held_out.scores),
    )
