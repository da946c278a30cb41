"""Small logistic and softmax regressions, fitted by Newton's method without SciPy."""

import math

import numpy as np

from shiwake._util.arrays import Array

LARGEST_LOG_ODDS = 40.0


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

    weights, current = prior, loss(prior)
    for _ in range(50):
        fitted = sigmoid(features @ weights)
        gradient = features.T @ (row_weights * (fitted - targets)) + penalty @ (weights - prior)
        hessian = (features.T * (row_weights * fitted * (1 - fitted))) @ features + penalty
        step = np.linalg.solve(hessian, gradient)
        if not step @ gradient > 1e-3:
            break
        while (lower := loss(weights - step)) > current:
            step /= 2
        weights, current = weights - step, lower
    return weights


def fit_softmax_scale(scores: Array, truth: Array, row_weights: Array, start: float) -> float:
    """The inverse temperature with the least log loss, for (n_rows, n_classes) scores."""
    scores = scores - scores.max(axis=1, keepdims=True)
    # One more row with a random label keeps it finite when every row is right.
    true_total = row_weights @ scores[np.arange(len(truth)), truth] + scores.mean()
    log_scale = prior = math.log(start)
    for _ in range(50):
        scale = math.exp(log_scale)
        probabilities = np.exp(scale * scores)
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        weighted = probabilities * scores
        means = weighted.sum(axis=1)
        gradient = scale * (row_weights @ means - true_total) + (log_scale - prior) / 2
        curvature = scale**2 * (row_weights @ ((weighted * scores).sum(axis=1) - means**2))
        step = np.clip(gradient / (curvature + abs(gradient) + 0.5), -1, 1)
        log_scale -= step
        if abs(step) < 0.01:
            break
    return math.exp(log_scale)
