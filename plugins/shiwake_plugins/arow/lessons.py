"""Rows to learn from, and the sample of old ones that keeps new ones from crowding them out."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from shiwake import Block
from shiwake.plugin import Array, checked_array, offsets_of

KEPT_VALUES = 2_000_000
"""The size of the sample, which the labels share equally."""
ROW_COST = 20
"""What a row counts for besides its values, so that empty rows fill the sample too."""


@dataclass(frozen=True)
class Lesson:
    """Rows of features, each with its label's lane, its weight, and a lot drawn at random."""

    features: Block
    lanes: Array
    weights: Array
    lots: Array

    @classmethod
    def empty(cls) -> Self:
        names = "values", "columns", "lengths", "lanes", "weights", "lots"
        return cls.from_state(dict.fromkeys(names, np.empty(0, np.int8)), 0, 0)

    @classmethod
    def from_state(cls, state: dict[str, Any], width: int, labels: int) -> Self:
        values = checked_array(state["values"], np.float32, (None,))
        columns = checked_array(state["columns"], np.int32, values.shape, width)
        lengths = checked_array(state["lengths"], np.int64, (None,), len(values) + 1)
        weights = checked_array(state["weights"], np.float64, lengths.shape)
        lots = checked_array(state["lots"], np.int64, lengths.shape)
        if lengths.sum() != len(values) or (weights <= 0).any():
            raise ValueError("the sample of rows is unsound")
        features = Block(values, columns, offsets_of(lengths), width, np.ones(len(lengths)))
        lanes = checked_array(state["lanes"], np.int64, lengths.shape, labels)
        return cls(features, lanes, weights, lots)

    def to_state(self) -> dict[str, Any]:
        block = self.features
        rows = {"values": block.values, "columns": block.columns, "lengths": np.diff(block.offsets)}
        return rows | {"lanes": self.lanes, "weights": self.weights, "lots": self.lots}

    def __len__(self) -> int:
        return len(self.lanes)

    @property
    def witnesses(self) -> Array:
        """A fifth of the rows are not gone over again, so that their scores show any drift."""
        return np.asarray(self.lots % 5 == 0)

    def take(self, rows: Array) -> "Lesson":
        return Lesson(
            self.features.take(rows), self.lanes[rows], self.weights[rows], self.lots[rows]
        )

    def then(self, other: "Lesson") -> "Lesson":
        blocks = self.features, other.features
        return Lesson(
            Block.stack(blocks, sum(len(block.values) for block in blocks)),
            np.concatenate([self.lanes, other.lanes]),
            np.concatenate([self.weights, other.weights]),
            np.concatenate([self.lots, other.lots]),
        )

    def sample(self, labels: int) -> "Lesson":
        """For each label, the rows with the lowest lots, until its share of the room is full."""
        order = np.lexsort((self.lots, self.lanes))
        lanes, spent = (
            self.lanes[order],
            offsets_of(np.diff(self.features.offsets)[order] + ROW_COST),
        )
        spent_on_label = spent[:-1] - spent[np.searchsorted(lanes, lanes)]
        return self.take(order[spent_on_label < KEPT_VALUES / labels])
