"""Keeping only the features that a selector chooses."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from shiwake.arrays import Array, Int32s, offsets_of
from shiwake.components import Component
from shiwake.errors import PluginError
from shiwake.features import Block, join
from shiwake.labels import Targets
from shiwake.predictor import Predictor, as_columns


class TrialClassifier:
    """The pipeline's classifier, as a selector gets it. Each `fit` starts afresh."""

    def __init__(self, make_classifier: Callable[[], Component]) -> None:
        self._make_classifier = make_classifier

    def fit(self, features: Any, labels: Array) -> Self:
        self._targets = Targets.of(labels, features.shape[0])
        self._predictor = Predictor(self._make_classifier())
        blocks = [Block.from_matrix(features)]
        self._predictor.fit(blocks, self._targets, None, self._make_classifier)
        return self

    def predict(self, features: Any) -> Array:
        """Labels, in the form that `fit` was given."""
        classes, rows = self._targets.classes, features.shape[0]
        scores = as_columns(self._predictor.output([Block.from_matrix(features)], rows, classes))
        return scores > 0 if self._targets.multilabel else classes.take(scores.argmax(axis=1))


@dataclass(frozen=True)
class Selection:
    """The chosen columns, in order, of blocks of these widths side by side."""

    columns: Array
    widths: list[int]

    @classmethod
    def choose(
        cls,
        selector: Component,
        blocks: list[Block],
        targets: Targets,
        make_classifier: Callable[[], Component],
    ) -> "Selection":
        widths = [block.width for block in blocks]
        trial = TrialClassifier(make_classifier)
        columns = np.unique(selector.instance.select(join(blocks), targets.labels, trial))
        if columns.dtype.kind not in "iu" or not (
            len(columns) and 0 <= columns[0] <= columns[-1] < sum(widths)
        ):
            raise PluginError(f"The {selector} must give the numbers of one or more columns.")
        return cls(columns.astype(np.int64), widths)

    def apply(self, blocks: list[Block]) -> list[Block]:
        return [block.narrow(*moves) for block, moves in zip(blocks, self._moves, strict=True)]

    @cached_property
    def _moves(self) -> list[tuple[Int32s, int]]:
        chosen = np.zeros(sum(self.widths), bool)
        chosen[self.columns] = True
        return [
            (np.where(kept, kept.cumsum() - 1, -1).astype(np.int32), int(kept.sum()))
            for kept in np.split(chosen, offsets_of(self.widths)[1:-1])
        ]
