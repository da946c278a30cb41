"""Cross-validate the members, fit their coefficients, and refit the blend on every row."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from shiwake.plugin import Array, in_threads, offsets_of, track
from shiwake_plugins.nbsvm.blending import PRIOR_COEFFICIENTS, Blend, fit_coefficients
from shiwake_plugins.nbsvm.members import LABELS_PER_SOLVE, MemberTrainer, TrainingProblem
from shiwake_plugins.nbsvm.weights import SparseWeights

NOISE_THRESHOLD = 0.08
"""Above this estimate of label noise, a lower C is tried."""
PRUNING_THRESHOLD = 0.002
"""A weight is pruned if a typical value of its feature moves the log odds by less than this."""


def cross_validate_blend(
    problem: TrainingProblem, folds: Array, *, adapt_cost: bool
) -> tuple[TrainingProblem, Blend]:
    """Fit the blend to out-of-fold scores. Where the labels look noisy, try a lower C too."""
    held_out = folds >= 0
    targets, row_weights = problem.targets.T[held_out], problem.row_weights[held_out]

    def cross_validate(problem: TrainingProblem) -> Blend:
        scores = _score_folds(problem, folds)
        return fit_coefficients(scores, targets, row_weights, multilabel=problem.multilabel)

    blend = cross_validate(problem)
    if adapt_cost and blend.label_noise > NOISE_THRESHOLD:
        regularized = replace(problem, cost=problem.cost * NOISE_THRESHOLD / blend.label_noise / 2)
        if (other := cross_validate(regularized)).loss < blend.loss:
            return regularized, other
    return problem, blend


def _score_folds(problem: TrainingProblem, folds: Array) -> Array:
    """The members' out-of-fold scores, shape (n_held_out, n_classes, 4)."""
    held_out_folds = folds[folds >= 0]
    matrix, label_groups = problem.features.as_matrix(), _label_groups(problem)
    scores = np.empty(
        (len(held_out_folds), len(problem.targets), len(PRIOR_COEFFICIENTS)), np.float32
    )

    def tasks() -> Iterator[tuple[int, MemberTrainer, Any, range]]:
        for fold in range(folds.max() + 1):
            trainer = MemberTrainer(problem, np.flatnonzero(folds != fold))
            held_out = matrix[np.flatnonzero(folds == fold)]
            yield from ((fold, trainer, held_out, labels) for labels in label_groups)

    def run(task: tuple[int, MemberTrainer, Any, range]) -> None:
        fold, trainer, held_out, labels = task
        group_scores = trainer.fit(labels).score(held_out)
        group_scores[..., 2] += (held_out @ trainer.shared_bayes_weights)[:, None]
        scores[held_out_folds == fold, labels.start : labels.stop] = group_scores

    _map_with_progress(
        run, tasks(), len(label_groups) * (folds.max() + 1), "Validating", problem.n_jobs
    )
    return scores


def fit_final_model(problem: TrainingProblem, coefficients: Array) -> SparseWeights:
    """Fit the members to every row, and merge them into one pruned linear model."""
    trainer = MemberTrainer(problem, np.arange(len(problem.features)))
    label_groups = _label_groups(problem)
    typical = np.sqrt(trainer.squared_sums / np.maximum(trainer.document_counts, 1e-9))

    def pruned(weights: Array) -> Any:
        kept = np.abs(weights) * typical >= PRUNING_THRESHOLD
        entries = np.flatnonzero(kept)
        offsets = offsets_of(np.count_nonzero(kept, axis=1))
        columns = entries - np.repeat(np.arange(len(kept)) * kept.shape[1], np.diff(offsets))
        return sparse.csr_matrix((weights.take(entries), columns, offsets), shape=weights.shape)

    def run(labels: range) -> tuple[Any, Array]:
        weights, biases = trainer.fit(labels).blend(coefficients)
        if problem.binary:
            weights, biases = np.diff(weights, axis=0), np.diff(biases)
        return pruned(weights), biases

    results = _map_with_progress(run, label_groups, len(label_groups), "Training", problem.n_jobs)
    parts, biases = zip(*results, strict=True)
    common = (
        []
        if problem.binary
        else [pruned(float(coefficients[2]) * trainer.shared_bayes_weights[None])]
    )
    by_feature = sparse.vstack([*parts, *common], format="csr").tocsc()
    return SparseWeights(
        by_feature.data,
        by_feature.indices.astype(np.int32, copy=False),
        by_feature.indptr.astype(np.int64),
        np.concatenate(biases),
    )


def _label_groups(problem: TrainingProblem) -> list[range]:
    labels = range(len(problem.targets))
    return [labels[first : first + LABELS_PER_SOLVE] for first in labels[::LABELS_PER_SOLVE]]


def _map_with_progress[T, R](
    function: Callable[[T], R], tasks: Iterable[T], count: int, activity: str, n_jobs: int | None
) -> list[R]:
    return list(track(in_threads(function, tasks, count, n_jobs), activity, count))
