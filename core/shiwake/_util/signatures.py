"""What a constructor or a method accepts."""

import inspect
from annotationlib import Format
from collections.abc import Hashable
from functools import lru_cache
from typing import Any, NamedTuple


class Parameters(NamedTuple):
    """The default of each named parameter (`inspect.Parameter.empty` if it has none)."""

    defaults: dict[str, Any]
    takes_any_keyword: bool


def parameters_of(function: Any) -> Parameters:
    return (_inspect_once if isinstance(function, Hashable) else _inspect)(function)


def _inspect(function: Any) -> Parameters:
    try:
        # A plugin's annotations may name what it imports only for type checking.
        signature = inspect.signature(function, annotation_format=Format.STRING)
        parameters = signature.parameters.values()
    except TypeError, ValueError:  # Some types written in C have no signature.
        return Parameters({}, takes_any_keyword=True)
    named = [
        each for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
    ]
    open_ended = any(each.kind is each.VAR_KEYWORD for each in parameters)
    return Parameters({each.name: each.default for each in named}, open_ended)


_inspect_once = lru_cache(maxsize=256)(_inspect)
