"""Hard negative mining. Nearly every row is an easy negative for one of many labels."""

import numpy as np

from shiwake.plugin import Array

FEWEST_HARD, HARD_PER_POSITIVE = 30, 8
EASY_ROWS = 100


def mine_rows(similarity: Array, targets: Array, offset: int) -> tuple[Array, Array]:
    """The positions of the rows to learn some labels from, and how many rows each stands for.

    They are the labels' own rows, those most similar to each label, and a few of the rest.

    Args:
        similarity: Of shape (n_labels, n_rows), like the boolean `targets`.
        offset: Any number. It varies which of the rest are taken.
    """
    is_hard = targets.any(axis=0)
    counts = FEWEST_HARD + (1 + HARD_PER_POSITIVE) * np.count_nonzero(targets, axis=1)
    for its_similarity, count in zip(similarity, counts.tolist(), strict=True):
        is_hard |= (
            count >= len(is_hard) or its_similarity > np.partition(its_similarity, -count)[-count]
        )
    hard, easy = np.flatnonzero(is_hard), np.flatnonzero(~is_hard)
    stride = max(1, len(easy) // EASY_ROWS)
    easy = easy[offset % stride :: stride]
    return np.append(hard, easy), np.array([1, stride], np.float32).repeat([len(hard), len(easy)])
