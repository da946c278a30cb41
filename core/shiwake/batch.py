"""What a vectorizer is given."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from shiwake.arrays import Array
from shiwake.rows import Fields, take_fields
from shiwake.tokens import Tokens


@dataclass(slots=True)
class Batch:
    """Some analysed documents. It iterates as one list of tokens for each.

    Attributes:
        tokens: The tokens after the token normalizers, in columns.
        texts: The texts after the text normalizers.
        raw_texts: The texts as given. Whatever a normalizer redacts is still in these.
        fields: For each field that a component names, its value in every row; None if missing.
    """

    tokens: Tokens
    texts: list[str]
    raw_texts: list[str]
    fields: Fields = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.texts)

    def __iter__(self) -> Iterator[list[str]]:
        return iter(self.tokens)

    def __getitem__(self, row: int) -> list[str]:
        [tokens] = self.tokens.take(np.array([range(len(self))[row]]))
        return tokens

    def identities(self) -> Sequence[Hashable]:
        """Equal for the rows that a model cannot tell apart."""
        if not self.fields:
            return self.texts
        columns = (map(repr, values) for values in self.fields.values())
        return list(zip(self.texts, *columns, strict=True))

    def take(self, rows: Array) -> "Batch":
        positions = rows.tolist()
        return Batch(
            self.tokens.take(rows),
            [self.texts[row] for row in positions],
            [self.raw_texts[row] for row in positions],
            take_fields(self.fields, positions),
        )
