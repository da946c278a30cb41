"""Labels as users give them, and as the pipeline works with them."""

import json
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, Literal

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.wording import listed
from shiwake.data.frames import collected
from shiwake.data.inputs import as_list, is_missing
from shiwake.data.label_tables import (
    are_indicators,
    as_labels,
    column_names,
    holds_names,
    indicators_of,
    is_table,
)
from shiwake.data.levels import LabelPath, as_path, has_levels, path_index
from shiwake.errors import DataError, SettingsError

Label = str | int | float | bool
Form = Literal["single", "lists", "indicator"]
ClassWeight = Literal["balanced"] | Mapping[Any, float] | None

CLASS_LIMIT = 50_000
ANSWER_LIMIT = 4_000_000_000
"""The most rows times labels."""
MOST_FRACTIONS, MOST_LONG_FRACTIONS = 10, 2
"""Ratings in half stars are labels. More fractions, or more with three decimals, are measures."""


@dataclass(frozen=True)
class Targets:
    """The labels of some rows.

    Attributes:
        classes: The distinct labels: sorted, or in the order of a table's columns.
        truth: Each row's index in `classes` or, for multi-label data, a row of booleans.
        form: How the labels were given, and so how predictions are given back.
        named: Whether the labels are the names of a table's columns, and not their positions.
    """

    classes: Array
    truth: Array
    form: Form
    named: bool = False

    @classmethod
    def of(cls, labels: Any, rows: int) -> Targets:
        if isinstance(labels := collected(labels), cls):
            targets: Targets = labels
        elif is_table(labels) and not holds_names(labels):
            targets = cls._of_indicator(labels)
        else:
            targets = cls._of_list(as_labels(labels))
        if len(targets.truth) != rows:
            raise DataError(f"There are {rows:,} texts but {len(targets.truth):,} labels.")
        if not rows:
            raise DataError("There are no rows.")
        return targets

    @classmethod
    def _of_indicator(cls, labels: Any) -> Targets:
        truth = indicators_of(labels)
        if (names := column_names(labels)) is None:
            return cls(np.arange(truth.shape[1]), truth, "indicator")
        return cls(classes_in_order(names), truth, "indicator", named=True)

    @classmethod
    def _of_list(cls, labels: list[Any]) -> Targets:
        several = {
            issubclass(kind, list | tuple | set | frozenset | np.ndarray)
            for kind in set(map(type, labels))
        }
        if len(several) > 1:
            raise DataError("Some rows have a list of labels and some have not. Give each a list.")
        multilabel = several == {True}
        if multilabel and are_indicators(labels):
            return cls._of_indicator(labels)
        flat = list(chain.from_iterable(labels)) if multilabel else labels
        classes = sorted_classes(flat)
        _refuse_continuous(classes)
        if len(labels) * len(classes) > ANSWER_LIMIT:
            raise DataError(
                f"{len(labels):,} rows times {len(classes):,} labels is past the limit of "
                f"{ANSWER_LIMIT:,}. Use fewer rows, or merge the rarest labels."
            )
        indices = {label: index for index, label in enumerate(classes.tolist())}
        codes = np.fromiter(map(indices.__getitem__, flat), np.int64)
        if not multilabel:
            return cls(classes, codes, "single")
        truth = np.zeros((len(labels), len(classes)), bool)
        truth[np.repeat(np.arange(len(labels)), list(map(len, labels))), codes] = True
        return cls(_without_levels(classes), truth, "lists")

    @property
    def multilabel(self) -> bool:
        return self.form != "single"

    @property
    def labels(self) -> Array:
        """What components learn from: the labels themselves, or the rows of booleans."""
        return self.truth if self.multilabel else _without_levels(self.classes)[self.truth]

    def counts(self) -> Array:
        """The number of rows in each class."""
        if self.multilabel:
            return np.asarray(self.truth.sum(axis=0))
        return np.bincount(self.truth, minlength=len(self.classes))

    def indicator(self) -> Array:
        """A row of booleans for each row, with a column for each class."""
        if self.multilabel:
            return self.truth
        flags: Array = self.truth[:, None] == np.arange(len(self.classes))
        return flags

    def pairs(self) -> tuple[Array, ...]:
        """The row and the class's index of every label that a row has."""
        return self.truth.nonzero() if self.multilabel else (np.arange(len(self.truth)), self.truth)

    def has(self, columns: Array) -> Array:
        """Whether each row has the label in its item of `columns`."""
        truth = self.truth
        return np.asarray(
            truth[np.arange(len(truth)), columns] if self.multilabel else truth == columns
        )

    def take(self, rows: Array) -> Targets:
        return replace(self, truth=self.truth[rows])

    def commonest(self, count: int) -> Targets:
        """Multi-label targets with only so many of their labels."""
        columns = np.sort(np.argsort(-self.counts(), kind="stable")[:count])
        return replace(self, classes=self.classes[columns], truth=self.truth[:, columns])

    def present(self) -> tuple[Targets, Array]:
        """The targets without any class that no row has, and the indices of those that are left."""
        if self.multilabel:  # There, such a class is a column that is always false.
            return self, np.arange(len(self.classes))
        columns, truth = np.unique(self.truth, return_inverse=True)
        return Targets(self.classes[columns], truth, self.form), columns

    def aligned(self, classes: Array, form: Form) -> tuple[list[Any], Array]:
        """A model's classes followed by any new labels, and the truth in terms of that list."""
        index = LabelIndex(classes.tolist())
        if self.multilabel and form == "single":
            if not (self.named and (self.truth.sum(axis=1) == 1).all()):
                raise DataError(
                    "These rows have lists of labels, but the model gives one label a row."
                )
            single, _ = Targets(self.classes, self.truth.argmax(axis=1), "single").present()
            return single.aligned(classes, form)
        if self.form == "indicator" and not self._matches_by_name(index):
            if len(self.classes) != len(classes):
                raise DataError(
                    f"The table of labels needs a column for each of {len(classes)} labels."
                )
            return index.labels, self.truth
        same_form = self if form == "single" else Targets(self.classes, self.indicator(), "lists")
        return index.labels, index.encode(same_form)

    def _matches_by_name(self, index: LabelIndex) -> bool:
        """A model that learned from a table with no names knows its columns only by position."""
        numbered = index.labels == list(range(len(index.labels)))
        known = (index.find(name) is not None for name in self.classes.tolist())
        return self.named and (not numbered or any(known))

    def sample_weights(self, class_weight: ClassWeight, weights: Array | None) -> Array | None:
        """Multiply each row's weight by its class's, or by the mean of its classes'."""
        if class_weight is None:
            return weights
        by_class = self._class_weights(class_weight)
        if self.multilabel:
            labelled = self.truth.sum(axis=1)
            by_row = np.where(labelled, self.truth @ by_class / np.maximum(labelled, 1), 1.0)
        else:
            by_row = by_class[self.truth]
        return by_row if weights is None else by_row * weights

    def _class_weights(self, class_weight: ClassWeight) -> Array:
        if isinstance(class_weight, str) and class_weight == "balanced":
            counts = self.counts()
            balanced: Array = counts.mean() / np.maximum(counts, 1)
            return balanced
        if not isinstance(class_weight, Mapping) or not all(
            isinstance(weight, int | float | np.number) and 0 < weight < np.inf
            for weight in class_weight.values()
        ):
            raise SettingsError('class_weight must be "balanced", or map labels to weights over 0.')
        index, weights = LabelIndex(self.classes.tolist()), np.ones(len(self.classes))
        for label, weight in class_weight.items():
            if (column := index.find(label)) is None:
                raise SettingsError(f"class_weight names {str(label)!r}, which is not a label.")
            weights[column] = weight
        return weights


