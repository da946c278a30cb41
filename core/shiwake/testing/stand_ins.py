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
        places = [place for place, token in enumerate(batch[0]) if token in self.columns]
        columns = [self.columns[batch[0][place]] for place in places]
        return np.array(columns, np.int64), np.array(places, np.int64), True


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
    for kind in HOOKS:
        copy.entries(kind).update(registry.entries(kind))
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

    for block in blocks:
        _require_sound(block, len(blocks[0]))
    return sparse.csr_matrix(join(blocks))


def _require_sound(block: Block, rows: int) -> None:
    """The pipeline takes a `Block` on trust, and compiled code would read past a wrong one."""
    arrays = block.values, block.columns, block.offsets
    require(
        [getattr(each, "dtype", None) for each in arrays] == [np.float32, np.int32, np.int64],
        "A Block's values, columns and offsets must be arrays of float32, int32 and int64",
    )
    lengths = np.diff(block.offsets)
    require(
        len(lengths) == len(block.familiarity) == rows
        and lengths.min() >= 0
        and block.offsets[0] == 0
        and block.offsets[-1] == len(block.values) == len(block.columns),
        "A Block must have a row for each text, and offsets from 0 to the number of its values",
    )
    cells = np.repeat(np.arange(rows), lengths) * block.width + block.columns
    require(
        ((block.columns >= 0) & (block.columns < block.width)).all()
        and len(np.unique(cells)) == len(cells),
        "A Block's columns must be from 0 to below its width, and distinct within each row",
    )
    require(
        np.isfinite(block.values).all() and np.isfinite(block.familiarity).all(),
        "A Block's values and familiarity must be finite",
    )
