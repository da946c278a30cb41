"""The routes."""

from importlib.resources import files
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import TypeAdapter, ValidationError

from shiwake.errors import FileError, ShiwakeError
from shiwake.labelling.session.session import Session
from shiwake.server.guard import error_response
from shiwake.server.http import JSON, Endpoint, add_page, encode, guarded_app, refuse_unless_json
from shiwake.server.labelling.api import Api

MAX_BYTES = 25_000_000
"""Enough to name a million rows."""


def build_app(session: Session) -> FastAPI:
    app, api = guarded_app(MAX_BYTES), Api(session)
    for name in vars(Api):
        if not name.startswith("_"):
            app.add_route(f"/api/{name}", _endpoint(getattr(api, name)), methods=["POST"])
    add_page(app, files("shiwake.server.labelling") / "page")
    return app


def _endpoint(method: Any) -> Endpoint:
    # To validate a function's arguments is to call it with them.
    call = TypeAdapter[object](method).validate_json

    def respond(body: bytes) -> Response:
        try:
            result = call(body or b"{}")
        except ValidationError as error:
            [first, *_] = error.errors()
            return error_response(422, " ".join([*map(str, first["loc"]), first["msg"]]))
        except ShiwakeError as error:
            return error_response(507 if isinstance(error, FileError) else 422, str(error))
        if isinstance(result, bytes):
            return Response(result, media_type="application/octet-stream")
        return Response(encode(result), media_type=JSON)

    async def endpoint(request: Request) -> Response:
        refusal = _refuse_other_page(request) or refuse_unless_json(request)
        return refusal or await run_in_threadpool(respond, await request.body())

    return endpoint


def _refuse_other_page(request: Request) -> Response | None:
    own = f"http://{request.headers.get('host')}"
    if request.headers.get("origin", own) == own:
        return None
    return error_response(403, "This server takes answers only from its own page.")