class LabelIndex:
    """Matches labels to a model's classes, though a file may give "1" for 1, or 1 for "1"."""

    def __init__(self, classes: Iterable[Any] = ()) -> None:
        self.labels = list(classes)
        self._indices = {label: index for index, label in enumerate(self.labels)}

    def find(self, label: Any) -> int | None:
        forms = [label, *_other_types(label)] if isinstance(label, Hashable) else []
        return next((self._indices[form] for form in forms if form in self._indices), None)

    def add(self, label: Any) -> int:
        """Its index. A new label goes at the end."""
        if (index := self.find(label)) is None:
            index = self._indices[label] = len(self.labels)
            self.labels.append(as_path(label, self._paths) if has_levels(self.labels) else label)
        return index

    @cached_property
    def _paths(self) -> dict[str, LabelPath]:
        return path_index(self.labels)

    def encode(self, targets: Targets) -> Array:
        """The `truth` of some targets in terms of these labels, to which any new ones are added."""
        columns = np.array([self.add(label) for label in targets.classes.tolist()], np.int64)
        if not targets.multilabel:
            return columns.take(targets.truth)
        truth = np.zeros((len(targets.truth), len(self.labels)), bool)
        truth[:, columns] = targets.truth
        return truth

    def convert(self, label: Any) -> Any:
        """The label that it matches, or else a new one of the same type as those."""
        if (index := self.find(label)) is not None:
            return self.labels[index]
        if has_levels(self.labels):
            return as_path(label, self._paths)
        if isinstance(label, str) == isinstance(self.labels[0], str):
            return label
        if not (others := _other_types(label)):
            raise DataError(
                f"The label {label!r} is text, but the model's are such as {self.labels[0]!r}."
            )
        return others[-1]


