"""Platt scaling of multi-label scores: a logistic curve for each label.

A curve has the coefficients of the label's score, of the best score of any other label, and of 1.
One correction for all labels then bends the log odds, since the highest scores are less sure than a
straight line makes them. Its coefficients are of the log odds, their excess over `BEND`, and 1.
"""

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.logistic import fit_logistic, fit_logistic_by_group, sigmoid
from shiwake._util.sampling import sample_pairs
from shiwake.evaluation.slopes import steep_enough

PRIOR_ROWS_PER_LABEL = 0.1
BEND = -0.5
NO_CORRECTION = np.array([1.0, 0.0, 0.0])


def fit_curves(scores: Array, truth: Array, weights: Array, prior: Array) -> tuple[Array, Array]:
    """The curves, (n_classes, 3), and their correction, from scores and booleans of one shape."""
    rows, labels, counts = sample_pairs(scores, truth)
    pairs = rows, labels
    inputs = np.column_stack([scores[pairs], _best_others(scores)[pairs], np.ones(len(rows))])
    data = inputs, truth[pairs], weights[rows] * counts
    # Rare labels have little to go on, so each starts from the curve of all together. The
    # more labels there are, the rarer they are, and the less a typical row says about one.
    prior_rows = max(1, truth.shape[1] * PRIOR_ROWS_PER_LABEL)
    curves = fit_logistic_by_group(*data, fit_logistic(*data, prior), labels, prior_rows)
    odds = np.vecdot(inputs, curves[labels])
    bent = np.column_stack([odds, np.maximum(odds - BEND, 0), np.ones(len(odds))])
    correction = fit_logistic(bent, *data[1:], NO_CORRECTION)
    return curves, steep_enough(correction, NO_CORRECTION, lambda x: x[0] + min(x[1], 0))


def apply_curves(scores: Array, curves: Array, correction: Array) -> Array:
    own, other, constant = curves.T.copy()
    log_odds = _best_others(scores)
    log_odds *= other
    log_odds += scores * own
    log_odds += constant
    slope, extra_slope, offset = correction.tolist()
    excess = np.maximum(log_odds, BEND)
    excess *= extra_slope
    log_odds *= slope
    log_odds += excess
    log_odds += offset - extra_slope * BEND
    return sigmoid(log_odds)


def f1_thresholds(probabilities: Array) -> Array:
    """Each label's threshold with the best expected F1, which is half that (Lipton et al. 2014).

    Expected hits, unlike the few true ones, keep the thresholds of rare labels steady.
    """
    hits = np.sort(np.ascontiguousarray(probabilities.T))[:, ::-1].cumsum(axis=1)
    return np.asarray((hits / (np.arange(1, len(probabilities) + 1) + hits[:, -1:])).max(axis=1))


def _best_others(scores: Array) -> Array:
    others = scores.copy()
    if scores.shape[1] > 1:
        best = np.arange(len(scores)), scores.argmax(axis=1)
        others[best] = -np.inf
        second = others.max(axis=1)
        others[:] = scores[best][:, None]
        others[best] = second
    return others
