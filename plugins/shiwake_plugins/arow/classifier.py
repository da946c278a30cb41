"""The `arow` classifier."""

from typing import Any, Self

import numpy as np

from shiwake import Block, DataError
from shiwake.plugin import Array, checked_array
from shiwake_plugins.arow.lessons import Lesson
from shiwake_plugins.arow.table import add_scores, lane_weights, learn

PASSES = 2
FEW_WITNESSES = 5
"""With only so many rows to show a drift, half of it is believed."""


class Arow:
    """A linear model that learns row by row in fixed memory (Crammer, Kulesza and Dredze, 2009).

    Args:
        softness: How little one row may change it, for rows of unit length.
        bits: The table of weights has two to this power of slots, of 8 bytes each.
    """

    takes = "blocks"
    multilabel = online = True
    logit_scale = 3.0

    kept: Lesson
    lessons: int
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
        """In the order of their lanes, which is that of their arrival."""

    @property
    def classes_(self) -> Array:
        return np.array(sorted(self.labels), object)

    def fit(self, blocks: list[Block], labels: Array, sample_weight: Array | None = None) -> Self:
        self.labels, self.width = [], sum(block.width for block in blocks)
        if labels.ndim == 1:
            return self.partial_fit(blocks, labels, sample_weight)
        self._start()
        self.labels, self.biases = list(range(labels.shape[1])), np.zeros(labels.shape[1])
        weights = np.ones(len(labels)) if sample_weight is None else sample_weight
        self._learn(Block.side_by_side(blocks), labels, weights, self._random())
        return self

    def partial_fit(
        self, blocks: list[Block], labels: Array, sample_weight: Array | None = None
    ) -> Self:
        """Learn more rows, mixed with as many old ones. A new label meets all that were kept."""
        if not self.labels:
            self._start()
        self.width = sum(block.width for block in blocks)
        new = sorted(set(labels.tolist()).difference(self.labels))
        self.labels += new
        lanes = {label: lane for lane, label in enumerate(self.labels)}
        random = self._random()
        lesson = Lesson(
            Block.side_by_side(blocks),
            np.array([lanes[label] for label in labels.tolist()], np.int64),
            np.ones(len(labels)) if sample_weight is None else np.asarray(sample_weight, float),
            random.integers(2**62, size=len(labels)),
        )
        if not lesson.weights.all():
            lesson = lesson.take(np.flatnonzero(lesson.weights))
        old = np.arange(len(self.kept))
        if not new:
            old = random.permutation(old[~self.kept.witnesses])[: len(lesson)]
        mixed = lesson.then(self.kept.take(old)) if len(old) else lesson
        truth = mixed.lanes[:, None] == np.arange(len(lanes))
        self._learn(mixed.features, truth, mixed.weights, random)
        self.kept = self.kept.then(lesson).sample(len(lanes))
        self.biases = self._against_drift()
        self.lessons += 1
        return self

    def _against_drift(self) -> Array:
        """Biases that put each lane's 0 midway between its own old rows and the others.

        A run of rows with one label draws the common features towards that label.
        """
        rows = self.kept.take(np.flatnonzero(self.kept.witnesses))
        scores, own = (
            self._scores([rows.features]),
            rows.lanes[:, None] == np.arange(len(self.labels)),
        )
        means = [(scores * side).sum(0) / np.maximum(side.sum(0), 1) for side in (own, ~own)]
        fewest = np.minimum(own.sum(0), (~own).sum(0))
        biases: Array = -np.mean(means, axis=0) * fewest / (fewest + FEW_WITNESSES)
        return biases

    def _start(self) -> None:
        self.table = np.zeros((2**self.bits, 2), np.float32)
        self.kept, self.lessons = Lesson.empty(), 0

    def _random(self) -> np.random.Generator:
        seed = self.random_state
        return np.random.default_rng(None if seed is None else [seed, self.lessons])

    def _learn(
        self, rows: Block, truth: Array, weights: Array, random: np.random.Generator
    ) -> None:
        softness = (self.softness / np.maximum(weights, 1e-9)).astype(np.float32)
        given = rows.values, rows.columns, rows.offsets, truth.astype(np.float32, "C"), softness
        for _ in range(PASSES):
            learn(*given, random.permutation(np.flatnonzero(weights)), self.table)

    def decision_function(self, blocks: list[Block]) -> Array:
        if sum([block.width for block in blocks]) != self.width:
            raise DataError("These are not the features that the classifier learned from.")
        scores: Array = (self._scores(blocks) + self.biases)[:, self._lanes()]
        return scores

    def _scores(self, blocks: list[Block]) -> Array:
        scores, first = np.zeros((len(blocks[0]), len(self.labels))), 0
        for block in blocks:
            add_scores(block.values, block.columns, block.offsets, first, self.table, scores)
            first += block.width
        return scores

    def predict(self, blocks: list[Block]) -> Array:
        """The best label of each row."""
        labels: Array = self.classes_[self.decision_function(blocks).argmax(axis=1)]
        return labels

    def linear_weights(self, column: int) -> tuple[Array, float]:
        weights = self.weights_of_features(column, np.arange(self.width))
        return weights, float(self.biases[self._lanes()[column]])

    def weights_of_features(self, column: int, features: Array) -> Array:
        return lane_weights(self.table, features, self._lanes()[column])

    def _lanes(self) -> list[int]:
        """That of each label in sorted order."""
        return sorted(range(len(self.labels)), key=self.labels.__getitem__)

    def get_state(self) -> dict[str, Any]:
        own = {
            name: getattr(self, name) for name in ("labels", "table", "biases", "lessons", "width")
        }
        return own | self.kept.to_state()

    def set_state(self, state: dict[str, Any]) -> None:
        self.labels, self.lessons = list(state["labels"]), abs(int(state["lessons"]))
        table = checked_array(state["table"], np.float32, (2**self.bits, 2))
        self.table = np.require(table, requirements="W")  # It goes on learning.
        self.biases = checked_array(state["biases"], np.float64, (len(self.labels),))
        self.width = int(state["width"])
        self.kept = Lesson.from_state(state, self.width, len(self.labels))
