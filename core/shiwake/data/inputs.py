"""Checks on the texts and row weights that callers pass."""

import random
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.frames import collected, is_arrow_table, values_of
from shiwake.errors import DataError

TEXT_LIMIT = 10_000_000
"""The most characters in one text."""


def as_list(values: Any, what: str) -> list[Any]:
    """The items of a list, a generator, a Series, or an array or table with one column."""
    values = collected(values)
    if is_arrow_table(values):
        if values.num_columns != 1:
            raise DataError(f"The {what} must be one column, but have the shape {values.shape}.")
        values = values.column(0)
    if hasattr(type(values), "to_pylist"):
        return values_of(values)
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise DataError(f"The {what} must be a list with one for each row, not {_kind(values)}.")
    shape = getattr(values, "shape", None)
    if shape is None:
        return list(values)
    if len(shape) != 1 and shape[1:] != (1,):
        raise DataError(f"The {what} must be one column, but have the shape {shape}.")
    items: list[Any] = np.asarray(values, object).ravel().tolist()
    return items


def check_texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        raise DataError("Expected a list of texts, not one string. For one, use classify(text).")
    checked = as_list(texts, "texts")
    if not (are_strings(checked) and max(map(len, checked), default=0) <= TEXT_LIMIT):
        return [check_text(text, row) for row, text in enumerate(checked)]
    return checked


def are_strings(values: Iterable[object]) -> bool:
    return all(map(str.__instancecheck__, values))


def check_text(text: object, row: int | None = None) -> str:
    """A missing text is an empty one, as an empty cell of a file is."""
    if isinstance(text, str) and len(text) <= TEXT_LIMIT:
        return text
    if is_missing(text):
        return ""
    subject = "The text" if row is None else f"The text at position {row}"
    if isinstance(text, str):
        raise DataError(f"{subject} has {len(text):,} characters; the limit is {TEXT_LIMIT:,}.")
    raise DataError(f"{subject} is {_kind(text)}, not a string.")


def check_weights(sample_weight: Any, rows: int) -> Array | None:
    if sample_weight is None:
        return None
    try:
        weights = np.asarray(sample_weight, np.float64)
    except (TypeError, ValueError) as error:
        raise DataError(f"sample_weight must hold numbers: {error}.") from error
    if weights.shape != (rows,):
        raise DataError(f"There are {rows} texts, but sample_weight has the shape {weights.shape}.")
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise DataError("The weights in sample_weight must be finite, not negative, and not all 0.")
    return weights


def sample(texts: Sequence[str], size: int) -> list[str]:
    """A random sample with a fixed seed. Every nth text could miss an alternating language."""
    return random.Random(0).sample(texts, min(size, len(texts)))


def is_missing(value: object) -> bool:
    if isinstance(value, str | list | np.ndarray):
        return False
    return value is None or str(value) in ("nan", "<NA>", "NaT")


def _kind(value: object) -> str:
    return f"missing ({value})" if is_missing(value) else f"of type {type(value).__name__}"
