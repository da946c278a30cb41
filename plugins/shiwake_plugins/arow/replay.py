"""The replay buffer: a sample of each label's old rows, against catastrophic forgetting."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from shiwake import Block
from shiwake.plugin import Array, checked_array, offsets_of

BUFFER_CAPACITY = 2_000_000
"""The buffer's capacity in nonzero feature values, divided equally among the labels."""
ROW_OVERHEAD = 20
"""What a row costs besides its values, so that empty rows use up capacity too."""


@dataclass(frozen=True)
class WeightedRows:
    """Training rows: a new batch, or the contents of the replay buffer.

    Attributes:
        label_ids: Each row's index into `Arow.labels`, shape (n_rows,). It is saved as "lanes".
        priorities: A random integer for each row. The lowest stay in the buffer, which makes it a
            reservoir sample. They are saved as "lots".
    """

    features: Block
    label_ids: Array
    weights: Array
    priorities: Array

    @classmethod
    def empty(cls) -> Self:
        names = "values", "columns", "lengths", "lanes", "weights", "lots"
        return cls.from_state(dict.fromkeys(names, np.empty(0, np.int8)), 0, 0)

    @classmethod
    def from_state(cls, state: dict[str, Any], width: int, n_labels: int) -> Self:
        values = checked_array(state["values"], np.float32, (None,))
        columns = checked_array(state["columns"], np.int32, values.shape, width)
        lengths = checked_array(state["lengths"], np.int64, (None,), len(values) + 1)
        weights = checked_array(state["weights"], np.float64, lengths.shape)
        priorities = checked_array(state["lots"], np.int64, lengths.shape)
        if lengths.sum() != len(values) or (weights <= 0).any():
            raise ValueError("the sample of rows is unsound")
        features = Block(values, columns, offsets_of(lengths), width, np.ones(len(lengths)))
        label_ids = checked_array(state["lanes"], np.int64, lengths.shape, n_labels)
        return cls(features, label_ids, weights, priorities)

    def to_state(self) -> dict[str, Any]:
        block = self.features
        rows = {"values": block.values, "columns": block.columns, "lengths": np.diff(block.offsets)}
        return rows | {"lanes": self.label_ids, "weights": self.weights, "lots": self.priorities}

    def __len__(self) -> int:
        return len(self.label_ids)

    @property
    def reserved(self) -> Array:
        """A mask of the fifth of the rows that ordinary replay skips, to estimate the biases on."""
        return np.asarray(self.priorities % 5 == 0)

    def take(self, rows: Array) -> WeightedRows:
        return WeightedRows(
            self.features.take(rows),
            self.label_ids[rows],
            self.weights[rows],
            self.priorities[rows],
        )

    def concat(self, other: WeightedRows) -> WeightedRows:
        blocks = self.features, other.features
        return WeightedRows(
            Block.stack(blocks, sum(len(block.values) for block in blocks)),
            np.concatenate([self.label_ids, other.label_ids]),
            np.concatenate([self.weights, other.weights]),
            np.concatenate([self.priorities, other.priorities]),
        )

    def subsample(self, n_labels: int) -> WeightedRows:
        """Keep each label's rows of lowest priority, up to its share of the capacity."""
        order = np.lexsort((self.priorities, self.label_ids))
        label_ids = self.label_ids[order]
        used = offsets_of(np.diff(self.features.offsets)[order] + ROW_OVERHEAD)
        used_by_label = used[:-1] - used[np.searchsorted(label_ids, label_ids)]
        return self.take(order[used_by_label < BUFFER_CAPACITY / n_labels])
