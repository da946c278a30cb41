"""A model behind HTTP. FastAPI is imported only when an app is made."""

from collections.abc import Iterable
from importlib.util import find_spec
from typing import TYPE_CHECKING

from shiwake._util.files import StrPath
from shiwake.errors import MissingDependencyError
from shiwake.model import TextClassifier
from shiwake.server.limits import Limits

if TYPE_CHECKING:
    from fastapi import FastAPI

__all__ = ["Limits", "create_app"]


def create_app(
    model: TextClassifier | StrPath,
    *,
    min_confidence: float | None = None,
    limits: Limits | None = None,
    allowed_hosts: Iterable[str] = (),
    trusted: Iterable[str] = (),
) -> FastAPI:
    """The ASGI app of a fitted model, which is warmed up before this returns.

    Args:
        model: The model, or its file. A file is loaded again whenever it changes.
        min_confidence: For requests that name none. By default, the model's own thresholds apply.
        limits: The most that one request may ask.
        allowed_hosts: The names that it answers to on loopback, beside localhost and addresses.
        trusted: As for `shiwake.load`.
    """
    require_extra()
    from shiwake.server.app import build_app
    from shiwake.server.deployment import Deployment

    return build_app(Deployment(model, min_confidence, limits or Limits(), trusted), allowed_hosts)


def require_extra() -> None:
    if not all(map(find_spec, ["fastapi", "prometheus_client", "uvicorn"])):
        raise MissingDependencyError(
            'The server needs the serve extra. In your clone of shiwake, run pip install ".[serve]"'
        )
