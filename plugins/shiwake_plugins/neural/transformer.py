"""The `transformer` classifier."""

import math
import os
from typing import Any, Self

import numpy as np

from shiwake.plugin import Array
from shiwake_plugins.neural.pretrained import DEFAULT_MODEL, checked_name, require_extra

DEFAULT_EPOCHS, MAX_EPOCHS_FOR_FEW_ROWS = 3, 20
MIN_STEPS = 200
"""A new classification head has learned little before this many steps."""


class Transformer:
    """A Hugging Face encoder, fine-tuned on the texts. It needs the transformers extra.

    Args:
        model: A name on the Hugging Face Hub, or a folder.
        epochs: Passes over the rows. By default 3, or up to 20 where the rows are few.
        max_length: The most tokens read from a text. A longer one keeps its start and its end.
        device: Such as "cpu" or "cuda:1". By default, a GPU if there is one.
    """

    takes = "rows"
    cased = True  # A pretrained tokenizer knows whether its model wants capitals.
    multilabel = True
    costly = True

    def __init__(
        self,
        model: str | os.PathLike[str] = DEFAULT_MODEL,
        epochs: int | None = None,
        batch_size: int = 16,
        learning_rate: float = 5e-5,
        max_length: int = 256,
        device: str | None = None,
        random_state: int | None = 0,
    ) -> None:
        require_extra("transformer classifier")
        counts = [1 if epochs is None else epochs, batch_size, max_length]
        if not all(isinstance(count, int) and count > 0 for count in counts):
            raise ValueError("epochs, batch_size and max_length must be whole numbers above 0.")
        if not 0 < learning_rate < 1:
            raise ValueError(f"learning_rate must be between 0 and 1, not {learning_rate}.")
        self.model, self.epochs, self.batch_size = checked_name(model), epochs, batch_size
        self.learning_rate, self.max_length = learning_rate, max_length
        self.device, self.random_state = device, random_state
        self.notes: list[str] = []

    def fit(self, texts: list[str], labels: Array, sample_weight: Array | None = None) -> Self:
        from shiwake_plugins.neural.fine_tuning import LabelledTexts, fine_tune, seeded
        from shiwake_plugins.neural.network import SequenceClassifier

        targets: Array
        if labels.ndim == 2:
            self.classes_, targets = np.arange(labels.shape[1]), labels.astype(np.float32)
        else:
            self.classes_, targets = np.unique(labels, return_inverse=True)
        weights = np.ones(len(texts)) if sample_weight is None else sample_weight
        steps = math.ceil(len(texts) / self.batch_size)
        epochs = self.epochs or min(
            max(DEFAULT_EPOCHS, math.ceil(MIN_STEPS / steps)), MAX_EPOCHS_FOR_FEW_ROWS
        )
        data = LabelledTexts(texts, targets, weights / weights.mean())
        with seeded(self.random_state):
            network = SequenceClassifier.open(
                self.model, len(self.classes_), self.max_length, self.device
            )
            fine_tune(network, data, epochs, self.batch_size, self.learning_rate)
        self.network = network
        self.notes = [f"{self.model} was fine-tuned in {epochs * steps:,} steps."]
        return self

    def decision_function(self, texts: list[str]) -> Array:
        return self.network.score(texts)

    def predict(self, texts: list[str]) -> Array:
        labels: Array = self.classes_[self.decision_function(texts).argmax(axis=1)]
        return labels

    def get_state(self) -> dict[str, Any]:
        files = self.network.pack()
        return {"classes": self.classes_.tolist(), "notes": self.notes, "files": files}

    def set_state(self, state: dict[str, Any]) -> None:
        from shiwake_plugins.neural.network import SequenceClassifier

        self.classes_ = np.array(state["classes"], object)
        self.notes = list(map(str, state["notes"]))
        self.network = SequenceClassifier.unpack(state["files"], self.max_length, self.device)
