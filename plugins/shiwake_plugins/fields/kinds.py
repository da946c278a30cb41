"""Infer a field's kind from its training values."""

import re
from contextlib import suppress
from typing import Any

from shiwake_plugins.fields.values import (
    LIST_TYPES,
    MISSING_MARKERS,
    normalize_cell,
    parse_category,
    parse_list,
)

MIN_NUMERIC_FRACTION = 0.8
"""If at least this fraction of the values are numbers, the rest are taken for mistakes."""

_PLAIN_NUMBERS = {int, float, type(None)}
_CODE = re.compile(r"^[ +-]*(0\d|\d+_)", re.MULTILINE)
_LONG_ID = re.compile(r"\d{16,}(\.0)?")
_AMOUNT = re.compile(r"[-+−]?[$€£¥]? ?(\d[\d,' ]*\.?\d*(,\d+)?|\.\d+)(e[-+]?\d+)? ?[%€円]?")
"""Text that is meant as a number, whether or not it can be parsed as one."""


def infer_kind(values: list[Any]) -> str:
    """Infer the kind. Python values give the same answer as their text in a file."""
    types = set(map(type, values))
    if types <= _PLAIN_NUMBERS and any(value is not None and value < 1e15 for value in values):
        return "number"
    if any(issubclass(each, LIST_TYPES) for each in types):
        return _kind_of_lists([items for items in map(parse_list, values) if items])
    texts = values if types == {str} else [str(value) for value in values if value is not None]
    if texts and _all_floats(texts):
        return "category" if _are_ids(set(texts)) else "number"
    normalized = {text: normalize_cell(text).lower() for text in set(texts)}
    present = {
        text: cleaned for text, cleaned in normalized.items() if cleaned not in MISSING_MARKERS
    }
    if present and all(parse_list(text) is not None for text in present):
        return _kind_of_lists([items for items in map(parse_list, present) if items])
    amounts = {text for text, cleaned in present.items() if _AMOUNT.fullmatch(cleaned)}
    if not amounts or _are_ids({present[text] for text in amounts}):
        return "category"
    share = sum(map(amounts.__contains__, texts)) / sum(map(present.__contains__, texts))
    return "number" if share >= MIN_NUMERIC_FRACTION else "category"


def _are_ids(texts: set[str]) -> bool:
    """Whether any has a leading zero, or all have more digits than a float holds."""
    return bool(_CODE.search("\n".join(texts))) or all(map(_LONG_ID.fullmatch, texts))


def _all_floats(texts: list[str]) -> bool:
    with suppress(ValueError):
        return bool(list(map(float, texts)))
    return False


def _kind_of_lists(lists: list[list[Any]]) -> str:
    """Lists of numbers with fractions or repeats are vectors. Distinct integers may be tag IDs."""
    vector = False
    for items in lists:
        if any(isinstance(item, (*LIST_TYPES, dict)) for item in items):
            return "tags"
        if not _all_floats([str(item) for item in items if item is not None]):
            return "tags"
        if not vector:
            names = set(map(parse_category, items))
            vector = len(names) < len(items) or any("." in name or "e" in name for name in names)
    return "vector" if vector else "tags"
