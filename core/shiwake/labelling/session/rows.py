"""The different texts of the data, in a random order that sorting or adding rows leaves alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Self

from shiwake.answers.labels import Labels, key_of, labels_of
from shiwake.answers.table import AnsweredTable
from shiwake.errors import DataError

MOST_RESERVED, RESERVED_SHARE = 1_000, 0.2


@dataclass(frozen=True)
class DistinctRows:
    """A row here stands for all those of the data that have its text.

    Attributes:
        positions: The first of those in the data, or None for an answer whose text is gone.
        own_labels: The labels that the data gives, by row.
        reserved: So many of the first rows are only ever asked at random. If the model took the
            hard ones among them first, the rest would flatter it.
    """

    keys: list[str]
    texts: list[str]
    positions: list[int | None]
    own_labels: dict[int, Labels]
    reserved: int

    @classmethod
    def of(cls, table: AnsweredTable, seed: int | None) -> Self:
        data, answers = table.data, table.answers
        firsts, own = dict[str, int](), dict[str, Labels]()
        for position, (key, text) in enumerate(zip(table.keys, data.texts, strict=True)):
            if text.strip():
                firsts.setdefault(key, position)
                if (label := data.labels[position]) is not None and key not in own:
                    own[key] = labels_of(label)
        if not firsts:
            raise DataError("There is nothing to label: no row has any text.")
        salt, drawn = Random(seed).getrandbits(64), answers.drawn & firsts.keys()
        keys = sorted(firsts, key=lambda key: (key not in drawn, int(key, 16) ^ salt))
        keys += [key for key in answers.given if key not in firsts]
        return cls(
            keys,
            [data.texts[firsts[x]] if x in firsts else answers.given[x].text for x in keys],
            list(map(firsts.get, keys)),
            {row: own[key] for row, key in enumerate(keys) if key in own},
            max(len(drawn), min(MOST_RESERVED, int(RESERVED_SHARE * len(firsts)))),
        )

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def by_key(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.keys)}

    def of_texts(self, texts: Iterable[str]) -> list[int]:
        return [self.by_key[key] for key in map(key_of, texts) if key in self.by_key]
