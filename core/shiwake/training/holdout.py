"""The one mechanism that chooses which rows are held out."""

from dataclasses import dataclass
from typing import Any, Self

from shiwake.data.schema import InputSchema


@dataclass(frozen=True)
class Holdout:
    groups: Any = None
    times: Any = None
    validation: Any = None

    @classmethod
    def of(cls, schema: InputSchema, n_rows: int, groups: Any, times: Any, validation: Any) -> Self:
        return cls(groups, times, validation)
