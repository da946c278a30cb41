"""The rows that components are tried on. The texts and their labels are model-written."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from shiwake._util.arrays import Array
from shiwake._util.files import StrPath
from shiwake.data.labels import Targets
from shiwake.data.rows import Rows
from shiwake.data.schema import InputSchema
from shiwake.errors import DataError
from shiwake.reading.inputs import read
from shiwake.registry import Registry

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


@dataclass(frozen=True)
class SampleData:
    """Rows to learn from with their labels, and ordinary rows to be asked about."""

    rows: Rows
    labels: Array
    questions: Rows

    @classmethod
    def of(cls, data: Data, field_names: tuple[str, ...], registry: Registry) -> "SampleData":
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
