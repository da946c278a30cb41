"""Clean-up of mail: quotations, signatures and other boilerplate."""

from collections.abc import Callable
from typing import Any

from shiwake import hookimpl


@hookimpl
def shiwake_normalizers() -> dict[str, Callable[..., Any]]:
    return {}
