"""What a vectorizer is given."""

from collections.abc import Iterator
from dataclasses import dataclass

from shiwake.arrays import Array
from shiwake.tokens import Tokens


@dataclass(slots=True)
class Batch:
    """Some analysed documents. It iterates as one list of tokens for each.

    Attributes:
        tokens: The tokens after the token normalizers, in columns.
        texts: The texts after the text normalizers.
        raw_texts: The texts as given. Whatever a normalizer redacts is still in these.
    """

    tokens: Tokens
    texts: list[str]
    raw_texts: list[str]

    def __len__(self) -> int:
        return len(self.texts)

    def __iter__(self) -> Iterator[list[str]]:
        return iter(self.tokens)

    def take(self, rows: Array) -> "Batch":
        positions = rows.tolist()
        return Batch(
            self.tokens.take(rows),
            [self.texts[row] for row in positions],
            [self.raw_texts[row] for row in positions],
        )
