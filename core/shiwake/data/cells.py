"""Turns the values that readers give into texts and labels."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from shiwake._util.wording import listed

CellLabel = str | int
COLLECTIONS = (list, tuple, dict, bytes)
MOST_DISTINCT_LABELS = 200_000
"""Far more labels than a model takes. Past this, a column of ids would only fill the memory."""


class UnusableValueError(Exception):
    """A value is of a kind that cannot be a text or a label."""


def text_of(value: object) -> str:
    """A value as a spreadsheet would show it."""
    if isinstance(value, str):
        return value
    if isinstance(value, COLLECTIONS):
        raise UnusableValueError(f"holds {type(value).__name__} data where one value is needed")
    if value is None or value != value:  # NaN is how pandas marks a missing value.
        return ""
    return str(value).upper() if isinstance(value, bool) else str(value)


def join_texts(parts: Iterable[str]) -> str:
    """One row's text from its text columns: those that are not empty, a line each."""
    return "\n".join(filter(None, parts))


def label_of(
    value: object, separator: str | None, as_text: bool
) -> CellLabel | list[CellLabel] | None:
    """One label, a list of several, or None if there is none."""
    if isinstance(value, str):
        if not separator:
            return _clean_label(value)
        value = value.split(separator)
    if isinstance(value, list | tuple):
        labels = (_one_label(item, as_text) for item in value)
        return [label for label in dict.fromkeys(labels) if label is not None] or None
    label = _one_label(value, as_text)
    return [label] if separator and label is not None else label


def _one_label(value: object, as_text: bool) -> CellLabel | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # One missing value makes pandas store integers as floats.
    return value if isinstance(value, int) and not as_text else _clean_label(text_of(value))


def _clean_label(label: str) -> str | None:
    """Trim a label, and join the accents and voicing marks that macOS stores apart."""
    label = label.strip()
    composed = unicodedata.normalize("NFC", label)
    # At the same length NFC has only swapped a kanji's variant, which a name must keep.
    return (composed if len(composed) < len(label) else label) or None


@dataclass
class LabelSummary:
    """The types and values of all the rows' labels, which decide the form that each gets."""

    multilabel: bool = False
    types: set[type] = field(default_factory=set)
    distinct: dict[CellLabel, None] = field(default_factory=dict)

    def merge(self, other: "LabelSummary") -> None:
        self.multilabel |= other.multilabel
        self.types |= other.types
        self.distinct |= other.distinct

    def add(self, labels: list[Any]) -> None:
        present = [label for label in labels if label is not None]
        if list in set(map(type, present)):
            self.multilabel, present = True, list(chain.from_iterable(map(_label_list, present)))
        self.types.update(map(type, present))
        if len(self.distinct) < MOST_DISTINCT_LABELS:
            self.distinct |= dict.fromkeys(present)

    def harmonize(self, labels: list[Any]) -> list[Any]:
        """Make each label a list if any row has several, and a string if the types are mixed."""
        if not self.multilabel and len(self.types) < 2:
            return labels
        return [None if label is None else self._harmonized(label) for label in labels]

    def _harmonized(self, label: Any) -> Any:
        if not self.multilabel:
            return text_of(label)
        labels = _label_list(label)
        return labels if len(self.types) < 2 else list(dict.fromkeys(map(text_of, labels)))

    def notes(self) -> list[str]:
        mixed = ["The labels are of several types, so all were read as text."]
        return (mixed if len(self.types) > 1 else []) + _near_duplicate_notes(self.distinct)


def _label_list(label: CellLabel | list[CellLabel]) -> list[CellLabel]:
    return label if isinstance(label, list) else [label]


def _near_duplicate_notes(labels: Iterable[CellLabel]) -> list[str]:
    variants = defaultdict(list)
    for label in labels:
        if isinstance(label, str):
            variants[unicodedata.normalize("NFKC", label).casefold()].append(label)
    groups = [listed(group) for group in variants.values() if len(group) > 1]
    if not groups:
        return []
    shown = "; ".join(groups[:10]) + ("; and more" if groups[10:] else "")
    return [f"Some labels differ only in case or width, and were kept apart: {shown}."]
