"""Counts for Prometheus. Nothing that a client sent ever becomes the value of a metric's label."""

import time
from collections import Counter as Tally
from collections.abc import Collection, Iterable
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Histogram, Info, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from shiwake.data.labels import Label
from shiwake.server.bodies import Cause, Predictions
from shiwake.writing.values import as_text

CLIENT_LEFT = 499  # As nginx logs it.
SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)


class Metrics:
    """Each app has a registry of its own, so that several can share a process."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(name, meaning, labels, "shiwake", registry=registry)

        self.requests = counter("requests", "Requests that have ended.", "route", "status")
        self.texts = counter("texts", "Texts that were classified.")
        self.labels = counter("labels", "Labels that were given.", "label")
        self.abstentions = counter("abstentions", "Texts that got no label.", "cause")
        self.reloads = counter("reloads", "New files of the model.", "outcome")
        self.latency = Histogram(
            "shiwake_request_duration_seconds",
            "From the start of a request to its answer.",
            ["route"],
            registry=registry,
            buckets=SECONDS,
        )
        self.model = Info("shiwake_model", "The model in service.", registry=registry)
        ProcessCollector(registry=registry)
        # Prometheus misses the first increase of a series that did not start at 0.
        for cause in get_args(Cause):
            self.abstentions.labels(cause)
        for outcome in ("served", "refused"):
            self.reloads.labels(outcome)

    def set_model(self, model_id: str, labels: Iterable[Label]) -> None:
        self.model.info({"id": model_id})
        for label in labels:
            self.labels.labels(as_text(label))

    def count(self, answer: Predictions) -> Predictions:
        predictions = answer["predictions"]
        self.texts.inc(len(predictions))
        for label, times in Tally(x for each in predictions for x in each["labels"]).items():
            self.labels.labels(as_text(label)).inc(times)
        for each in predictions:
            if abstention := each["abstention"]:
                self.abstentions.labels(abstention["cause"]).inc()
        return answer


class Measured:
    """ASGI middleware that counts and times requests. Any path but `routes` is "other"."""

    def __init__(self, app: ASGIApp, metrics: Metrics, routes: Collection[str]) -> None:
        self.app, self.metrics, self.routes = app, metrics, routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        route = path if path in self.routes else "other"
        status, started = CLIENT_LEFT, time.perf_counter()

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self.app(scope, receive, noting_status)
        finally:
            self.metrics.requests.labels(route, status).inc()
            self.metrics.latency.labels(route).observe(time.perf_counter() - started)
