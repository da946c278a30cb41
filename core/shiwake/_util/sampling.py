"""Sampling the easy negatives of multi-label data, which are nearly all of it."""

import numpy as np

from shiwake._util.arrays import Array

MANY_PAIRS = 100_000
HARD_NEGATIVES_PER_POSITIVE, EASY_STRIDE = 8, 32


def sample_pairs(scores: Array, truth: Array) -> tuple[Array, Array, Array]:
    """The rows and the labels of some pairs, in order of label, and how many each stands for.

    Both arrays are (n_rows, n_labels). Of many pairs, it keeps the true ones, the false ones with
    the highest scores, and a few of the rest.
    """
    n_hard = max(MANY_PAIRS // 4, HARD_NEGATIVES_PER_POSITIVE * int(truth.sum()))
    always = np.ones_like(truth)
    if scores.size > max(MANY_PAIRS, n_hard):
        always = truth | (scores > np.partition(scores, -n_hard, axis=None)[-n_hard])
    stride = min(EASY_STRIDE, len(scores))
    sampled = np.arange(len(scores))[:, None] % stride == np.arange(scores.shape[1]) % stride
    labels, rows = np.nonzero((always | sampled).T)
    return rows, labels, np.where(always[rows, labels], 1, stride)
