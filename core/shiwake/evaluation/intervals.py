"""Confidence intervals of a share, for rows that need not be independent."""

from typing import Any

import numpy as np

from shiwake._util.arrays import Array

Z_95 = 1.959964


def wilson_interval(share: Any, rows: Any) -> Array:
    """Wilson's 95% confidence interval of a share: (2,) or (2, n), the least first."""
    ratio = Z_95**2 / rows
    centre = (share + ratio / 2) / (1 + ratio)
    margin = np.sqrt(ratio * share * (1 - share) + ratio**2 / 4) / (1 + ratio)
    interval: Array = np.clip([centre - margin, centre + margin], 0, 1)
    return interval


def lower_bound(successes: Any, trials: Any, alpha: float) -> Array:
    """The one-sided Clopper-Pearson bound of a share. The counts need not be whole."""
    from scipy.special import betaincinv

    return np.where(successes > 0, betaincinv(successes, trials - successes + 1, alpha), 0.0)


def design_effect(outcomes: Array, clusters: Array | None, confidence: Array) -> float:
    """How many rows are worth one independent row: the cluster-robust variance over the plain.

    Where every outcome is the same, the model's `confidence` shows how alike a cluster's rows are.
    """
    if clusters is None:
        return 1.0
    _, members, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    rows, count = len(members), len(sizes)
    if count == rows:
        return 1.0
    values = outcomes if (outcomes != outcomes[0]).any() else confidence
    residuals = values - values.mean()
    if count == 1 or (values == values[0]).all():
        # Nothing shows how alike a cluster's rows are, so they are taken to be the same.
        return float(sizes @ sizes / rows)
    sums = np.bincount(members, residuals)
    return max(1.0, float(sums @ sums * count / (count - 1) / (rows * residuals.var(ddof=1))))
