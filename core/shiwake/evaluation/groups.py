"""Groups of rows, which are held out together."""

from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.dataset import CHOSEN_BY, PICKERS, Dataset
from shiwake.data.fingerprints import canonical_text
from shiwake.data.inputs import is_missing


def group_numbers(values: list[Any]) -> Array:
    """The first row of each row's group. A row with no value is a group by itself."""
    firsts: dict[str, int] = {}
    names = (
        "" if is_missing(each) else canonical_text(str(each)).removesuffix(".0") for each in values
    )
    return np.array(
        [firsts.setdefault(name, row) if name else row for row, name in enumerate(names)]
    )


@dataclass
class ReaderGroups:
    """The groups that readers give their rows, such as the threads of mail.

    Attributes:
        values: By the position of each row that has one.
        picked: The positions of the rows that a model or a person chose for labelling.
    """

    columns: list[str] = field(default_factory=list)
    values: dict[int, Any] = field(default_factory=dict)
    picked: list[int] = field(default_factory=list)

    @classmethod
    def of(cls, texts: Any) -> Self:
        groups = cls()
        groups._add(texts, 0)
        return groups

    def watch(self, batches: Iterable[Any]) -> Iterator[Any]:
        """Pass on the batches, which are datasets or pairs of texts and labels."""
        start = 0
        for batch in batches:
            texts = batch[0] if isinstance(batch, tuple) and batch else batch
            self._add(texts, start)
            start += len(texts) if isinstance(texts, Sized) else 0
            yield batch

    def numbers(self, truth: Array) -> Array | None:
        """None if they join no rows, or if no label is in two, so that none could be held out."""
        if not self.values:
            return None
        groups = group_numbers([self.values.get(row) for row in range(len(truth))])
        rows, labels = np.nonzero(truth) if truth.ndim == 2 else (np.arange(len(truth)), truth)
        pairs = np.unique(np.column_stack([groups[rows], labels]), axis=0)
        joins_rows = len(np.unique(groups)) < len(groups)
        return groups if joins_rows and len(pairs) > len(np.unique(labels)) else None

    def _add(self, texts: Any, start: int) -> None:
        if isinstance(texts, Dataset) and texts.group_columns:
            self.columns = texts.group_columns
            self.values.update(enumerate(texts.groups, start))
        if isinstance(texts, Dataset) and CHOSEN_BY in texts.columns:
            choosers = enumerate((row.get(CHOSEN_BY) for row in texts.rows), start)
            self.picked += [row for row, chooser in choosers if chooser in PICKERS]
