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
from shiwake.server.answers import Explanations, Health, Info, Predictions, Refusal
from shiwake.server.guard import Guard, refusal
from shiwake.server.questions import Question
from shiwake.server.service import Service

JSON = "application/json"
PREDICTING_THREADS = 2
REFUSALS = {
    400: "The body is not JSON in UTF-8.",
    403: "The host is not allowed.",
    413: "The body is too large.",
    415: f"The body is not sent as {JSON}.",
    422: "The body does not fit the schema, the model or a limit.",
}
PAGE = {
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
    predict = _working(service.predict, ThreadPoolExecutor(PREDICTING_THREADS))
    explain = _in_turn(_working(service.explain, ThreadPoolExecutor(1)))
    app.post("/predict", **_described("predict", service.to_predict, Predictions))(predict)
    app.post("/explain", **_described("explain", service.to_explain, Explanations))(explain)

    for name, answer, form in [
        ("health", Health(status="ok"), Health),
        ("info", service.info(), Info),
    ]:
        endpoint = _constant(_encode(answer), JSON)
        app.get(f"/{name}", name=name, operation_id=name, response_model=form)(endpoint)
    for path, (media_type, sources) in PAGE.items():
        content = b"".join(files("shiwake").joinpath(source).read_bytes() for source in sources)
        app.add_route(path, _constant(content, media_type, PAGE_HEADERS), include_in_schema=False)
    return app


def _working(work: Work, threads: Executor) -> Endpoint:
    def answer(body: bytes) -> Response:
        try:
            return Response(_encode(work(body)), media_type=JSON)
        except HTTPException as error:
            return refusal(error.status_code, error.detail)
        except DataError as error:
            return refusal(422, str(error))

    async def endpoint(request: Request) -> Response:
        # A page of another site may send a form without asking first, but not this type.
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != JSON:
            return refusal(415, f"Send the body with the header Content-Type: {JSON}.")
        body = await request.body()
        return await asyncio.get_running_loop().run_in_executor(threads, answer, body)

    return endpoint


def _in_turn(slow: Endpoint) -> Endpoint:
    """One at a time, passing over clients that have left, as the page does at each new key."""
    turn = asyncio.Lock()

    async def endpoint(request: Request) -> Response:
        await request.body()
        async with turn:
            return Response() if await request.is_disconnected() else await slow(request)

    return endpoint


def _constant(content: bytes, media_type: str, headers: dict[str, str] | None = None) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        return Response(content, headers=headers, media_type=media_type)

    return endpoint


def _described(name: str, question: Question, answer: type) -> dict[str, Any]:
    """What the OpenAPI schema says of a route that reads its own body."""
    body = {"required": True, "content": {JSON: {"schema": question.schema()}}}
    return {
        "name": name,
        "operation_id": name,
        "openapi_extra": {"requestBody": body},
        "response_model": answer,
        "responses": {
            status: {"model": Refusal, "description": cause} for status, cause in REFUSALS.items()
        },
    }


def _encode(answer: object) -> bytes:
    # UTF-8 cannot hold a lone surrogate, and Python's escape for one is JSON's too.
    return _ENCODER.encode(answer).encode(errors="backslashreplace")


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))
