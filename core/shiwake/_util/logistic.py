"""Small logistic and softmax regressions, fitted by Newton's method without SciPy."""

import math
from collections.abc import Callable

import numpy as np

from shiwake._util.arrays import Array

LARGEST_LOG_ODDS = 40.0
LEAST_SLOPE = 1e-3
"""Scores that say nothing would have a slope of 0, and the offset is divided by it."""


def sigmoid(log_odds: Array) -> Array:
    # In place, since the tables of many labels are large.
    odds_against: Array = np.asarray(np.clip(log_odds, -LARGEST_LOG_ODDS, LARGEST_LOG_ODDS), float)
    np.exp(np.negative(odds_against, out=odds_against), out=odds_against)
    odds_against += 1
    return np.reciprocal(odds_against, out=odds_against)


def fit_logistic(features: Array, outcomes: Array, row_weights: Array, prior: Array) -> Array:
    """The coefficients of a logistic regression, with a Gaussian prior centred on `prior`.

    `features` is (n_rows, n_features). The outcomes are smoothed as in Platt scaling.
    """
    groups = np.zeros(len(outcomes), np.int64)
    return np.asarray(fit_logistic_by_group(features, outcomes, row_weights, prior, groups)[0])


def fit_logistic_by_group(
    features: Array,
    outcomes: Array,
    row_weights: Array,
    prior: Array,
    groups: Array,
    prior_rows: float = 1,
) -> Array:
    """`fit_logistic` for each group of rows at once. `groups` rise from 0, and skip no number."""
    starts, sizes = np.unique(groups, return_index=True, return_counts=True)[1:]

    def total(values: Array) -> Array:
        return np.add.reduceat(values * row_weights, starts, axis=-1).T

    def log_odds(weights: Array) -> Array:
        return np.asarray((weights.T.repeat(sizes, axis=1) * columns).sum(axis=0))

    columns, counts = features.T.copy(), total(np.ones(len(groups)))
    products = columns[:, None] * columns
    targets = (outcomes * counts.sum() + 1) / (counts.sum() + 2)
    # The prior is worth so many typical rows, whatever the units of the features.
    penalty = total(columns**2) / counts.clip(1e-9)[:, None] * prior_rows + 1e-9

    def loss(weights: Array) -> Array:
        odds = log_odds(weights)
        softplus = np.maximum(odds, 0) + np.log1p(np.exp(-np.abs(odds)))
        penalties = (penalty * (weights - prior) ** 2).sum(axis=1) / 2
        return np.asarray(total(softplus - targets * odds) + penalties)

    def derivatives(weights: Array) -> tuple[Array, Array]:
        fitted = sigmoid(log_odds(weights))
        gradient = total(columns * (fitted - targets)) + penalty * (weights - prior)
        hessian = total(products * (fitted * (1 - fitted)))
        return gradient, hessian + penalty[..., None] * np.eye(len(prior))

    return _newton(loss, derivatives, np.tile(prior, (len(starts), 1)))


def fit_softmax_offset(scores: Array, direction: Array, truth: Array, scale: float) -> float:
    """The `size` with the least log loss for softmax(t * (scores + size * direction)), over all t.

    A weak prior holds t near `scale`, and the product of t and `size` near 1.
    """
    rows = np.arange(len(truth))
    features = np.stack(
        np.broadcast_arrays(scale * (scores - scores.mean(1, keepdims=True)), direction)
    )
    true_total, prior = features[:, rows, truth].sum(axis=1), np.ones(2)

    def loss(weights: Array) -> Array:
        totals = np.logaddexp.reduce(np.tensordot(weights, features, 1), axis=1)
        penalty = (weights - prior) @ (weights - prior) / 2
        return np.asarray(totals.sum() - weights @ true_total + penalty)

    def derivatives(weights: Array) -> tuple[Array, Array]:
        logits = np.tensordot(weights, features, 1)
        weighted = features * np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
        means = weighted.sum(axis=2)
        hessian = np.tensordot(weighted, features, ((1, 2), (1, 2))) - means @ means.T + np.eye(2)
        return means.sum(axis=1) - true_total + weights - prior, hessian

    # At 0 no probability is near 0 or 1, so the first steps are sound for scores of any size.
    slope, size = _newton(loss, derivatives, np.zeros(2))
    return float(size / (scale * max(slope, LEAST_SLOPE)))


def _newton(
    loss: Callable[[Array], Array],
    derivatives: Callable[[Array], tuple[Array, Array]],
    start: Array,
) -> Array:
    """The minimum of a convex loss, given its gradient and Hessian. A matrix is one loss a row."""
    weights, current = start, loss(start)
    for _ in range(50):
        gradient, hessian = derivatives(weights)
        step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        if not (unfinished := np.vecdot(step, gradient) > 1e-3).any():
            break
        step = np.where(unfinished[..., None], step, 0)
        while (too_far := (lower := loss(weights - step)) > current).any():
            step = np.where(too_far[..., None], step / 2, step)
        weights, current = weights - step, lower
    return weights


def fit_softmax_scale(scores: Array, truth: Array, start: float) -> float:
    """The inverse temperature with the least log loss, for (n_rows, n_classes) scores."""
    scores = scores - scores.max(axis=1, keepdims=True)
    # One more row with a random label keeps it finite when every row is right.
    true_total = scores[np.arange(len(truth)), truth].sum() + scores.mean()
    log_scale = prior = math.log(start)
    for _ in range(50):
        scale = math.exp(log_scale)
        probabilities = np.exp(scale * scores)
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        weighted = probabilities * scores
        means = weighted.sum(axis=1)
        gradient = scale * (means.sum() - true_total) + (log_scale - prior) / 2
        curvature = scale**2 * ((weighted * scores).sum() - means @ means)
        step = np.clip(gradient / (curvature + abs(gradient) + 0.5), -1, 1)
        log_scale -= step
        if abs(step) < 0.01:
            break
    return math.exp(log_scale)