def _other_types(label: Any) -> list[Any]:
    if not isinstance(label, str):
        return [str(label), str(label).upper(), str(label).lower()]
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(label.lower()), int | float):
            return [value]
    return []


def check_enough(classes: Array, *, multilabel: bool = False) -> None:
    if len(classes) < (1 if multilabel else 2):
        found = f"the label {classes.tolist()[0]!r}" if classes.size else "none"
        raise DataError(f"Learning needs at least two labels, but every row has {found}.")


def check_declared(targets: Targets, classes: Any) -> None:
    index = LabelIndex(as_list(classes, "classes"))
    if others := [label for label in targets.classes.tolist() if index.find(label) is None]:
        raise DataError(f"The rows have labels that are not in classes: {listed(others, 5)}.")


def _refuse_continuous(classes: Array) -> None:
    fractions = [x for x in classes.tolist() if isinstance(x, float) and not x.is_integer()]
    long = sum(abs(round(x, 2) - x) > 1e-6 for x in fractions)
    if len(fractions) > MOST_FRACTIONS or long > MOST_LONG_FRACTIONS:
        raise DataError(
            f"The labels are continuous numbers, such as {fractions[0]:g} and {fractions[-1]:g}, "
            "and not categories. Sort them into ranges first, as pandas.cut does; or, if each "
            "number does name a category, give them as strings."
        )


def _without_levels(classes: Array) -> Array:
    return np.array(list(map(str, classes)), object) if has_levels(classes) else classes


def classes_in_order(labels: Sequence[Any]) -> Array:
    """The labels of a table's columns, which keep their order."""
    classes = _without_levels(sorted_classes(labels))
    if len(classes) < len(labels):
        raise DataError("Two columns of the table of labels have the same name. Rename one.")
    positions = {label: position for position, label in enumerate(classes.tolist())}
    return classes[[positions[label] for label in labels]]


def sorted_classes(labels: Sequence[Any]) -> Array:
    """The distinct labels in order, in an array that gives each back with its own type."""
    kinds = set(map(type, labels))
    usable = all(issubclass(kind, Label | np.integer | np.floating | np.bool_) for kind in kinds)
    if not usable or any(map(is_missing, set(labels))):
        for position, label in enumerate(labels):
            if is_missing(label):
                raise DataError(f"The label at position {position} is missing ({label}).")
        names = " and ".join(sorted(kind.__name__ for kind in kinds))
        raise DataError(f"Labels must be strings, numbers or booleans, but these are {names}.")
    strings = {issubclass(kind, str) for kind in kinds}
    if len(strings) > 1:
        raise DataError("Some labels are strings and some are numbers. Give them all as one kind.")
    distinct = sorted(x.item() if isinstance(x, np.generic) else x for x in set(labels))
    if len(distinct) > CLASS_LIMIT:
        raise DataError(f"There are {len(distinct):,} labels; the limit is {CLASS_LIMIT:,}.")
    if LabelPath in kinds:
        paths = path_index(labels)
        distinct = [as_path(label, paths) for label in distinct]
    # NumPy would pad strings, and turn mixed kinds and the greatest integers into floats.
    exact = len(set(map(type, distinct))) < 2 and all(
        not isinstance(label, str) and abs(label) < 2**63 for label in distinct
    )
    return np.array(distinct, None if exact else object)


def in_form(chosen: Array, classes: Array, form: Form) -> Any:
    """Predictions, held as `Targets.truth` is, in the form that the labels came in."""
    if form == "single":
        return classes[chosen]
    if form == "indicator":
        return chosen.astype(np.int64)
    return [classes[row].tolist() for row in chosen]
