"""The `opinions` vectorizer, which passes the members' predictions to stacking's final model."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from shiwake import Batch
from shiwake.plugin import Array


class MetaFeatures:
    """For stacking: the members' predictions as features, side by side and unscaled.

    Args:
        columns: The fields that hold the predictions, one for each member.
        width: The number of classes, which is the length of each prediction.
    """

    uses_labels = False

    def __init__(self, columns: Sequence[str], width: int) -> None:
        self.columns = self.field_names = columns
        self.width = width

    def fit(self, batch: Batch, labels: Array) -> Self:
        return self

    def transform(self, batch: Batch) -> Array:
        zeros = np.zeros(self.width)
        return np.hstack(
            [
                [zeros if prediction is None else prediction for prediction in batch.fields[name]]
                for name in self.columns
            ]
        )
