"""The variant that gives each feature a normal distribution in each label."""

import numpy as np

from shiwake import SettingsError
from shiwake.plugin import Array
from shiwake_plugins.naive_bayes.base import (
    TINY,
    NaiveBayes,
    Number,
    Polynomial,
    flag,
    log_shares,
    positive,
)
from shiwake_plugins.naive_bayes.tally import Tally

TEXTBOOK_FLOOR = 1e-9


class GaussianNB(NaiveBayes):
    """Gaussian naive Bayes, with variances steadied for sparse text.

    The score is log P(label) + Σ log N(feature; mean, variance). A word that a label has never
    seen has no variance there, and in the textbook model that one word outweighs all the others.

    Args:
        pooling: How far, from 0 to 1, each label's variance moves to the average over the labels.
        floor: What is added to every variance, as a multiple of the features' mean variance.
        textbook: In place of both, add 1e-9 of the largest variance, as scikit-learn does.
    """

    _powers = 2

    def __init__(self, *, pooling: float = 1.0, floor: float = 1.0, textbook: bool = False) -> None:
        if not (isinstance(pooling, Number) and 0 <= pooling <= 1):
            raise SettingsError(f"pooling must be a number from 0 to 1, not {pooling!r}.")
        if flag("textbook", textbook) and (pooling, floor) != (1, 1):
            raise SettingsError("The textbook model has no pooling or floor to set.")
        self.pooling = pooling
        self.floor = positive("floor", floor)
        self.textbook = textbook

    def _derive(self, tally: Tally) -> Polynomial:
        means, variances = _moments(tally.sums, tally.documents)
        _, overall = _moments(tally.sums.sum(axis=2), tally.documents.sum())
        if not overall.any():
            # No feature ever varies, so any variance gives the same probabilities.
            overall = np.ones(1)
        log_priors = log_shares(tally.documents)
        if self.textbook:
            variances += TEXTBOOK_FLOOR * overall.max()
        else:
            pooled = variances @ np.exp(log_priors)
            variances += self.pooling * (pooled[:, None] - variances) + self.floor * overall.mean()
        at_zero = -0.5 * (np.log(2 * np.pi * variances) + means**2 / variances).sum(axis=0)
        return Polynomial(log_priors + at_zero, [means / variances, -0.5 / variances])


def _moments(sums: Array, documents: Array) -> tuple[Array, Array]:
    """Means and variances, from the sums of the features and of their squares."""
    means, squares = sums / np.maximum(documents, TINY)
    variances = squares - means**2
    # What is left of a constant feature is rounding error, which may even be negative.
    variances[variances < 1e-14 * squares] = 0
    return means, variances
