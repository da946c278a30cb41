"""The routes."""

import asyncio
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, Request, Response
from prometheus_client.exposition import choose_encoder
from starlette.exceptions import HTTPException

from shiwake._util.progress import watch_progress
from shiwake.errors import DataError, FieldValueError
from shiwake.server.bodies import Explanations, Health, Info, Predictions, Refusal, RequestError
from shiwake.server.deployment import Deployment
from shiwake.server.guard import error_response
from shiwake.server.http import JSON, Endpoint, add_page, encode, guarded_app, refuse_unless_json
from shiwake.server.metrics import CLIENT_LEFT, Measured
from shiwake.server.service import Service

PREDICTING_THREADS = 2
MODEL_HEADER = "Shiwake-Model"
ROUTES = ("/predict", "/explain", "/health", "/info", "/metrics")
ERRORS = {
    400: "The body is not JSON in UTF-8.",
    403: "The host is not allowed.",
    413: "The body is too large, or its texts are once they are normalized.",
    415: f"The body is not sent as {JSON}.",
    422: "The body does not fit the schema, the model or a limit.",
}

Work = Callable[[Service, bytes], object]


def build_app(deployment: Deployment, allowed_hosts: Iterable[str]) -> FastAPI:
    app, metrics = guarded_app(deployment.limits.max_bytes, allowed_hosts), deployment.metrics
    app.add_middleware(Measured, metrics, ROUTES)
    app.exception_handler(HTTPException)(_no_such_route)

    def predict(service: Service, body: bytes) -> Predictions:
        return metrics.count(service.predict(body))

    # No model runs on the event loop, and slow explanations take no thread from predictions.
    errors: Any = {status: {"model": Refusal, "description": x} for status, x in ERRORS.items()}
    for name, work, threads, response in [
        ("predict", predict, PREDICTING_THREADS, Predictions),
        ("explain", Service.explain, 1, Explanations),
    ]:
        endpoint = _threaded_endpoint(deployment, work, ThreadPoolExecutor(threads))
        app.post(f"/{name}", **_named(name), response_model=response, responses=errors)(endpoint)

    @app.get("/health", **_named("health"), response_model=Health)
    async def health() -> Response:
        return _respond(deployment.service, lambda *_: Health(status="ok"))

    @app.get("/info", **_named("info"), response_model=Info)
    async def info() -> Response:
        return _respond(deployment.service, lambda service, _: service.info)

    @app.get("/metrics", include_in_schema=False)
    def scrape(request: Request) -> Response:
        encoder, media_type = choose_encoder(request.headers.get("accept", ""))
        return Response(encoder(metrics.registry), media_type=media_type)

    def openapi() -> dict[str, Any]:
        """The routes read their own bodies, whose schemas are those of the current model."""
        document, service = FastAPI.openapi(app), deployment.service
        for path, body in ("/predict", service.predict_body), ("/explain", service.explain_body):
            content = {JSON: {"schema": body.schema()}}
            document["paths"][path]["post"]["requestBody"] = {"required": True, "content": content}
        return document

    app.openapi = openapi  # type: ignore[method-assign]
    add_page(app, files("shiwake.server") / "page")
    return app


def _named(name: str) -> dict[str, Any]:
    return {"name": name, "operation_id": name}


async def _no_such_route(request: Request, error: HTTPException) -> Response:
    response = error_response(error.status_code, error.detail, "no_such_route")
    response.headers.update(error.headers or {})
    return response


def _respond(service: Service, work: Work, body: bytes = b"") -> Response:
    try:
        response = Response(encode(work(service, body)), media_type=JSON)
    except RequestError as error:
        response = error_response(error.status, str(error), error.code, **error.values)
    except FieldValueError as error:
        response = error_response(422, str(error), "bad_field_value", field=error.field)
    except DataError as error:
        response = error_response(422, str(error))
    response.headers[MODEL_HEADER] = service.model_id
    return response


def _threaded_endpoint(deployment: Deployment, work: Work, threads: Executor) -> Endpoint:
    """If its client leaves, a request is dropped from the queue, or stops at its next step."""

    def respond(body: bytes, dropped: threading.Event) -> Response:
        def stop_if_dropped(*_progress: object) -> None:
            if dropped.is_set():
                raise CancelledError

        stop_if_dropped()
        with watch_progress(stop_if_dropped):
            return _respond(deployment.service, work, body)

    async def endpoint(request: Request) -> Response:
        if refusal := refuse_unless_json(request):
            return refusal
        body, dropped = await request.body(), threading.Event()
        answer = asyncio.get_running_loop().run_in_executor(threads, respond, body, dropped)
        # Only waiting shows it: after a large body, the connection is not read until then.
        left: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
        try:
            await asyncio.wait([answer, left], return_when=asyncio.FIRST_COMPLETED)
            return answer.result() if answer.done() else Response(status_code=CLIENT_LEFT)
        finally:
            dropped.set()
            answer.cancel()
            left.cancel()

    return endpoint
