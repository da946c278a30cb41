"""The `fields` vectorizer."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from shiwake import Batch, Block, Registry
from shiwake.plugin import (
    Array,
    FieldDescription,
    Masker,
    checked_array,
    counted,
    listed,
    offsets_of,
)
from shiwake_plugins.fields.encoders import (
    CategoricalEncoder,
    ColumnDescription,
    CooEntries,
    NumericEncoder,
)
from shiwake_plugins.fields.field import AUTO_KIND, KINDS, Field
from shiwake_plugins.fields.kinds import infer_kind

NAMES_IN_A_NOTE = 8


class FieldVectorizer:
    """Features from a row's numbers, categories, tags and vectors. None is negative.

    Args:
        columns: A list of names, or a kind for each name: number, category, tags, vector or auto.
            A kind may come with options, as a `(kind, options)` pair or a table with a "kind":
            `separator` divides tags in text, and `decimal` is the decimal mark of numbers.
            With `cased`, categories or tags that differ only in case are not the same.
        weight: Multiplies every feature, to make the fields count for more or less than the text.
    """

    uses_labels = False
    serves_fields = True

    def __init__(
        self,
        columns: Sequence[str] | Mapping[str, Any],
        weight: float = 1.0,
        registry: Registry | None = None,
    ) -> None:
        if not (isinstance(columns, list | tuple | Mapping) and columns):
            raise ValueError(f"columns must name at least one field in a list, not {columns!r}.")
        if not (isinstance(weight, int | float) and 1e-6 <= weight <= 1e6):
            raise ValueError(f"weight must be a number from 1e-6 to 1e6, not {weight!r}.")
        self.columns, self.weight, self.registry = columns, weight, registry
        if isinstance(columns, Mapping):
            self._requested = [Field.of(name, spec) for name, spec in columns.items()]
        else:
            self._requested = [Field(name) for name in dict.fromkeys(map(str, columns))]
        self.field_names = tuple(field.name for field in self._requested)

    def fit(self, batch: Batch, labels: object = None) -> Self:
        table, rows = batch.fields, len(batch)
        numeric_fields, categorical_fields = self._set_kinds(
            [
                infer_kind(table[each.name]) if each.kind == AUTO_KIND else each.kind
                for each in self._requested
            ]
        )
        self._numeric, numeric = NumericEncoder.fit_transform(numeric_fields, table, rows)
        self._categorical, categorical = CategoricalEncoder.fit_transform(
            categorical_fields, table, rows, Masker(self.registry)
        )
        entries = self._hstack(numeric, categorical)
        field_indices = np.append(
            self._numeric.field_indices, len(numeric_fields) + self._categorical.field_indices
        )
        self._scales = _variance_scales(entries, field_indices, rows)
        self._mean_known = float(entries.known.mean()) or 1.0
        return self

    def transform(self, batch: Batch) -> Block:
        table, rows, width = batch.fields, len(batch), len(self._scales)
        entries = self._hstack(
            self._numeric.transform(table, rows), self._categorical.transform(table, rows)
        )
        order = np.argsort(entries.rows, kind="stable")
        values = entries.values * (self.weight * self._scales)[entries.columns]
        return Block(
            values.astype(np.float32)[order],
            entries.columns.astype(np.int32)[order],
            offsets_of(np.bincount(entries.rows, minlength=rows)),
            width,
            np.minimum(entries.known / self._mean_known, 1),
            dense=2 * len(self._numeric.field_indices) >= width,
        )

    def _set_kinds(self, kinds: list[str]) -> tuple[list[Field], list[Field]]:
        """Set the fields' kinds, and return the numeric fields and the categorical ones."""
        vars(self).pop("_descriptions", None)
        self.kinds = dict(zip(self.field_names, kinds, strict=True))
        fields = [
            field if field.kind == kind else replace(field, kind=kind)
            for field, kind in zip(self._requested, kinds, strict=True)
        ]
        numeric_fields = [field for field in fields if field.kind in ("number", "vector")]
        return numeric_fields, [field for field in fields if field.kind in ("category", "tags")]

    def _hstack(self, numeric: CooEntries, categorical: CooEntries) -> CooEntries:
        return CooEntries(
            np.append(numeric.rows, categorical.rows),
            np.append(numeric.columns, categorical.columns + len(self._numeric.field_indices)),
            np.append(numeric.values, categorical.values),
            numeric.known + categorical.known,
        )

    @cached_property
    def _descriptions(self) -> list[ColumnDescription]:
        return [*self._numeric.descriptions(), *self._categorical.descriptions()]

    def feature_name(self, column: int) -> str:
        return self._descriptions[column][1]

    def describe_threshold(self, column: int, value: float) -> tuple[str, str]:
        """Describe `feature <= value` and `feature > value` in words."""
        low, high = self._descriptions[column]
        unscaled = value / (self.weight * self._scales[column])
        return self._numeric.describe_threshold(column, unscaled) or (low, high)

    def describe_fields(self) -> dict[str, FieldDescription]:
        described = {
            field.name: FieldDescription(
                kind=self.kinds[field.name], values=[], complete=False, separator=field.separator
            )
            for field in self._requested
        }
        for name, values, complete in self._categorical.values_to_show(Masker(self.registry)):
            described[name].update({"values": values, "complete": complete})
        return described

    def strongest(self, weights: Array, count: int) -> list[tuple[str, float]]:
        slopes = weights * self._scales * self.weight
        numbers, n_complements = self._numeric.n_numbers, self._numeric.n_complements
        slopes[:n_complements] -= slopes[numbers : numbers + n_complements]
        slopes[numbers : numbers + n_complements] = 0
        strengths = np.append(np.abs(slopes[:numbers]), slopes[numbers:])
        best = np.argsort(-strengths, kind="stable")[:count]
        return [
            (
                getattr(self._descriptions[c], "high" if slopes[c] > 0 else "low"),
                float(strengths[c]),
            )
            for c in best[strengths[best] > 0].tolist()
        ]

    @property
    def notes(self) -> list[str]:
        by_kind = {kind: [n for n, each in self.kinds.items() if each == kind] for kind in KINDS}
        notes = [
            f"{counted(len(names), 'field')} of kind {kind}: {listed(names, NAMES_IN_A_NOTE)}."
            for kind, names in by_kind.items()
            if names
        ]
        categorical = zip(self._categorical.fields, self._categorical.names, strict=True)
        if empty := [field.name for field, names in categorical if not any(names)]:
            notes.append(f"No training row had a value for {listed(empty, NAMES_IN_A_NOTE)}.")
        return notes

    def get_state(self) -> dict[str, Any]:
        return {
            "kinds": list(self.kinds.values()),
            "measures": self._numeric.to_state(),
            **self._categorical.to_state(),
            "scales": self._scales,
            "usually_known": self._mean_known,
        }

    def set_state(self, state: dict[str, Any]) -> None:
        for field, kind in zip(self._requested, state["kinds"], strict=True):
            if kind not in KINDS or field.kind not in (AUTO_KIND, kind):
                raise ValueError(f"the field {field.name!r} cannot be of kind {kind!r}")
        numeric_fields, categorical_fields = self._set_kinds(state["kinds"])
        self._numeric = NumericEncoder.from_state(numeric_fields, state["measures"])
        self._categorical = CategoricalEncoder.from_state(categorical_fields, state)
        width = len(self._numeric.field_indices) + len(self._categorical.field_indices)
        self._scales = checked_array(state["scales"], np.float64, (width,))
        self._mean_known = float(state["usually_known"])
        if not (0 < self._mean_known < math.inf and (self._scales > 0).all()):
            raise ValueError("a scale of the fields is not positive")


def _variance_scales(entries: CooEntries, field_indices: Array, rows: int) -> Array:
    """Column scales that limit the total variance of each field, and then of the block, to 1.

    That is the most that a block of unit-length text features can have.
    """
    means = np.bincount(entries.columns, entries.values, len(field_indices)) / rows
    variances = (
        np.bincount(entries.columns, entries.values**2, len(field_indices)) / rows - means**2
    )
    by_field = np.bincount(field_indices, variances)
    whole = max(np.minimum(by_field, 1).sum(), 1)
    scales: Array = (np.maximum(by_field, 1)[field_indices] * whole) ** -0.5
    return scales
