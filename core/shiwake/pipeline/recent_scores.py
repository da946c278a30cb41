"""Scores that a model gave to the rows of its latest updates, before it learned them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from shiwake._util.arrays import Array, checked_array


@dataclass(frozen=True)
class RecentScores:
    """They are saved with the model, so that small updates add up to enough to calibrate on.

    Attributes:
        scores: (n_rows, n_classes) float32, oldest first.
        truth: The column of each row's label.
        learned: For each row, how many rows the model had learned when its update began.
    """

    scores: Array
    truth: Array
    learned: Array

    @classmethod
    def restore(cls, state: dict[str, Any] | None, classes: int) -> Self | None:
        """From its saved attributes. Raises ValueError if they are unsound."""
        if state is None:
            return None
        truth = checked_array(state["truth"], np.int64, (None,), classes)
        scores = checked_array(state["scores"], np.float32, (len(truth), classes))
        return cls(scores, truth, checked_array(state["learned"], np.int64, truth.shape))

    def take(self, rows: Array | slice) -> RecentScores:
        return RecentScores(self.scores[rows], self.truth[rows], self.learned[rows])

    def concat(self, later: RecentScores) -> RecentScores:
        return RecentScores(
            *map(np.concatenate, zip(vars(self).values(), vars(later).values(), strict=True))
        )

    def widened(self, columns: Array, classes: int) -> RecentScores:
        """With its columns moved to these. New labels get a row's mean, which keeps that mean."""
        scores = self.scores.mean(axis=1, keepdims=True).repeat(classes, axis=1)
        scores[:, columns] = self.scores
        return RecentScores(scores, columns[self.truth], self.learned)
