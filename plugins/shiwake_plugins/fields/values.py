"""Parse one value, so that it means the same from Python, a text file and a spreadsheet."""

import ast
import json
import math
import re
import unicodedata
from contextlib import suppress
from typing import Any

import numpy as np

LIST_TYPES = (list, tuple, set, frozenset, np.ndarray)
MISSING_MARKERS = frozenset(["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "?"])
"""Ways to write a missing number. In a categorical field, only "" is missing."""
BOOLEANS = {"true": 1.0, "false": 0.0}

_DECIMAL = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+][0-9]{1,2})?")
_MIDNIGHT = re.compile(r"(?<=^\d{4}-\d\d-\d\d)[ T]00:00:00(\.0+)?$")
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{others}]\d{{3}})+([{mark}]\d*)?")
    for mark, others in ((".", ", '"), (",", ". '"))
}
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_ITEM = re.compile(rf"{_QUOTED.pattern}|[^\s,]+")
_NUMPY_SCALAR = re.compile(rf"np\.\w+\(({_QUOTED.pattern}|[^()]*)\)")


def normalize_cell(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()


def parse_number(value: Any, decimal: str | None) -> float:
    """Parse a number, or give NaN if it is missing.

    Raises ValueError, TypeError or OverflowError if the value is not a number.
    """
    if not isinstance(value, str):
        return math.nan if value is None else float(value)
    text = normalize_cell(value).lower().replace("−", "-")
    if text in MISSING_MARKERS:
        return math.nan
    if text in BOOLEANS:
        return BOOLEANS[text]
    if decimal and _GROUPED[decimal].fullmatch(text):
        text = re.sub(rf"[^-\d{decimal}]", "", text)
    elif decimal == "," and "." in text:
        raise ValueError(text)
    return float(text.replace(decimal or ".", "."))


def parse_category(value: Any, trailing_zeros: bool = True) -> str:
    """The canonical name of a category or a tag, or "" if it is missing.

    Args:
        trailing_zeros: Whether 3.10 is another than 3.1, as a version is. 3.0 is always 3.
    """
    if isinstance(value, (*LIST_TYPES, dict)):
        raise TypeError(value)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    text = normalize_cell(str(value))
    if text.lower() in BOOLEANS:
        return text.lower()
    if match := _DECIMAL.fullmatch(text):
        whole, fraction, exponent = match.groups()
        if exponent or (fraction and fraction.strip(".0")):
            if trailing_zeros and not exponent and fraction.endswith("0"):
                return text
            return repr(float(text)).removesuffix(".0")
        # Not through a float, which would round a long ID.
        return whole if whole == "0" else text.removesuffix(fraction or "")
    return _MIDNIGHT.sub("", text)


def parse_list(value: Any) -> list[Any] | None:
    """The items of a collection, or of one as JSON, Python or NumPy prints it. Otherwise None."""
    if isinstance(value, LIST_TYPES):
        return value.ravel().tolist() if isinstance(value, np.ndarray) else list(value)
    if not isinstance(value, str):
        return None
    text = value.strip()
    if text == "set()":
        return []
    if text[:1] + text[-1:] not in ("[]", "()", "{}"):
        return None
    with suppress(ValueError, RecursionError):
        return items if isinstance(items := json.loads(text), list) else None
    inside = _NUMPY_SCALAR.sub(r"\1", text[1:-1]).strip()
    if _QUOTED.match(inside) or not re.search(r"[^\d\s,.eE+-]", inside.replace("nan", "")):
        return [_unquoted(item) for item in _ITEM.findall(inside)]
    return inside.split(",") if text[0] == "[" else None


def _unquoted(item: str) -> str | None:
    if not _QUOTED.fullmatch(item):
        return None if item in ("None", "nan") else item
    if "\\" in item:
        with suppress(SyntaxError, ValueError):
            return str(ast.literal_eval(item))
    return item[1:-1]
