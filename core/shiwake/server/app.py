"""The routes."""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response

from shiwake.errors import DataError
from shiwake.server.bodies import Explanations, Health, Info, Predictions, Refusal, RequestBody
from shiwake.server.guard import error_response
from shiwake.server.http import (
    JSON,
    Endpoint,
    add_page,
    constant_endpoint,
    encode,
    guarded_app,
    refuse_unless_json,
)
from shiwake.server.service import Service

PREDICTING_THREADS = 2
ERRORS = {
    400: "The body is not JSON in UTF-8.",
    403: "The host is not allowed.",
    413: "The body is too large.",
    415: f"The body is not sent as {JSON}.",
    422: "The body does not fit the schema, the model or a limit.",
}

Work = Callable[[bytes], object]


def build_app(service: Service, allowed_hosts: Iterable[str]) -> FastAPI:
    app = guarded_app(service.limits.max_bytes, allowed_hosts)

    # No model runs on the event loop, and slow explanations take no thread from predictions.
    predict = _threaded_endpoint(service.predict, ThreadPoolExecutor(PREDICTING_THREADS))
    explain = _one_at_a_time(_threaded_endpoint(service.explain, ThreadPoolExecutor(1)))
    app.post("/predict", **_openapi_options("predict", service.predict_body, Predictions))(predict)
    app.post("/explain", **_openapi_options("explain", service.explain_body, Explanations))(explain)

    constants = [("health", Health(status="ok"), Health), ("info", service.info(), Info)]
    for name, body, body_type in constants:
        endpoint = constant_endpoint(encode(body), JSON)
        app.get(f"/{name}", name=name, operation_id=name, response_model=body_type)(endpoint)
    add_page(app, files("shiwake.server") / "page")
    return app


def _threaded_endpoint(work: Work, threads: Executor) -> Endpoint:
    def respond(body: bytes) -> Response:
        try:
            return Response(encode(work(body)), media_type=JSON)
        except HTTPException as error:
            return error_response(error.status_code, error.detail)
        except DataError as error:
            return error_response(422, str(error))

    async def endpoint(request: Request) -> Response:
        if refusal := refuse_unless_json(request):
            return refusal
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
