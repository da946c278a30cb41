"""Short hashes of rows, by which a model knows those that it has learned from."""

from hashlib import blake2b
from typing import Any

import numpy as np

from shiwake.arrays import Array
from shiwake.rows import Fields

MOST_FINGERPRINTS = 4_000_000
"""A model that learns from more rows keeps none, so that its size stays bounded."""


def fingerprints_of(texts: list[str], fields: Fields) -> Array:
    """Eight bytes for each row. Spacing makes no difference, nor whether a number is text."""
    if fields:
        columns = (map(_spelled, values) for values in fields.values())
        texts = list(map("\0".join, zip(texts, *columns, strict=True)))
    digests = (
        blake2b(text.encode(errors="replace").translate(None, b" \t\r\n"), digest_size=8).digest()
        for text in texts
    )
    return np.frombuffer(b"".join(digests), "<i8")


def among(fingerprints: Array, known: Array) -> Array:
    """Whether each is among the `known`, which are sorted."""
    return np.searchsorted(known, fingerprints) < np.searchsorted(known, fingerprints, "right")


def merged(known: Array, more: Array) -> Array | None:
    """Both together, sorted, or None if they are too many."""
    new = np.unique(more[~among(more, known)])
    too_many = len(known) + len(new) > MOST_FINGERPRINTS
    return None if too_many else np.insert(known, np.searchsorted(known, new), new)


def _spelled(value: Any) -> str:
    try:
        return repr(float(value))
    except (TypeError, ValueError, OverflowError):
        return str(value.tolist() if isinstance(value, np.ndarray) else value)
