"""The features through which stacking shows its members' opinions to the final classifier."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from shiwake import Batch
from shiwake.plugin import Array


class Opinions:
    """For stacking: fields that hold a number for each label, side by side and unscaled."""

    uses_labels = False

    def __init__(self, columns: Sequence[str], width: int) -> None:
        self.columns = self.field_names = columns
        self.width = width

    def fit(self, batch: Batch, labels: Array) -> Self:
        return self

    def transform(self, batch: Batch) -> Array:
        silence = np.zeros(self.width)
        return np.hstack(
            [
                [silence if opinion is None else opinion for opinion in batch.fields[name]]
                for name in self.columns
            ]
        )
