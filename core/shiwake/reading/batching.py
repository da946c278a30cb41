"""Divides rows into batches that each take a bounded amount of memory."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from shiwake.errors import SettingsError

BATCH_ROWS = 50_000
BATCH_CHARACTERS = 8_000_000
CELL_CHARACTERS = 80
"""What a cell counts for besides its own characters: about the bytes that Python adds."""


@dataclass(frozen=True)
class BatchLimits:
    """A batch ends with the row that reaches either of these. None is no limit."""

    rows: int | None = BATCH_ROWS
    characters: int | None = BATCH_CHARACTERS

    def __post_init__(self) -> None:
        for name, limit in vars(self).items():
            if limit is not None and not (isinstance(limit, int) and limit > 0):
                raise SettingsError(f"batch_{name} must be a whole number over 0, not {limit!r}.")

    def split[T: tuple[int, Mapping[str, Any]]](
        self, rows: Iterable[T]
    ) -> Iterator[tuple[list[T], int]]:
        """Each batch, with its size in characters if those are limited."""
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
