"""Turns the values that readers give into texts and labels."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from shiwake._util.wording import listed

Label = str | int
COLLECTIONS = (list, tuple, dict, bytes)
MOST_COMPARED = 200_000
"""Far more labels than a model takes. Past this, a column of ids would only fill the memory."""


class UnusableValueError(Exception):
    """A value is of a kind that cannot be a text or a label."""


def text_of(value: object) -> str:
    """A value as a spreadsheet would show it."""
    if isinstance(value, str):
        return value
    if isinstance(value, COLLECTIONS):
        raise UnusableValueError(f"holds {type(value).__name__} data where one value is needed")
    if value is None or value != value:  # NaN is how pandas leaves a gap.
        return ""
    return str(value).upper() if isinstance(value, bool) else str(value)


def join_texts(parts: Iterable[str]) -> str:
    """One row's text from its text columns: those that are not empty, a line each."""
    return "\n".join(filter(None, parts))


def label_of(value: object, separator: str | None, as_text: bool) -> Label | list[Label] | None:
    """One label, a list of several, or None if there is none."""
    if isinstance(value, str):
        if not separator:
            return _tidied(value)
        value = value.split(separator)
    if isinstance(value, list | tuple):
        labels = (_one_label(item, as_text) for item in value)
        return [label for label in dict.fromkeys(labels) if label is not None] or None
    label = _one_label(value, as_text)
    return [label] if separator and label is not None else label


def _one_label(value: object, as_text: bool) -> Label | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # One gap in a column makes pandas write its integers as floats.
    return value if isinstance(value, int) and not as_text else _tidied(text_of(value))


def _tidied(label: str) -> str | None:
    """Trim a label, and join the accents and voicing marks that macOS stores apart."""
    label = label.strip()
    composed = unicodedata.normalize("NFC", label)
    # At the same length NFC has only swapped a kanji's variant, which a name must keep.
    return (composed if len(composed) < len(label) else label) or None


@dataclass
class LabelCensus:
    """What the labels of all the rows are like, which decides the form that each is given in."""

    several: bool = False
    types: set[type] = field(default_factory=set)
    distinct: dict[Label, None] = field(default_factory=dict)

    @classmethod
    def of_all(cls, parts: Iterable["LabelCensus"]) -> "LabelCensus":
        whole = cls()
        for part in parts:
            whole.several |= part.several
            whole.types |= part.types
            whole.distinct |= part.distinct
        return whole

    def add(self, labels: list[Any]) -> None:
        every = [label for label in labels if label is not None]
        if list in set(map(type, every)):
            self.several, every = True, list(chain.from_iterable(map(_as_list, every)))
        self.types.update(map(type, every))
        if len(self.distinct) < MOST_COMPARED:
            self.distinct |= dict.fromkeys(every)

    def harmonize(self, labels: list[Any]) -> list[Any]:
        """Give these rows' labels the one shape and the one type that suit every row."""
        if not self.several and len(self.types) < 2:
            return labels
        return [None if label is None else self._harmonized(label) for label in labels]

    def _harmonized(self, label: Any) -> Any:
        if not self.several:
            return text_of(label)
        labels = _as_list(label)
        return labels if len(self.types) < 2 else list(dict.fromkeys(map(text_of, labels)))

    def notes(self) -> list[str]:
        mixed = ["The labels are of several types, so all were read as text."]
        return (mixed if len(self.types) > 1 else []) + _lookalikes(self.distinct)


def _as_list(label: Label | list[Label]) -> list[Label]:
    return label if isinstance(label, list) else [label]


def _lookalikes(labels: Iterable[Label]) -> list[str]:
    spellings = defaultdict(list)
    for label in labels:
        if isinstance(label, str):
            spellings[unicodedata.normalize("NFKC", label).casefold()].append(label)
    groups = [listed(group) for group in spellings.values() if len(group) > 1]
    if not groups:
        return []
    shown = "; ".join(groups[:10]) + ("; and more" if groups[10:] else "")
    return [f"Some labels differ only in case or width, and were kept apart: {shown}."]
