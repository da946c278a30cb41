"""Converts values to text and to strict JSON."""

import json
import math
import re
from collections.abc import Mapping
from datetime import date, time

# What a terminal would obey, what reorders the text around it, and what UTF-8 cannot hold.
_CONTROLS = re.compile(
    r"\r(?!\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def escape_controls(text: str) -> str:
    """Escape control codes, other than tabs and line ends, as JSON does."""
    return _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def as_json(value: object, indent: int | None = None) -> str:
    """Strict JSON, with Japanese left readable."""
    return escape_controls(json.dumps(_json_ready(value), ensure_ascii=False, indent=indent))


def as_text(value: object) -> str:
    """The text of one cell."""
    if type(value) is str and value.isascii():  # Most cells, which the rest would only slow.
        return value
    if value is None:
        return ""
    if type(value) is float:
        return repr(value)
    if isinstance(value, bool | list | tuple | Mapping):
        return as_json(value)
    text = value.hex() if isinstance(value, bytes) else str(value)
    return text.encode(errors="backslashreplace").decode()  # Lone surrogates fit no encoding.


def _json_ready(value: object) -> object:
    match value:
        case float() if not math.isfinite(value):
            return None if math.isnan(value) else str(value)
        case None | str() | int() | float():
            return value
        case Mapping():
            return {as_text(key): _json_ready(item) for key, item in value.items()}
        case list() | tuple():
            return [_json_ready(item) for item in value]
        case date() | time():
            return value.isoformat()
        case _:
            return as_text(value)
