"""Cross-validate the members, fit their coefficients, and refit the blend on every row."""

import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from shiwake.plugin import Array, count_workers, in_threads, track
from shiwake_plugins.nbsvm.blending import PRIOR_COEFFICIENTS, Blend, blend, fit_coefficients
from shiwake_plugins.nbsvm.members import FittedMembers, MemberTrainer
from shiwake_plugins.nbsvm.problem import TrainingProblem
from shiwake_plugins.nbsvm.pruning import Pruner
from shiwake_plugins.nbsvm.weights import SparseWeights

NOISE_THRESHOLD = 0.08
"""Above this estimate of label noise, a lower C is tried."""
SAMPLE_ROWS, FEW_HELD_OUT = 30_000, 0.06
"""With so small a share of the rows held out, C and the coefficients are chosen on a sample."""


class Trained(NamedTuple):
    """The model, its scores for the held-out rows, and what validation chose, if there was any."""

    weights: SparseWeights
    scores: Array
    blend: Blend | None = None
    cost: float = 0.0


def train(problem: TrainingProblem, folds: Array, shares: Array | None) -> Trained:
    """`shares` are fixed coefficients, in place of those that validation would choose."""
    held_out = np.flatnonzero(folds >= 0)
    if not len(held_out):
        return _fit_final_model(problem, PRIOR_COEFFICIENTS if shares is None else shares)
    one_fold = folds.max() == 0
    n_rows = np.count_nonzero(problem.row_weights)
    is_large = n_rows > 3 * SAMPLE_ROWS and len(held_out) <= FEW_HELD_OUT * n_rows
    if one_fold and is_large and not problem.many_labels:
        return _train_once(problem, folds, shares)
    steps: list[Callable[[], Any]] = [partial(_validate, problem, folds)]
    if one_fold and len(problem.label_groups) == 1 and count_workers(problem.n_jobs) > 1:
        # Another core would be idle, so it starts on the final fit.
        steps.append(partial(_fit_only_group, problem))
    (chosen, found), *ahead = in_threads(operator.call, steps, len(steps), problem.n_jobs)
    coefficients = found.coefficients if shares is None else shares
    if chosen is not problem:
        ahead.clear()
    weights = _fit_final_model(chosen, coefficients, *ahead).weights
    return Trained(weights, blend(found.scores, coefficients), found, chosen.cost)


def _train_once(problem: TrainingProblem, folds: Array, shares: Array | None) -> Trained:
    """Fit many rows only once: the held-out ones are scored, and then learned last."""
    held_out = np.flatnonzero(folds >= 0)
    others = np.flatnonzero((folds < 0) & (problem.row_weights > 0))
    sampled = np.random.default_rng(problem.seed).choice(others, SAMPLE_ROWS, replace=False)
    sample = np.sort(np.append(held_out, sampled))
    chosen, found = _validate(problem.take(sample), folds[sample])
    problem = replace(problem, C=chosen.C)
    coefficients = found.coefficients if shares is None else shares
    trainer = MemberTrainer(problem, others)
    scores = np.empty((len(held_out), len(problem.targets)))

    def fit(labels: range) -> FittedMembers:
        members = trainer.fit(labels)
        scores[:, labels] = blend(members.score(problem.features, held_out), coefficients)
        trainer.learn_more(members, held_out)
        return members

    weights = _merge(trainer, fit, coefficients)
    scores += coefficients[2] * trainer.shared_bayes_scores(held_out)[:, None]
    return Trained(weights, scores, found, problem.cost)


def _validate(problem: TrainingProblem, folds: Array) -> tuple[TrainingProblem, Blend]:
    """Fit the blend to out-of-fold scores. Where the labels look noisy, try a lower C too."""
    held_out = folds >= 0
    targets, row_weights = problem.targets[:, held_out].T.copy(), problem.row_weights[held_out]

    def cross_validate(problem: TrainingProblem) -> Blend:
        scores = _score_folds(problem, folds)
        return fit_coefficients(scores, targets, row_weights, multilabel=problem.multilabel)

    found = cross_validate(problem)
    if problem.C is None and not problem.many_labels and found.label_noise > NOISE_THRESHOLD:
        regularized = replace(problem, C=problem.cost * NOISE_THRESHOLD / found.label_noise / 2)
        if (other := cross_validate(regularized)).loss < found.loss:
            return regularized, other
    return problem, found


def _score_folds(problem: TrainingProblem, folds: Array) -> Array:
    """The members' out-of-fold scores, shape (n_held_out, n_classes, 4)."""
    held_out = np.flatnonzero(folds >= 0)
    shape = len(held_out), len(problem.targets), len(PRIOR_COEFFICIENTS)
    scores, shared = np.empty(shape, np.float32), np.empty(len(held_out), np.float32)

    def tasks() -> Iterator[tuple[MemberTrainer, Array, range]]:
        for fold in range(folds.max() + 1):
            trainer = MemberTrainer(problem, np.flatnonzero(folds != fold))
            positions = np.flatnonzero(folds[held_out] == fold)
            shared[positions] = trainer.shared_bayes_scores(held_out[positions])
            yield from ((trainer, positions, labels) for labels in problem.label_groups)

    def run(task: tuple[MemberTrainer, Array, range]) -> None:
        trainer, positions, labels = task
        its_scores = trainer.fit(labels).score(problem.features, held_out[positions])
        scores[positions, labels.start : labels.stop] = its_scores

    count = len(problem.label_groups) * (folds.max() + 1)
    _map_with_progress(run, tasks(), count, "Validating", problem.n_jobs)
    scores[..., 2] += shared[:, None]
    return scores


def _fit_only_group(problem: TrainingProblem) -> tuple[MemberTrainer, FittedMembers]:
    trainer = MemberTrainer(problem, np.arange(len(problem.features)))
    return trainer, trainer.fit(*problem.label_groups)


def _fit_final_model(
    problem: TrainingProblem,
    coefficients: Array,
    fitted: tuple[MemberTrainer, FittedMembers] | None = None,
) -> Trained:
    if fitted:
        trainer, members = fitted
        weights = _merge(trainer, lambda _: members, coefficients)
    else:
        trainer = MemberTrainer(problem, np.arange(len(problem.features)))
        weights = _merge(trainer, trainer.fit, coefficients)
    return Trained(weights, np.empty((0, len(problem.targets))))


def _merge(
    trainer: MemberTrainer, fit: Callable[[range], FittedMembers], coefficients: Array
) -> SparseWeights:
    """Fit each group of labels, and merge the members into one pruned linear model."""
    problem, pruner = trainer.problem, Pruner.of(trainer.squared_sums, trainer.document_counts)

    def run(labels: range) -> tuple[Any, Array]:
        members = fit(labels)
        weights, biases = members.blend(coefficients)
        if problem.binary:
            weights, biases = np.diff(weights, axis=0), np.diff(biases)
        return pruner.prune(weights, members.subset.columns), biases

    groups = problem.label_groups
    results = _map_with_progress(run, groups, len(groups), "Training", problem.n_jobs)
    parts, biases = map(list, zip(*results, strict=True))
    del results
    if not problem.binary:
        shared = float(coefficients[2]) * trainer.shared_bayes_weights[None]
        parts.append(pruner.prune(shared, trainer.every_feature.columns))
    return pruner.join(parts, np.concatenate(biases))


def _map_with_progress[T, R](
    function: Callable[[T], R], tasks: Iterable[T], count: int, activity: str, n_jobs: int | None
) -> list[R]:
    return list(track(in_threads(function, tasks, count, n_jobs), activity, count))
