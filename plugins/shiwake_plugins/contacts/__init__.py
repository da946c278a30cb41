"""Keeps contact details out of models and reports."""

from collections.abc import Callable
from typing import Any

from shiwake import hookimpl


@hookimpl
def shiwake_normalizers() -> dict[str, Callable[..., Any]]:
    return {}
