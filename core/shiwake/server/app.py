"""The routes."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response

from shiwake.errors import DataError
from shiwake.server.bodies import Explanations, Health, Info, Predictions, Refusal, RequestBody
from shiwake.server.guard import Guard, error_response
from shiwake.server.service import Service

JSON = "application/json"
PREDICTING_THREADS = 2
ERRORS = {
    400: "The body is not JSON in UTF-8.",
    403: "The host is not allowed.",
    413: "The body is too large.",
    415: f"The body is not sent as {JSON}.",
    422: "The body does not fit the schema, the model or a limit.",
}
PAGE_FILES = {
    "/": ("text/html", ["server/page.html"]),
    "/page.css": ("text/css", ["reports/style.css", "server/page.css"]),
    "/page.js": ("text/javascript", ["server/page.js"]),
}
PAGE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}

Endpoint = Callable[[Request], Awaitable[Response]]
Work = Callable[[bytes], object]


def build_app(service: Service, allowed_hosts: Iterable[str]) -> FastAPI:
    app = FastAPI(
        title="shiwake",
        version=version("shiwake"),
        docs_url=None,  # These two pages load their scripts from elsewhere.
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # It records URLs.
    )
    app.add_middleware(Guard, service.limits.max_bytes, list(allowed_hosts))

    # No model runs on the event loop, and slow explanations take no thread from predictions.
    predict = _threaded_endpoint(service.predict, ThreadPoolExecutor(PREDICTING_THREADS))
    explain = _one_at_a_time(_threaded_endpoint(service.explain, ThreadPoolExecutor(1)))
    app.post("/predict", **_openapi_options("predict", service.predict_body, Predictions))(predict)
    app.post("/explain", **_openapi_options("explain", service.explain_body, Explanations))(explain)

    constants = [("health", Health(status="ok"), Health), ("info", service.info(), Info)]
    for name, body, body_type in constants:
        endpoint = _constant_endpoint(_encode(body), JSON)
        app.get(f"/{name}", name=name, operation_id=name, response_model=body_type)(endpoint)
    for path, (media_type, sources) in PAGE_FILES.items():
        content = b"".join(files("shiwake").joinpath(source).read_bytes() for source in sources)
        endpoint = _constant_endpoint(content, media_type, PAGE_HEADERS)
        app.add_route(path, endpoint, include_in_schema=False)
    return app


def _threaded_endpoint(work: Work, threads: Executor) -> Endpoint:
    def respond(body: bytes) -> Response:
        try:
            return Response(_encode(work(body)), media_type=JSON)
        except HTTPException as error:
            return error_response(error.status_code, error.detail)
        except DataError as error:
            return error_response(422, str(error))

    async def endpoint(request: Request) -> Response:
        # A page of another site may send a form without asking first, but not this type.
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != JSON:
            return error_response(415, f"Send the body with the header Content-Type: {JSON}.")
        body = await request.body()
        return await asyncio.get_running_loop().run_in_executor(threads, respond, body)

    return endpoint


def _one_at_a_time(slow: Endpoint) -> Endpoint:
    """Queue the requests, skipping clients that have left, as the page does at each keystroke."""
    lock = asyncio.Lock()

    async def endpoint(request: Request) -> Response:
        await request.body()
        async with lock:
            return Response() if await request.is_disconnected() else await slow(request)

    return endpoint


def _constant_endpoint(
    content: bytes, media_type: str, headers: dict[str, str] | None = None
) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        return Response(content, headers=headers, media_type=media_type)

    return endpoint


def _openapi_options(name: str, request_body: RequestBody, response: type) -> dict[str, Any]:
    """What the OpenAPI schema says of a route that reads its own body."""
    body = {"required": True, "content": {JSON: {"schema": request_body.schema()}}}
    errors = {status: {"model": Refusal, "description": cause} for status, cause in ERRORS.items()}
    return {
        "name": name,
        "operation_id": name,
        "openapi_extra": {"requestBody": body},
        "response_model": response,
        "responses": errors,
    }


def _encode(content: object) -> bytes:
    # UTF-8 cannot hold a lone surrogate, and Python's escape for one is JSON's too.
    return _ENCODER.encode(content).encode(errors="backslashreplace")


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))
