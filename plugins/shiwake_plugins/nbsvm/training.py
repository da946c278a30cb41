"""Fitting the members in each fold, weighing them, and fitting their blend to every row."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from shiwake.plugin import Array, in_threads, offsets_of, track
from shiwake_plugins.nbsvm.blending import USUAL_SHARES, Blend, learn_blend
from shiwake_plugins.nbsvm.members import PACK, Problem, Sample
from shiwake_plugins.nbsvm.weights import Weights

T = TypeVar("T")
R = TypeVar("R")

NOISY = 0.08
NEGLIGIBLE = 0.002
"""A weight is dropped if a typical occurrence of its feature moves the log odds by less."""


def validate(problem: Problem, folds: Array, *, adapt_cost: bool) -> tuple[Problem, Blend]:
    """Weigh the members on held-out rows. Where labels look noisy, see if a lower cost helps."""
    held_out = folds >= 0
    truth, row_weights = problem.truth.T[held_out], problem.row_weights[held_out]

    def blend_of(problem: Problem) -> Blend:
        scores = _score_folds(problem, folds)
        return learn_blend(scores, truth, row_weights, multilabel=problem.multilabel)

    blend = blend_of(problem)
    if adapt_cost and blend.noise > NOISY:
        gentler = replace(problem, cost=problem.cost * NOISY / blend.noise / 2)
        if (other := blend_of(gentler)).loss < blend.loss:
            return gentler, other
    return problem, blend


def _score_folds(problem: Problem, folds: Array) -> Array:
    """The members' scores for the held-out rows: rows by labels by members."""
    held_out_folds = folds[folds >= 0]
    matrix, packs = problem.features.as_matrix(), _packs(problem)
    scores = np.empty((len(held_out_folds), len(problem.truth), len(USUAL_SHARES)), np.float32)

    def tasks() -> Iterator[tuple[int, Sample, Any, range]]:
        for fold in range(folds.max() + 1):
            sample = Sample(problem, np.flatnonzero(folds != fold))
            held_out = matrix[np.flatnonzero(folds == fold)]
            yield from ((fold, sample, held_out, labels) for labels in packs)

    def run(task: tuple[int, Sample, Any, range]) -> None:
        fold, sample, held_out, labels = task
        some = sample.fit(labels).score(held_out)
        some[..., 2] += (held_out @ sample.background)[:, None]
        scores[held_out_folds == fold, labels.start : labels.stop] = some

    _run_all(run, tasks(), len(packs) * (folds.max() + 1), "Validating", problem.n_jobs)
    return scores


def fit_blend(problem: Problem, shares: Array) -> Weights:
    sample, packs = Sample(problem, np.arange(len(problem.features))), _packs(problem)
    typical = np.sqrt(sample.energy / np.maximum(sample.presence, 1e-9))

    def pruned(weights: Array) -> Any:
        kept = np.abs(weights) * typical >= NEGLIGIBLE
        places = np.flatnonzero(kept)
        offsets = offsets_of(np.count_nonzero(kept, axis=1))
        columns = places - np.repeat(np.arange(len(kept)) * kept.shape[1], np.diff(offsets))
        return sparse.csr_matrix((weights.take(places), columns, offsets), shape=weights.shape)

    def run(labels: range) -> tuple[Any, Array]:
        weights, biases = sample.fit(labels).blend(shares)
        if problem.binary:
            weights, biases = np.diff(weights, axis=0), np.diff(biases)
        return pruned(weights), biases

    parts, biases = zip(*_run_all(run, packs, len(packs), "Training", problem.n_jobs), strict=True)
    common = [] if problem.binary else [pruned(float(shares[2]) * sample.background[None])]
    by_feature = sparse.vstack([*parts, *common], format="csr").tocsc()
    return Weights(
        by_feature.data,
        by_feature.indices.astype(np.int32, copy=False),
        by_feature.indptr.astype(np.int64),
        np.concatenate(biases),
    )


def _packs(problem: Problem) -> list[range]:
    labels = range(len(problem.truth))
    return [labels[first : first + PACK] for first in labels[::PACK]]


def _run_all(
    function: Callable[[T], R], tasks: Iterable[T], count: int, activity: str, n_jobs: int | None
) -> list[R]:
    return list(track(in_threads(function, tasks, count, n_jobs), activity, count))
