"""Working out a field's kind from its training values."""

import re
from contextlib import suppress
from typing import Any

from shiwake_plugins.fields.values import (
    COLLECTIONS,
    NO_NUMBER,
    listed_items,
    name_of,
    tidy,
)

MOSTLY = 0.8
"""Where this share of values are numbers, the rest are likelier mistakes than categories."""

_PLAIN_NUMBERS = {int, float, type(None)}
_CODE = re.compile(r"^[ +-]*(0\d|\d+_)", re.MULTILINE)
_LONG_ID = re.compile(r"\d{16,}(\.0)?")
_AMOUNT = re.compile(r"[-+−]?[$€£¥]? ?(\d[\d,' ]*\.?\d*(,\d+)?|\.\d+)(e[-+]?\d+)? ?[%€円]?")
"""What is meant as a number, whether or not it can be read as one."""


def kind_of(values: list[Any]) -> str:
    """The same for values from Python as for their text in a file."""
    types = set(map(type, values))
    if types <= _PLAIN_NUMBERS and any(value is not None and value < 1e15 for value in values):
        return "number"
    if any(issubclass(each, COLLECTIONS) for each in types):
        return _kind_of_lists([items for items in map(listed_items, values) if items])
    texts = values if types == {str} else [str(value) for value in values if value is not None]
    if texts and _all_floats(texts):
        return "category" if _are_ids(set(texts)) else "number"
    tidied = {text: tidy(text).lower() for text in set(texts)}
    present = {text: plain for text, plain in tidied.items() if plain not in NO_NUMBER}
    if present and all(listed_items(text) is not None for text in present):
        return _kind_of_lists([items for items in map(listed_items, present) if items])
    amounts = {text for text, plain in present.items() if _AMOUNT.fullmatch(plain)}
    if not amounts or _are_ids({present[text] for text in amounts}):
        return "category"
    share = sum(map(amounts.__contains__, texts)) / sum(map(present.__contains__, texts))
    return "number" if share >= MOSTLY else "category"


def _are_ids(texts: set[str]) -> bool:
    """Whether any has a leading zero, or all have more digits than a float holds."""
    return bool(_CODE.search("\n".join(texts))) or all(map(_LONG_ID.fullmatch, texts))


def _all_floats(texts: list[str]) -> bool:
    with suppress(ValueError):
        return bool(list(map(float, texts)))
    return False


def _kind_of_lists(lists: list[list[Any]]) -> str:
    """Distinct whole numbers may well be the IDs of tags. Fractions and repeats are not."""
    vector = False
    for items in lists:
        if any(isinstance(item, (*COLLECTIONS, dict)) for item in items):
            return "tags"
        if not _all_floats([str(item) for item in items if item is not None]):
            return "tags"
        if not vector:
            names = set(map(name_of, items))
            vector = len(names) < len(items) or any("." in name or "e" in name for name in names)
    return "vector" if vector else "tags"
