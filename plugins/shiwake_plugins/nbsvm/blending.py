"""Stacking: fit each member's coefficient to out-of-fold scores, by penalized softmax regression.

Score arrays have shape (n_rows, n_classes, 4): the three members, then the log class prior.
"""

from typing import NamedTuple

import numpy as np

from shiwake.plugin import Array, sample_pairs

MEMBER_NAMES = ("SVM", "naive-Bayes-weighted SVM", "naive Bayes")
PRIOR_COEFFICIENTS = np.array([1.5, 1.5, 3.0, 0.0])
"""The coefficients without validation. The blend's scores are then roughly log odds."""
NEGATIVES_PER_ROUND, MAX_ROUNDS, ENOUGH_COVERED = 8, 4, 0.99

# A quadratic penalty: strong on the ratios between the members, and weak on their common scale.
_PENALTY = np.diag([1.0, 1.0, 1.0, 4.0]) - 0.3 * np.outer([1, 1, 1, 0], [1, 1, 1, 0])


class Blend(NamedTuple):
    """Out-of-fold scores, the coefficients fitted to them, and the resulting log loss.

    Attributes:
        label_noise: The error rate on the most confident third of the rows. A confident error
            mostly means a wrong or ambiguous label.
    """

    scores: Array
    coefficients: Array
    loss: float
    label_noise: float


def fit_coefficients(
    scores: Array, targets: Array, row_weights: Array, *, multilabel: bool
) -> Blend:
    """`targets` is a boolean array of shape (n_rows, n_classes)."""
    fit = _fit_binary if multilabel else _fit_softmax
    coefficients, loss = fit(scores, targets, row_weights)
    label_noise = _estimate_label_noise(blend(scores, coefficients), targets, row_weights)
    return Blend(scores, coefficients, loss, label_noise)


def blend(scores: Array, coefficients: Array) -> Array:
    """The blend's scores, (n_rows, n_classes)."""
    # `@` would wake BLAS's threads, which then spin on the cores that the solver needs.
    return np.asarray(np.einsum("ilm,m->il", scores, coefficients.astype(np.float32)))


def _fit_binary(scores: Array, targets: Array, row_weights: Array) -> tuple[Array, float]:
    """Each pair of a row and a label is a binary problem, in which the other class scores 0."""
    coefficients = PRIOR_COEFFICIENTS
    for _ in range(2):  # Which negatives are hard depends on the coefficients.
        rows, labels, counts = sample_pairs(blend(scores, coefficients), targets)
        differences = scores[rows, labels] * np.where(targets[rows, labels], -1, 1)[:, None]
        coefficients, loss = _minimize(differences[:, None], row_weights[rows] * counts)
    return coefficients, loss


def _fit_softmax(scores: Array, targets: Array, row_weights: Array) -> tuple[Array, float]:
    """The softmax covers the true class and the highest-scoring wrong ones.

    The fit is free to raise the classes that it leaves out, as a negative coefficient of the prior
    raises rare ones. So while it puts such a class first, more are taken in.
    """
    coefficients, is_covered = PRIOR_COEFFICIENTS, np.zeros(targets.shape, bool)
    wrong = np.where(targets, -np.inf, blend(scores, coefficients))
    for rounds in range(1, MAX_ROUNDS + 1):
        count = min(rounds * NEGATIVES_PER_ROUND, targets.shape[1] - 1)
        hardest = np.argpartition(np.where(is_covered, -np.inf, -wrong), count - 1)[:, :count]
        np.put_along_axis(is_covered, hardest, True, axis=1)
        negatives = np.take_along_axis(scores, hardest[..., None], 1)
        coefficients, loss = _minimize(negatives - scores[targets][:, None], row_weights)
        wrong = np.where(targets, -np.inf, blend(scores, coefficients))
        if is_covered[np.arange(len(wrong)), wrong.argmax(axis=1)].mean() >= ENOUGH_COVERED:
            break
    return coefficients, loss


def _minimize(differences: Array, term_weights: Array) -> tuple[Array, float]:
    """The coefficients with the least penalized log loss, by Newton's method, and that loss."""
    differences = np.ascontiguousarray(differences.T, float)
    # Optimizing the logarithm of each member's coefficient, relative to its prior value, keeps it
    # positive. The class prior's coefficient is optimized directly.
    parameters = np.zeros(len(PRIOR_COEFFICIENTS))
    for _ in range(20):
        coefficients = _to_coefficients(parameters)
        jacobian = np.append(coefficients[:-1], 1)
        loss, gradient, hessian = _derivatives(differences, coefficients, term_weights)
        step = np.linalg.solve(
            hessian * np.outer(jacobian, jacobian) + _PENALTY,
            gradient * jacobian + _PENALTY @ parameters,
        )
        parameters -= step / max(1, np.abs(step).max())
        if np.abs(step * jacobian).max() < 0.02 * coefficients.max():
            break
    return coefficients, loss


def _estimate_label_noise(blended: Array, targets: Array, row_weights: Array) -> float:
    margins = blended.max(axis=1) - blended.mean(axis=1)
    most_confident = np.argsort(-margins, kind="stable")[: 1 + len(margins) // 3]
    correct = targets[most_confident, blended[most_confident].argmax(axis=1)]
    return float(1 - np.average(correct, weights=row_weights[most_confident]))


def _to_coefficients(parameters: Array) -> Array:
    return np.append(PRIOR_COEFFICIENTS[:-1] * np.exp(parameters[:-1]), parameters[-1])


def _derivatives(
    differences: Array, coefficients: Array, row_weights: Array
) -> tuple[float, Array, Array]:
    """The softmax loss, and its gradient and Hessian with respect to the coefficients.

    `differences` has shape (4, n_negatives, n_rows).
    """
    odds = np.exp(np.minimum(np.einsum("mri,m->ri", differences, coefficients), 50))
    totals = 1 + odds.sum(axis=0)
    weighted = differences * (odds / totals)
    means = weighted.sum(axis=1)
    second_moments = np.einsum("mri,nri->mn", weighted * row_weights, differences)
    hessian = second_moments - np.einsum("mi,ni->mn", means * row_weights, means)
    return float((row_weights * np.log(totals)).sum()), (means * row_weights).sum(axis=1), hessian
