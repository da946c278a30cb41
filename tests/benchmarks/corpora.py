"""The public corpora that the benchmarks run on."""

import gzip
import json
import os
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
FOLDER = Path(os.environ.get("SHIWAKE_DATA", ROOT.parent / "shared" / "data"))

ENGLISH = [
    "imdb",
    "imdb-4k",
    "20newsgroups",
    "sst2",
    "trec",
    "banking77",
    "clinc150",
    "massive-en",
    "sib200-en",
]
JAPANESE = ["livedoor", "massive-ja", "jrte-pn", "chabsa", "sib200-ja"]
CHINESE = ["thucnews-titles"]
SINGLE_LABEL = ENGLISH + JAPANESE + CHINESE
LARGE = ["imdb", "20newsgroups", "livedoor"]


class Rows(NamedTuple):
    texts: list
    labels: list

    @classmethod
    def of(cls, pairs):
        return cls(*map(list, zip(*pairs, strict=True)))

    def pairs(self):
        return zip(self.texts, self.labels, strict=True)

    def first(self, count):
        return Rows(self.texts[:count], self.labels[:count])

    def accuracy(self, predicted):
        """With several labels a row, it is the precision at 1."""
        pairs = zip(predicted, self.labels, strict=True)
        right = sum(x in label if isinstance(label, list) else x == label for x, label in pairs)
        return float(right / len(self.labels))


@dataclass(frozen=True)
class Corpus:
    """A corpus by name, which reads at most `most_rows` rows of each split."""

    name: str
    most_rows: int | None = None

    @property
    def language(self):
        return "ja" if self.name in JAPANESE else "zh" if self.name in CHINESE else "en"

    def path(self, split):
        return FOLDER / self.name / f"{split}.jsonl.gz"

    def read(self, split):
        with gzip.open(self.path(split), "rt", encoding="utf-8") as lines:
            records = map(json.loads, islice(lines, self.most_rows))
            return Rows.of((row["text"], row.get("label", row.get("labels"))) for row in records)
