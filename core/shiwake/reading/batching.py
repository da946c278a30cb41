"""Divides rows into batches that each take a bounded amount of memory."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from shiwake.errors import SettingsError

AnyRow = TypeVar("AnyRow", bound=tuple[int, Mapping[str, Any]])

BATCH_ROWS = 50_000
BATCH_CHARACTERS = 8_000_000
CELL_CHARACTERS = 80
"""What a cell counts for besides its own characters: about the bytes that Python adds."""


@dataclass(frozen=True)
class Bounds:
    """A batch ends with the row that reaches either of these. None is no bound."""

    rows: int | None = BATCH_ROWS
    characters: int | None = BATCH_CHARACTERS

    def __post_init__(self) -> None:
        for name, bound in vars(self).items():
            if bound is not None and not (isinstance(bound, int) and bound > 0):
                raise SettingsError(f"batch_{name} must be a whole number over 0, not {bound!r}.")

    def divide(self, rows: Iterable[AnyRow]) -> Iterator[tuple[list[AnyRow], int]]:
        """Each batch, with its size in characters if those are bounded."""
        most_rows, most_characters = self.rows or math.inf, self.characters or math.inf
        batch, size = [], 0
        for row in rows:
            batch.append(row)
            if self.characters:
                for value in row[1].values():
                    size += len(str(value)) + CELL_CHARACTERS
            if size >= most_characters or len(batch) >= most_rows:
                yield batch, size
                batch, size = [], 0
        if batch:
            yield batch, size
