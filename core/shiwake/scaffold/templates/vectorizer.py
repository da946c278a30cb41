"""A vectorizer for shiwake. Every run imports this module, so import slow libraries on use."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import shiwake


class PrefixVectorizer:
    """Which beginnings of words a text has, so that delivery and delivered are one feature.

    Args:
        length: How many characters of each token count.
    """

    uses_labels = False  # So validation folds may share one fit.

    def __init__(self, length: int = 5) -> None:
        if length < 1:
            raise ValueError(f"length must be at least 1, not {length}.")
        self.length = length
        self.columns: dict[str, int] = {}

    def fit(self, batch: shiwake.Batch, labels: shiwake.Array) -> Self:
        # A batch iterates as lists of tokens. Sorting gives the same columns in every run.
        prefixes = sorted({token[: self.length] for tokens in batch for token in tokens})
        self.columns = {prefix: column for column, prefix in enumerate(prefixes)}
        return self

    def transform(self, batch: shiwake.Batch) -> shiwake.Block:
        """Give a row for each text. A SciPy sparse matrix or a 2-D array would do as well."""
        rows = [self._columns_of(tokens) for tokens in batch]
        return shiwake.Block(
            values=np.array([len(row) ** -0.5 for row in rows for _ in row], np.float32),
            columns=np.array([column for row in rows for column in row], np.int32),
            offsets=shiwake.offsets_of([len(row) for row in rows]),
            width=len(self.columns),
            familiarity=np.array([bool(row) for row in rows], np.float64),
        )

    def _columns_of(self, tokens: list[str]) -> list[int]:
        prefixes = {token[: self.length] for token in tokens}
        return sorted(self.columns[prefix] for prefix in prefixes if prefix in self.columns)

    def get_state(self) -> dict[str, Any]:
        """What a model file keeps, beside the options. It must be plain data."""
        return {"prefixes": list(self.columns)}

    def set_state(self, state: dict[str, Any]) -> None:
        prefixes = dict.fromkeys(state["prefixes"])
        self.columns = {prefix: column for column, prefix in enumerate(prefixes)}


@shiwake.hookimpl
def shiwake_vectorizers() -> dict[str, Callable[..., shiwake.Vectorizer]]:
    return {"$name": PrefixVectorizer}
