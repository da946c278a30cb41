"""The plainest components, to fill the rest of a pipeline, so that any fault is the subject's."""

import re
from collections import Counter
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake.contracts.presets import Preset, Survey
from shiwake.data.batch import Batch
from shiwake.data.features import Block, join
from shiwake.registry import HOOKS, Entry, Registry
from shiwake.testing.outcomes import require

STAND_IN = "stand-in"
"""The name of each, and of the preset that joins them."""


class Words:
    def tokenize(self, text: str) -> list[str]:
        return re.findall(r"[^\s\u3000-\u9fff]+|[ァ-ー]+|\S", text)


class Counts:
    """The count of each token, after a column of ones, which leaves no row empty."""

    incremental = True

    def __init__(self, *, dense: bool = False, signed: bool = False, shared: bool = False) -> None:
        self.dense, self.signed, self.uses_labels = dense, signed, not shared
        self.columns: dict[str, int] = {}

    def partial_fit(self, batch: Batch, labels: Array) -> None:
        for tokens in batch:
            for token in tokens:
                self.columns.setdefault(token, 1 + len(self.columns))

    fit = partial_fit

    def transform(self, batch: Batch) -> Any:
        from scipy import sparse

        counts = np.zeros((len(batch), 1 + len(self.columns)))
        counts[:, 0] = 1
        for row, tokens in enumerate(batch):
            for token, count in Counter(filter(self.columns.get, tokens)).items():
                counts[row, self.columns[token]] = count
        if self.signed:
            counts[:, 1::2] *= -2
        return counts if self.dense else sparse.csr_matrix(counts)

    def locate(self, batch: Batch) -> tuple[Array, Array, bool]:
        positions = [at for at, token in enumerate(batch[0]) if token in self.columns]
        columns = [self.columns[batch[0][at]] for at in positions]
        return np.array(columns, np.int64), np.array(positions, np.int64), True


class Means:
    """Scores a row by its product with each label's mean row."""

    takes = "blocks"

    def fit(self, blocks: list[Block], labels: Array) -> None:
        from scipy import sparse

        self.classes_ = np.unique(labels)
        members = labels == self.classes_[:, None]
        shares = sparse.csr_matrix(members / members.sum(axis=1, keepdims=True))
        self.means = shares @ _matrix(blocks)

    def decision_function(self, blocks: list[Block]) -> Any:
        return (_matrix(blocks) @ self.means.T).toarray()

    def predict(self, blocks: list[Block]) -> Any:
        return self.classes_[self.decision_function(blocks).argmax(axis=1)]

    def linear_weights(self, column: int) -> tuple[Array, float]:
        return self.means[column].toarray().ravel(), 0.0


def preset(survey: Survey) -> Preset:
    return Preset({"und": STAND_IN}, [], STAND_IN, STAND_IN)


def with_stand_ins(registry: Registry) -> Registry:
    """A copy of a registry that offers these too."""
    copy = Registry(discover=False)
    copy.problems = list(registry.problems)
    copy.add(*(entry for kind in HOOKS for entry in registry.entries(kind).values()))
    factories: dict[str, Any] = {
        "tokenizer": Words,
        "vectorizer": Counts,
        "classifier": Means,
        "preset": preset,
    }
    for kind, factory in factories.items():
        copy.add(Entry(kind, STAND_IN, factory, __name__, installed=False))
    return copy


def _matrix(blocks: list[Block]) -> Any:
    from scipy import sparse

    for block in blocks:  # The pipeline checks the rest, but these would cost it too long.
        rows = np.repeat(np.arange(len(block)), np.diff(block.offsets))
        distinct = len(np.unique(rows * block.width + block.columns)) == len(rows)
        require(distinct, "A Block's columns must be distinct within each row")
        require(np.isfinite(block.familiarity).all(), "A Block's familiarity must be finite")
    return sparse.csr_matrix(join(blocks))
