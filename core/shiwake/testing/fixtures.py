"""Sample rows, and stubs that fill the rest of a pipeline, so that any fault is the subject's.

The texts and their labels are model-written.
"""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.files import StrPath
from shiwake.contracts.presets import Preset, Survey
from shiwake.data.batch import Batch
from shiwake.data.features import Block, join
from shiwake.data.labels import Targets
from shiwake.data.rows import Rows
from shiwake.data.schema import InputSchema
from shiwake.errors import DataError
from shiwake.reading.inputs import read
from shiwake.registry import HOOKS, Entry, Registry
from shiwake.testing.outcomes import require

Data = StrPath | tuple[Any, Any] | None

# The labels come unsorted, to catch a classifier that keeps them in the order of arrival.
TRAINING = {
    "weather": [
        "Heavy rain and strong wind are expected tonight.",
        "It's soooo cold today, with snow and wind! #weather",
        "Sunny and warm, 25 degrees, and no rain until Friday",
        "The rain stopped, but the clouds didn't clear",
        "<p>Snow &amp; cold wind in the north</p>",
        "明日の天気は雨で、風が強いでしょう。",
        "今日は晴れて暖かい天気です",
        "雪が降って、とても寒かった。",
    ],
    "food": [
        "The soup was tasty, and the bread was fresh.",
        "We ate rice and fish for dinner at the café",
        "Bake the bread for 40 minutes: https://example.com/bread",
        "TASTY noodles, but the soup wasn't hot",
        "Fresh fish and rice make a tasty lunch #food",
        "寿司とラーメンを食べました。",
        "このスープはとても美味しい",
        "昼ご飯に美味しいパンを食べた。",
    ],
    "sport": [
        "Our team won the match 3-1.",
        "The players were running hard, but lost the game",
        "What a goal!!! Best match of the season @coach",
        "The team's coach praised his players after the game",
        "Write to team@example.com for tickets to the match",
        "サッカーの試合で私たちのチームが勝った。",
        "選手は試合の前に走ります",
        "野球のチームが試合に負けました。",
    ],
}
UNSEEN = [
    "Cold rain, rain and more rain on Sunday",
    "tasty soup",
    "The players ate bread and rice before the match, and didn't lose. #sport",
    "明日は雪が降るでしょう。",
    "チームでラーメンを食べた",
    "Zebras quietly juggle 17 xylophones",
]
ODD = {
    "an empty text": "",
    "white space alone": " \t\r\n\u3000",
    "punctuation alone": "?!… --",
    "one letter": "a",
    "emoji": "👍🏽 👩‍👩‍👧 ❤️",
    "control characters": "rain\0soup\x1b[0m\ufeff\u200b",
    "a lone surrogate": "half \ud83d 天気",
    "combining marks": "\u0301cafe\u0301 İß ﾊﾞｯﾃﾘｰ ㍿",
    "other scripts": "Привет مرحبا สวัสดี 你好 안녕 𠮷",
    "broken markup": "<b>if a<b &amp {0} %s \\",
    "a very long word": "z" * 2_000,
    "a long text": "The team ate soup in the rain. " * 200,
}

STUB = "stand-in"
"""The name of each stub, and of the preset that joins them."""


@dataclass(frozen=True)
class SampleData:
    """Training rows, their labels, shape (n_rows,), and ordinary rows to predict."""

    rows: Rows
    labels: Array
    questions: Rows

    @classmethod
    def of(cls, data: Data, field_names: tuple[str, ...], registry: Registry) -> SampleData:
        """The author's rows, or else ours with a number in each field."""
        if data is None:
            labels = [label for label, texts in TRAINING.items() for _ in texts]
            rows = _numbered([text for texts in TRAINING.values() for text in texts], field_names)
            return cls(rows, Targets.of(labels, len(rows)).labels, _numbered(UNSEEN, field_names))
        if isinstance(data, str | os.PathLike):
            dataset = read(data, fields=field_names, registry=registry)
            data = dataset, dataset.labels
        rows = InputSchema(field_names, needs_text=not field_names).rows(data[0])
        targets = Targets.of(data[1], len(rows))
        if targets.multilabel or len(targets.classes) < 2:
            raise DataError("The checks need one label for each row, and two or more in all.")
        step = max(1, len(rows) // len(UNSEEN))
        return cls(rows, targets.labels, rows.take(range(0, len(rows), step)))


def with_texts(rows: Rows, texts: Sequence[str]) -> Rows:
    """The rows, and after them some texts whose fields are all missing."""
    gaps = [None] * len(texts)
    return Rows.of([*rows, *texts], {name: [*its, *gaps] for name, its in rows.fields.items()})


def _numbered(texts: list[str], field_names: tuple[str, ...]) -> Rows:
    return Rows.of(texts, {name: [row / 2 for row in range(len(texts))] for name in field_names})


class StubTokenizer:
    def tokenize(self, text: str) -> list[str]:
        return re.findall(r"[^\s\u3000-\u9fff]+|[ァ-ー]+|\S", text)


class StubVectorizer:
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


class StubClassifier:
    """Scores a row by its dot product with each class's centroid."""

    takes = "blocks"

    def fit(self, blocks: list[Block], labels: Array) -> None:
        from scipy import sparse

        self.classes_ = np.unique(labels)
        members = labels == self.classes_[:, None]
        shares = sparse.csr_matrix(members / members.sum(axis=1, keepdims=True))
        self.centroids = shares @ _matrix(blocks)

    def decision_function(self, blocks: list[Block]) -> Any:
        return (_matrix(blocks) @ self.centroids.T).toarray()

    def predict(self, blocks: list[Block]) -> Any:
        return self.classes_[self.decision_function(blocks).argmax(axis=1)]

    def linear_weights(self, column: int) -> tuple[Array, float]:
        return self.centroids[column].toarray().ravel(), 0.0


def stub_preset(survey: Survey) -> Preset:
    return Preset({"und": STUB}, [], STUB, STUB)


def with_stubs(registry: Registry) -> Registry:
    """A copy of a registry that offers these too."""
    copy = Registry(discover=False)
    copy.problems = list(registry.problems)
    copy.add(*(entry for kind in HOOKS for entry in registry.entries(kind).values()))
    stubs: dict[str, Any]
    stubs = {"tokenizer": StubTokenizer, "vectorizer": StubVectorizer, "classifier": StubClassifier}
    for kind, factory in {**stubs, "preset": stub_preset}.items():
        copy.add(Entry(kind, STUB, factory, __name__, installed=False))
    return copy


def _matrix(blocks: list[Block]) -> Any:
    from scipy import sparse

    for block in blocks:  # The pipeline checks the rest, but these would cost it too long.
        rows = np.repeat(np.arange(len(block)), np.diff(block.offsets))
        distinct = len(np.unique(rows * block.width + block.columns)) == len(rows)
        require(distinct, "A Block's columns must be distinct within each row")
        require(np.isfinite(block.familiarity).all(), "A Block's familiarity must be finite")
    return sparse.csr_matrix(join(blocks))
