"""Short hashes of rows, by which copies are known: in folds, and among those learned from."""

import string
import unicodedata
from hashlib import blake2b
from typing import Any

import numpy as np

from shiwake._util.arrays import Array, sorted_distinct
from shiwake.data.rows import Fields, Rows

MOST_FINGERPRINTS = 4_000_000
"""A model that learns from more rows keeps none, so that its size stays bounded."""

_BLANKS = string.whitespace.encode()
_SMALL = bytes(range(256)).lower()
_EMPTY_HASHER = blake2b(digest_size=8)


def canonical_text(text: str) -> str:
    """A text without its differences of width, case and spacing, in any script."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def fingerprints_of(texts: list[str], fields: Fields) -> Array:
    """Eight bytes for each row. ASCII case and spacing are no matter, nor a number's type."""
    if fields:
        columns = (map(_spelled, values) for values in fields.values())
        texts = list(map("\0".join, zip(texts, *columns, strict=True)))
    digests = bytearray()
    for text in texts:
        hasher = _EMPTY_HASHER.copy()  # Twice as quick as making one.
        hasher.update(text.encode("utf-8", "replace").translate(_SMALL, _BLANKS))
        digests += hasher.digest()
    return np.frombuffer(digests, "<i8")


def originals(rows: Rows) -> Array:
    """For each row, the position of the first with the same plain text and the same fields."""
    fingerprints = fingerprints_of(list(map(canonical_text, rows)), rows.fields)
    _, firsts, groups = np.unique(fingerprints, return_index=True, return_inverse=True)
    return firsts[groups]


def among(fingerprints: Array, known: Array) -> Array:
    """Whether each is among the `known`, which are sorted."""
    return np.searchsorted(known, fingerprints) < np.searchsorted(known, fingerprints, "right")


def merged(known: Array, more: Array) -> Array | None:
    """Both together, sorted, or None if they are too many."""
    new = sorted_distinct(more)
    new = new[~among(new, known)]
    too_many = len(known) + len(new) > MOST_FINGERPRINTS
    return None if too_many else np.insert(known, np.searchsorted(known, new), new)


def _spelled(value: Any) -> str:
    try:
        return repr(float(value))
    except TypeError, ValueError, OverflowError:
        return str(value.tolist() if isinstance(value, np.ndarray) else value)
