"""How much of a score, or of a gap between two, could be chance."""

import math
from collections.abc import Iterator

import numpy as np

from shiwake._util.arrays import Array
from shiwake.experiments.comparison import LABEL_METRICS
from shiwake.experiments.scoring import RowCounts, Scorer

SWAPS = 10_000
RESAMPLES = 500
DRAWS_AT_ONCE = 500
ROUNDING = 1e-12


def p_by_folds(first: Array, second: Array) -> float:
    """Nadeau and Bengio's paired t-test, which allows for the overlap of the training sets."""
    from scipy.special import stdtr

    gaps, folds = first - second, len(first)
    error = math.sqrt(gaps.var(ddof=1) * (1 / folds + 1 / (folds - 1)))
    return float(2 * stdtr(folds - 1, -abs(gaps.mean()) / max(error, ROUNDING)))


def sum_clusters(row_counts: RowCounts, clusters: Array) -> RowCounts:
    """With a row for each cluster, so that its rows are swapped and resampled together."""
    from scipy import sparse

    rows = np.arange(len(clusters))
    return sparse.csr_array((np.ones(len(rows)), (clusters, rows))) @ row_counts


def p_by_rows(
    first: RowCounts, second: RowCounts, scorer: Scorer, metric: str, seed: int | None
) -> float:
    """The chance of so wide a gap, if each row's two answers were as likely to be swapped."""
    from scipy.special import bdtr

    changes = second - first
    gains = changes[:, [1]].toarray()
    if metric == "accuracy" and abs(gains).max() <= 1:  # Then it is exact: McNemar's test.
        won, lost = int((gains > 0).sum()), int((gains < 0).sum())
        return min(1.0, 2 * float(bdtr(min(won, lost), won + lost, 0.5)))

    def gaps(swapped: Array) -> Array:
        ours, theirs = first.sum(0) + swapped, second.sum(0) - swapped
        return np.asarray(abs(scorer.scores(ours)[metric] - scorer.scores(theirs)[metric]))

    kinds, counts = _kinds_of_row(changes)
    observed = gaps(np.zeros((1, first.shape[1]))) - ROUNDING
    as_wide = sum(np.sum(gaps(halves @ kinds) >= observed) for halves in _halves(counts, seed))
    return float((as_wide + 1) / (SWAPS + 1))


def jackknife_error(replicates: Array) -> float:
    """The standard error of a score, from its values without each group of rows in turn."""
    return math.sqrt(replicates.var() * (len(replicates) - 1)) if len(replicates) else 0.0


def p_by_jackknife(first: Array, second: Array) -> float:
    """A paired t-test on such values, for metrics that are no sum over the rows."""
    from scipy.special import stdtr

    if len(gaps := first - second) < 2:
        return 1.0
    return float(2 * stdtr(len(gaps) - 1, -abs(gaps.mean()) / max(jackknife_error(gaps), ROUNDING)))


def standard_errors(row_counts: RowCounts, scorer: Scorer, seed: int | None) -> dict[str, float]:
    """How far each score would stray on another sample of as many rows, by the bootstrap."""
    kinds, counts = _kinds_of_row(row_counts)
    draws = np.random.default_rng(seed).multinomial(counts.sum(), counts / counts.sum(), RESAMPLES)
    scores = scorer.scores(draws @ kinds)
    return {metric: float(scores[metric].std(ddof=1)) for metric in LABEL_METRICS}


def _halves(counts: Array, seed: int | None) -> Iterator[Array]:
    random = np.random.default_rng(seed)
    for _ in range(SWAPS // DRAWS_AT_ONCE):
        yield random.binomial(counts, 0.5, (DRAWS_AT_ONCE, len(counts)))


def _kinds_of_row(row_counts: RowCounts) -> tuple[RowCounts, Array]:
    """The distinct rows and their numbers, so that a draw costs no more for a larger test."""
    fingerprints = row_counts @ np.random.default_rng(0).random(row_counts.shape[1])
    _, firsts, counts = np.unique(fingerprints, return_index=True, return_counts=True)
    return row_counts[firsts], counts
