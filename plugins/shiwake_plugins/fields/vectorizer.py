"""The vectorizer `fields`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from shiwake import Batch, Block
from shiwake.plugin import Array, checked_array, counted, listed, offsets_of
from shiwake_plugins.fields.field import AUTO, KINDS, Field
from shiwake_plugins.fields.kinds import kind_of
from shiwake_plugins.fields.parts import Cells, Marks, Measures, Wording

NAMES_IN_A_NOTE = 8


class Fields:
    """Features from a row's numbers, categories, tags and vectors. None is negative.

    Args:
        columns: A list of names, or a kind for each name: number, category, tags, vector or auto.
            A kind may come with options, as a `(kind, options)` pair or a table with a "kind":
            `separator` divides tags in text, and `decimal` is the decimal mark of numbers.
        weight: Multiplies every feature, to make the fields count for more or less than the text.
    """

    uses_labels = False
    serves_fields = True

    def __init__(self, columns: Sequence[str] | Mapping[str, Any], weight: float = 1.0) -> None:
        if not (isinstance(columns, list | tuple | Mapping) and columns):
            raise ValueError(f"columns must name at least one field in a list, not {columns!r}.")
        if not (isinstance(weight, int | float) and 1e-6 <= weight <= 1e6):
            raise ValueError(f"weight must be a number from 1e-6 to 1e6, not {weight!r}.")
        self.columns, self.weight = columns, weight
        if isinstance(columns, Mapping):
            self._asked = [Field.of(name, spec) for name, spec in columns.items()]
        else:
            self._asked = [Field(name) for name in dict.fromkeys(map(str, columns))]
        self.field_names = tuple(field.name for field in self._asked)

    def fit(self, batch: Batch, labels: object = None) -> Self:
        table, rows = batch.fields, len(batch)
        measured, marked = self._settle(
            [kind_of(table[each.name]) if each.kind == AUTO else each.kind for each in self._asked]
        )
        self._measures, measures = Measures.learn(measured, table, rows)
        self._marks, marks = Marks.learn(marked, table, rows)
        cells = self._joined(measures, marks)
        owners = np.append(self._measures.owners, len(measured) + self._marks.owners)
        self._scales = _scales(cells, owners, rows)
        self._usually_known = float(cells.known.mean()) or 1.0
        return self

    def transform(self, batch: Batch) -> Block:
        table, rows, width = batch.fields, len(batch), len(self._scales)
        cells = self._joined(self._measures.cells(table, rows), self._marks.cells(table, rows))
        order = np.argsort(cells.rows, kind="stable")
        values = cells.values * (self.weight * self._scales)[cells.columns]
        return Block(
            values.astype(np.float32)[order],
            cells.columns.astype(np.int32)[order],
            offsets_of(np.bincount(cells.rows, minlength=rows)),
            width,
            np.minimum(cells.known / self._usually_known, 1),
            dense=2 * len(self._measures.owners) >= width,
        )

    def _settle(self, kinds: list[str]) -> tuple[list[Field], list[Field]]:
        """Take these as the kinds. Gives the fields that measure, and the others."""
        vars(self).pop("_wordings", None)
        self.kinds = dict(zip(self.field_names, kinds, strict=True))
        fields = [
            field if field.kind == kind else replace(field, kind=kind)
            for field, kind in zip(self._asked, kinds, strict=True)
        ]
        measured = [field for field in fields if field.kind in ("number", "vector")]
        return measured, [field for field in fields if field.kind in ("category", "tags")]

    def _joined(self, measures: Cells, marks: Cells) -> Cells:
        return Cells(
            np.append(measures.rows, marks.rows),
            np.append(measures.columns, marks.columns + len(self._measures.owners)),
            np.append(measures.values, marks.values),
            measures.known + marks.known,
        )

    @cached_property
    def _wordings(self) -> list[Wording]:
        return [*self._measures.wordings(), *self._marks.wordings()]

    def feature_names(self) -> list[str]:
        return [wording.name for wording in self._wordings]

    def describe_threshold(self, column: int, value: float) -> tuple[str, str]:
        """What it means that a feature is at most `value`, and that it is above."""
        _, low, high = self._wordings[column]
        unscaled = value / (self.weight * self._scales[column])
        return self._measures.comparisons(column, unscaled) or (low, high)

    def strongest(self, weights: Array, count: int) -> list[tuple[str, float]]:
        rises = weights * self._scales * self.weight
        numbers, mirrors = self._measures.count, self._measures.mirrors
        rises[:mirrors] -= rises[numbers : numbers + mirrors]
        rises[numbers : numbers + mirrors] = 0
        strengths = np.append(np.abs(rises[:numbers]), rises[numbers:])
        best = np.argsort(-strengths, kind="stable")[:count]
        return [
            (getattr(self._wordings[c], "high" if rises[c] > 0 else "low"), float(strengths[c]))
            for c in best[strengths[best] > 0].tolist()
        ]

    @property
    def notes(self) -> list[str]:
        by_kind = {kind: [n for n, its in self.kinds.items() if its == kind] for kind in KINDS}
        notes = [
            f"{counted(len(names), 'field')} of kind {kind}: {listed(names, NAMES_IN_A_NOTE)}."
            for kind, names in by_kind.items()
            if names
        ]
        marks = zip(self._marks.fields, self._marks.names, strict=True)
        if empty := [field.name for field, names in marks if not any(names)]:
            notes.append(f"No training row had a value for {listed(empty, NAMES_IN_A_NOTE)}.")
        return notes

    def get_state(self) -> dict[str, Any]:
        return {
            "kinds": list(self.kinds.values()),
            "measures": self._measures.state(),
            "marks": self._marks.names,
            "scales": self._scales,
            "usually_known": self._usually_known,
        }

    def set_state(self, state: dict[str, Any]) -> None:
        for field, kind in zip(self._asked, state["kinds"], strict=True):
            if kind not in KINDS or field.kind not in (AUTO, kind):
                raise ValueError(f"the field {field.name!r} cannot be of kind {kind!r}")
        measured, marked = self._settle(state["kinds"])
        self._measures = Measures.restore(measured, state["measures"])
        self._marks = Marks.restore(marked, state["marks"])
        width = len(self._measures.owners) + len(self._marks.owners)
        self._scales = checked_array(state["scales"], np.float64, (width,))
        self._usually_known = float(state["usually_known"])
        if not (0 < self._usually_known < math.inf and (self._scales > 0).all()):
            raise ValueError("a scale of the fields is not positive")


def _scales(cells: Cells, owners: Array, rows: int) -> Array:
    """Shrink each field, then the whole, to vary no more than a block of unit-length rows."""
    means = np.bincount(cells.columns, cells.values, len(owners)) / rows
    variances = np.bincount(cells.columns, cells.values**2, len(owners)) / rows - means**2
    by_field = np.bincount(owners, variances)
    whole = max(np.minimum(by_field, 1).sum(), 1)
    scales: Array = (np.maximum(by_field, 1)[owners] * whole) ** -0.5
    return scales
