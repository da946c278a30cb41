"""Univariate feature selection by the chi-squared statistic."""

from typing import Any

import numpy as np

import shiwake
from shiwake.plugin import Array, TrialClassifier


class ChiSquared:
    """Keeps the features with the highest chi-squared statistic.

    Args:
        k: How many to keep or, as a float, what share of them.
    """

    def __init__(self, *, k: int | float = 10_000) -> None:
        if not ((type(k) is int and k > 0) or (type(k) is float and 0 < k <= 1)):
            raise shiwake.SettingsError(
                f"k must be a whole number above 0, or a share up to 1.0, not {k!r}."
            )
        self.k = k

    def select(self, features: Any, labels: Array, classifier: TrialClassifier) -> Array:
        count = self.k if isinstance(self.k, int) else max(1, round(self.k * features.shape[1]))
        return np.argsort(-self.scores(features, labels), kind="stable")[:count]

    def scores(self, features: Any, labels: Array) -> Array:
        """Each feature's Σ (observed - expected)² / expected over the classes, (n_features,)."""
        from scipy.sparse import coo_array, csr_array

        if features.min() < 0:
            raise shiwake.SettingsError(
                "The selector 'chi2' treats features as counts, but some of these are negative, "
                "as those of embeddings are. Use the selector 'las-vegas' for them."
            )
        indicators = _class_indicators(labels)
        priors, totals = indicators.mean(axis=1), np.ravel(features.sum(axis=0))
        # The square is expanded, so that the (n_classes, n_features) table stays sparse.
        observed = coo_array(indicators @ csr_array(features))
        observed.eliminate_zeros()
        expected = priors[observed.row] * totals[observed.col]
        terms = observed.data * (observed.data / expected - 2)
        return np.asarray(np.bincount(observed.col, terms, len(totals)) + priors.sum() * totals)


def _class_indicators(labels: Array) -> Any:
    """A sparse indicator matrix of shape (n_classes, n_rows)."""
    from scipy.sparse import csr_array

    if labels.ndim == 2:
        # A single label is compared with its absence.
        flags = np.hstack([labels, ~labels]) if labels.shape[1] == 1 else labels
        return csr_array(flags.T, dtype=np.float64)
    codes = np.unique(labels, return_inverse=True)[1]
    return csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))
