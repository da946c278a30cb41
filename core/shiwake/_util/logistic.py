"""Small logistic and softmax regressions, fitted by Newton's method without SciPy."""

import math
from collections.abc import Callable

import numpy as np

from shiwake._util.arrays import Array

LARGEST_LOG_ODDS = 40.0
LEAST_SLOPE = 1e-3
"""Scores that say nothing would have a slope of 0, and the offset is divided by it."""


def sigmoid(log_odds: Array) -> Array:
    clipped = np.clip(log_odds, -LARGEST_LOG_ODDS, LARGEST_LOG_ODDS)
    probabilities: Array = 1 / (1 + np.exp(-clipped))
    return probabilities


def fit_logistic(features: Array, outcomes: Array, row_weights: Array, prior: Array) -> Array:
    """The coefficients of a logistic regression, with a Gaussian prior centred on `prior`.

    `features` is (n_rows, n_features). The outcomes are smoothed as in Platt scaling.
    """
    count = len(outcomes)
    targets = (outcomes * count + 1) / (count + 2)
    # The prior is worth a few typical rows, whatever the units of the features.
    penalty = np.diag((features**2).mean(axis=0) + 1e-9)

    def loss(weights: Array) -> float:
        odds, offset = features @ weights, weights - prior
        log_loss = row_weights @ (np.logaddexp(0, odds) - targets * odds)
        return float(log_loss + offset @ penalty @ offset / 2)

    def derivatives(weights: Array) -> tuple[Array, Array]:
        fitted = sigmoid(features @ weights)
        gradient = features.T @ (row_weights * (fitted - targets)) + penalty @ (weights - prior)
        return gradient, (features.T * (row_weights * fitted * (1 - fitted))) @ features + penalty

    return _newton(loss, derivatives, prior)


def fit_softmax_offset(scores: Array, direction: Array, truth: Array, scale: float) -> float:
    """The `size` with the least log loss for softmax(t * (scores + size * direction)), over all t.

    A weak prior holds t near `scale`, and the product of t and `size` near 1.
    """
    rows = np.arange(len(truth))
    features = np.stack(
        np.broadcast_arrays(scale * (scores - scores.mean(1, keepdims=True)), direction)
    )
    true_total, prior = features[:, rows, truth].sum(axis=1), np.ones(2)

    def loss(weights: Array) -> float:
        totals = np.logaddexp.reduce(np.tensordot(weights, features, 1), axis=1)
        return float(
            totals.sum() - weights @ true_total + (weights - prior) @ (weights - prior) / 2
        )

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
    loss: Callable[[Array], float],
    derivatives: Callable[[Array], tuple[Array, Array]],
    start: Array,
) -> Array:
    """The minimum of a convex loss, given its gradient and Hessian."""
    weights, current = start, loss(start)
    for _ in range(50):
        gradient, hessian = derivatives(weights)
        step = np.linalg.solve(hessian, gradient)
        if not step @ gradient > 1e-3:
            break
        while (lower := loss(weights - step)) > current:
            step /= 2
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
