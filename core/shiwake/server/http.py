"""What both servers are made of: a guarded app, the files of a page, and bodies of JSON."""

import json
from collections.abc import Awaitable, Callable, Iterable
from importlib.metadata import version
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import PurePath

from fastapi import FastAPI, Request, Response

from shiwake.server.guard import Guard, error_response

JSON = "application/json"
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
PAGE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}

type Endpoint = Callable[[Request], Awaitable[Response]]

_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def guarded_app(max_bytes: int, allowed_hosts: Iterable[str] = ()) -> FastAPI:
    app = FastAPI(
        title="shiwake",
        version=version("shiwake"),
        docs_url=None,  # These two pages load their scripts from elsewhere.
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # It records URLs.
    )
    app.add_middleware(Guard, max_bytes, list(allowed_hosts))
    return app


def add_page(app: FastAPI, folder: Traversable) -> None:
    """Serve a folder's files, with its index.html at the root, and those that all pages share."""
    for file in [*files("shiwake.pages").iterdir(), *folder.iterdir()]:
        if media_type := MEDIA_TYPES.get(PurePath(file.name).suffix):
            endpoint = constant_endpoint(file.read_bytes(), media_type, PAGE_HEADERS)
            path = "/" + file.name.removesuffix("index.html")
            app.add_route(path, endpoint, include_in_schema=False)


def constant_endpoint(
    content: bytes, media_type: str, headers: dict[str, str] | None = None
) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        return Response(content, headers=headers, media_type=media_type)

    return endpoint


def refuse_unless_json(request: Request) -> Response | None:
    """A page of another site may send a form without asking first, but not JSON."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() == JSON:
        return None
    return error_response(415, f"Send the body with the header Content-Type: {JSON}.", "not_json")


def encode(content: object) -> bytes:
    # UTF-8 cannot hold a lone surrogate, and Python's escape for one is JSON's too.
    return _ENCODER.encode(content).encode(errors="backslashreplace")
