"""The `arow` classifier."""

from typing import Any, Self

import numpy as np

from shiwake import Block, DataError
from shiwake.plugin import Array, checked_array
from shiwake_plugins.arow.replay import WeightedRows
from shiwake_plugins.arow.table import add_hashed_scores, label_weights, update_weights

EPOCHS = 2
BIAS_SHRINKAGE_ROWS = 5
"""With this many reserved rows, a label's bias correction is shrunk by half."""


class Arow:
    """AROW: an online linear model that learns row by row in fixed memory.

    This is Adaptive Regularization of Weights (Crammer, Kulesza and Dredze, 2009), one-vs-rest,
    with a diagonal covariance and hashed weights. A replay buffer keeps it from forgetting old
    labels.

    Args:
        softness: AROW's regularization parameter r, for rows of unit length. The higher it is, the
            less one row changes the model.
        bits: The weight table has `2**bits` slots of 8 bytes each.
    """

    takes = "blocks"
    multilabel = online = True
    logit_scale = 3.0

    replay_buffer: WeightedRows
    n_batches: int
    width: int

    def __init__(
        self, softness: float = 0.05, bits: int = 23, random_state: int | None = 0
    ) -> None:
        if not 1e-6 <= softness <= 1e6:
            raise ValueError(f"softness must be from 1e-6 to 1e6, not {softness}.")
        if not (isinstance(bits, int) and 8 <= bits <= 28):
            raise ValueError(f"bits must be a whole number from 8 to 28, not {bits!r}.")
        self.softness, self.bits, self.random_state = softness, bits, random_state
        self.labels: list[Any] = []
        """In order of arrival. A label's id is its index here."""

    @property
    def classes_(self) -> Array:
        return np.array(sorted(self.labels), object)

    def fit(self, blocks: list[Block], labels: Array, sample_weight: Array | None = None) -> Self:
        self.labels, self.width = [], sum(block.width for block in blocks)
        if labels.ndim == 1:
            return self.partial_fit(blocks, labels, sample_weight)
        self._reset()
        self.labels, self.biases = list(range(labels.shape[1])), np.zeros(labels.shape[1])
        weights = np.ones(len(labels)) if sample_weight is None else sample_weight
        self._run_epochs(Block.side_by_side(blocks), labels, weights, self._rng())
        return self

    def partial_fit(
        self, blocks: list[Block], labels: Array, sample_weight: Array | None = None
    ) -> Self:
        """Learn a batch, mixed with as many rows from the replay buffer.

        A batch with a new label is mixed with the whole buffer, which gives it negative examples.
        """
        if not self.labels:
            self._reset()
        self.width = sum(block.width for block in blocks)
        new = sorted(set(labels.tolist()).difference(self.labels))
        self.labels += new
        label_ids = {label: label_id for label_id, label in enumerate(self.labels)}
        rng = self._rng()
        batch = WeightedRows(
            Block.side_by_side(blocks),
            np.array([label_ids[label] for label in labels.tolist()], np.int64),
            np.ones(len(labels)) if sample_weight is None else np.asarray(sample_weight, float),
            rng.integers(2**62, size=len(labels)),
        )
        if not batch.weights.all():
            batch = batch.take(np.flatnonzero(batch.weights))
        old = np.arange(len(self.replay_buffer))
        if not new:
            old = rng.permutation(old[~self.replay_buffer.reserved])[: len(batch)]
        mixed = batch.concat(self.replay_buffer.take(old)) if len(old) else batch
        targets = mixed.label_ids[:, None] == np.arange(len(label_ids))
        self._run_epochs(mixed.features, targets, mixed.weights, rng)
        self.replay_buffer = self.replay_buffer.concat(batch).subsample(len(label_ids))
        self.biases = self._corrected_biases()
        self.n_batches += 1
        return self

    def _corrected_biases(self) -> Array:
        """Biases that put each label's threshold midway between its positive and negative rows.

        A run of rows with one label shifts the weights of common features towards that label. The
        shift is measured on the buffer's reserved rows.
        """
        rows = self.replay_buffer.take(np.flatnonzero(self.replay_buffer.reserved))
        scores = self._scores([rows.features])
        positive = rows.label_ids[:, None] == np.arange(len(self.labels))
        means = [
            (scores * side).sum(0) / np.maximum(side.sum(0), 1) for side in (positive, ~positive)
        ]
        fewest = np.minimum(positive.sum(0), (~positive).sum(0))
        biases: Array = -np.mean(means, axis=0) * fewest / (fewest + BIAS_SHRINKAGE_ROWS)
        return biases

    def _reset(self) -> None:
        self.table = np.zeros((2**self.bits, 2), np.float32)
        self.replay_buffer, self.n_batches = WeightedRows.empty(), 0

    def _rng(self) -> np.random.Generator:
        seed = self.random_state
        return np.random.default_rng(None if seed is None else [seed, self.n_batches])

    def _run_epochs(
        self, rows: Block, targets: Array, weights: Array, rng: np.random.Generator
    ) -> None:
        softness = (self.softness / np.maximum(weights, 1e-9)).astype(np.float32)
        targets = targets.astype(np.float32, "C")
        arguments = rows.values, rows.columns, rows.offsets, targets, softness
        for _ in range(EPOCHS):
            update_weights(*arguments, rng.permutation(np.flatnonzero(weights)), self.table)

    def decision_function(self, blocks: list[Block]) -> Array:
        if sum([block.width for block in blocks]) != self.width:
            raise DataError("These are not the features that the classifier learned from.")
        scores: Array = (self._scores(blocks) + self.biases)[:, self._sorted_label_ids()]
        return scores

    def _scores(self, blocks: list[Block]) -> Array:
        scores, first = np.zeros((len(blocks[0]), len(self.labels))), 0
        for block in blocks:
            add_hashed_scores(block.values, block.columns, block.offsets, first, self.table, scores)
            first += block.width
        return scores

    def predict(self, blocks: list[Block]) -> Array:
        labels: Array = self.classes_[self.decision_function(blocks).argmax(axis=1)]
        return labels

    def linear_weights(self, column: int) -> tuple[Array, float]:
        weights = self.weights_of_features(column, np.arange(self.width))
        return weights, float(self.biases[self._sorted_label_ids()[column]])

    def weights_of_features(self, column: int, features: Array) -> Array:
        return label_weights(self.table, features, self._sorted_label_ids()[column])

    def _sorted_label_ids(self) -> list[int]:
        """The label id of each column of `decision_function`."""
        return sorted(range(len(self.labels)), key=self.labels.__getitem__)

    def get_state(self) -> dict[str, Any]:
        return {
            "labels": self.labels,
            "table": self.table,
            "biases": self.biases,
            "lessons": self.n_batches,
            "width": self.width,
        } | self.replay_buffer.to_state()

    def set_state(self, state: dict[str, Any]) -> None:
        self.labels, self.n_batches = list(state["labels"]), abs(int(state["lessons"]))
        table = checked_array(state["table"], np.float32, (2**self.bits, 2))
        self.table = np.require(table, requirements="W")  # partial_fit writes to it.
        self.biases = checked_array(state["biases"], np.float64, (len(self.labels),))
        self.width = int(state["width"])
        self.replay_buffer = WeightedRows.from_state(state, self.width, len(self.labels))
