"""The rows that a model learns from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.dataset import Dataset
from shiwake.data.inputs import check_weights
from shiwake.data.label_tables import as_labels
from shiwake.data.labels import LabelIndex, Targets
from shiwake.data.rows import Rows
from shiwake.data.schema import InputSchema
from shiwake.errors import DataError

Batches = Iterable[Dataset | tuple[Any, Any]]
"""Each is what `read_batches` gives, or `(texts, labels)`."""
LabelledRows = tuple[Rows, list[Any]]


@dataclass(frozen=True)
class TrainingSet:
    """Rows as a schema read them, their labels, and perhaps a weight for each.

    Attributes:
        n_names: How many of the last rows are only the categories' names and descriptions.
    """

    rows: Rows
    targets: Targets
    weights: Array | None = None
    n_names: int = 0

    @classmethod
    def of(cls, schema: InputSchema, texts: Any, labels: Any, sample_weight: Any = None) -> Self:
        """From any of the forms that `fit` takes."""
        rows = schema.rows(texts)
        schema.refuse_label(getattr(labels, "name", None))
        return cls(rows, Targets.of(labels, len(rows)), check_weights(sample_weight, len(rows)))

    @classmethod
    def concatenate(cls, parts: Iterable[LabelledRows]) -> Self:
        rows, labels = zip(*parts, strict=True)
        whole = Rows.concatenate(rows)
        return cls(whole, Targets.of(list(chain(*labels)), len(whole)))

    @property
    def n_labelled(self) -> int:
        """How many of the rows are not names."""
        return len(self.rows) - self.n_names

    @property
    def has_only_names(self) -> bool:
        return not self.n_labelled

    def labelled_counts(self) -> Array:
        """How many rows each class has, without the names."""
        return self.targets.take(np.arange(self.n_labelled)).counts()

    @property
    def n_classes(self) -> int:
        return len(self.targets.classes)


def read_labelled(
    batches: Batches, schema: InputSchema, known: Sequence[Any] = ()
) -> Iterator[LabelledRows]:
    """Each batch that has rows, checked. Its labels take the type of those that are `known`."""
    forms = set[str]()
    for batch in batches:
        if not isinstance(batch, Dataset | tuple):
            raise DataError("Each batch must be a Dataset, or a pair: (texts, labels).")
        texts, labels = (batch, batch.labels) if isinstance(batch, Dataset) else batch
        rows, labels = schema.rows(texts), as_labels(labels)
        if rows.text_choices and not isinstance(texts, Dataset):
            schema = schema.with_columns_of(rows)  # Or each table might be read another way.
        if rows or labels:
            targets = Targets.of(labels, len(rows))
            if known and not targets.multilabel:
                converted = list(map(LabelIndex(known).convert, targets.classes.tolist()))
                labels = [converted[index] for index in targets.truth.tolist()]
            if len(forms := forms | {targets.form}) > 1:
                raise DataError("Some rows have a list of labels and some have not.")
            yield rows, labels
    if not forms:
        raise DataError("There are no rows.")
