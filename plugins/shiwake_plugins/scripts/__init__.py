"""Languages that their script gives away."""

from collections.abc import Callable
from typing import Any

from shiwake import hookimpl


@hookimpl
def shiwake_languages() -> dict[str, Callable[..., Any]]:
    return {}
