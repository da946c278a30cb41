"""Gaussian naive Bayes."""

import numpy as np

from shiwake import SettingsError
from shiwake.plugin import Array
from shiwake_plugins.naive_bayes.base import (
    TINY,
    NaiveBayes,
    Number,
    ScorePolynomial,
    checked_bool,
    checked_positive,
    log_normalize,
)
from shiwake_plugins.naive_bayes.statistics import ClassStatistics

VAR_SMOOTHING = 1e-9


class GaussianNB(NaiveBayes):
    """Gaussian naive Bayes, with variances smoothed for sparse text.

    The score is log P(label) + Σ log N(feature; mean, variance). A word that never occurs with a
    label has zero variance there, and without smoothing that one word dominates the score.

    Args:
        pooling: How far, from 0 to 1, each label's variance is shrunk towards the pooled variance.
        floor: What is added to every variance, as a multiple of the features' mean variance.
        textbook: Instead of both, add 1e-9 of the largest variance, as scikit-learn does.
    """

    _powers = 2

    def __init__(self, *, pooling: float = 1.0, floor: float = 1.0, textbook: bool = False) -> None:
        if not (isinstance(pooling, Number) and 0 <= pooling <= 1):
            raise SettingsError(f"pooling must be a number from 0 to 1, not {pooling!r}.")
        if checked_bool("textbook", textbook) and (pooling, floor) != (1, 1):
            raise SettingsError("The textbook model has no pooling or floor to set.")
        self.pooling = pooling
        self.floor = checked_positive("floor", floor)
        self.textbook = textbook

    def _joint_log_likelihood(self, statistics: ClassStatistics) -> ScorePolynomial:
        means, variances = _moments(statistics.sums, statistics.class_counts)
        _, overall = _moments(statistics.sums.sum(axis=2), statistics.class_counts.sum())
        if not overall.any():
            # No feature ever varies, so any variance gives the same probabilities.
            overall = np.ones(1)
        log_priors = log_normalize(statistics.class_counts)
        if self.textbook:
            variances += VAR_SMOOTHING * overall.max()
        else:
            pooled = variances @ np.exp(log_priors)
            variances += self.pooling * (pooled[:, None] - variances) + self.floor * overall.mean()
        at_zero = -0.5 * (np.log(2 * np.pi * variances) + means**2 / variances).sum(axis=0)
        return ScorePolynomial(log_priors + at_zero, [means / variances, -0.5 / variances])


def _moments(sums: Array, class_counts: Array) -> tuple[Array, Array]:
    """Means and variances, from the sums of the features and of their squares."""
    means, squares = sums / np.maximum(class_counts, TINY)
    variances = squares - means**2
    # What is left of a constant feature is rounding error, which may even be negative.
    variances[variances < 1e-14 * squares] = 0
    return means, variances
