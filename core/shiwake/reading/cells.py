"""Turns the values that readers give into texts and labels."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from shiwake.reading.wording import listed

Label = str | int
COLLECTIONS = (list, tuple, dict, bytes)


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


def harmonize(labels: list[Any]) -> tuple[list[Any], list[str]]:
    """Give every row's labels one shape and one type, with notes on what deserves a look."""
    given, notes = _harmonized([label for label in labels if label is not None])
    in_turn = iter(given)
    return [None if label is None else next(in_turn) for label in labels], notes


def _harmonized(labels: list[Any]) -> tuple[list[Any], list[str]]:
    notes = []
    several = any(isinstance(label, list) for label in labels)
    if several:
        labels = [label if isinstance(label, list) else [label] for label in labels]
    every = [label for row in labels for label in row] if several else labels
    if len(set(map(type, every))) > 1:
        notes.append("The labels are of several types, so all were read as text.")
        if several:
            labels = [list(dict.fromkeys(map(text_of, row))) for row in labels]
        else:
            labels = list(map(text_of, labels))
    return labels, notes + _lookalikes(dict.fromkeys(every))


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
