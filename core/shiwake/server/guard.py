"""Checks each request's host and size, and logs failures without quoting the request."""

import asyncio
import logging
import re
import traceback
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from shiwake._util.wording import listed, shortened
from shiwake.writing.values import as_json

LONGEST_DETAIL = 500
LINGER_SECONDS = 2

log = logging.getLogger("shiwake.server")


def error_response(status: int, cause: str, code: str = "invalid", **values: object) -> Response:
    """The cause is in English. From the code and its values, a page words it for its reader."""
    body = as_json({"detail": shortened(cause, LONGEST_DETAIL), "code": code, "values": values})
    return Response(body, status, media_type="application/json")


@lru_cache(maxsize=64)
def _is_loopback(address: str) -> bool:
    try:
        return ip_address(address).is_loopback
    except ValueError:
        return False


class Guard:
    """ASGI middleware. The app behind it is given each body whole."""

    def __init__(self, app: ASGIApp, max_bytes: int, allowed_hosts: Iterable[str]) -> None:
        self.app, self.max_bytes = app, max_bytes
        self.hosts = {"localhost", *map(_host_name, allowed_hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        if int(headers.get("content-length", 0)) > self.max_bytes:
            return await self._refuse_size(receive, send, more_body=True)
        body, more_body = bytearray(), True
        while more_body:
            message = await receive()
            if message["type"] == "http.disconnect":
                return None
            body += message.get("body", b"")
            more_body = message.get("more_body", False)
            if len(body) > self.max_bytes:
                return await self._refuse_size(receive, send, more_body=more_body)

        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def whole() -> Message:
            return unread.pop() if unread else await receive()

        app = self._check_host(scope, headers.get("host", "localhost")) or self.app
        try:
            return await app(scope, whole, send)
        except Exception as error:
            # The message of an error may quote a text. Its traceback cannot.
            frames = "".join(traceback.format_tb(error.__traceback__))
            log.error("A request failed with %s, at:\n%s", type(error).__name__, frames.rstrip())
        failure = error_response(500, "The server failed. Its log says where.", "failed")
        return await failure(scope, whole, send)

    def _check_host(self, scope: Scope, host: str) -> Response | None:
        """Refuse DNS rebinding, in which a web page points a name of its own at loopback."""
        address, _ = scope.get("server") or ("", None)
        name = _host_name(host)
        if not _is_loopback(address) or name in self.hosts or re.fullmatch(r"[\d.]+|\[.*\]", name):
            return None
        return error_response(
            403,
            f"This server does not answer to the host {listed([name])}. "
            "Allow it with --allow-host (allowed_hosts= in Python).",
            "host_not_allowed",
        )

    async def _refuse_size(self, receive: Receive, send: Send, *, more_body: bool) -> None:
        cause = f"The body is past the limit of {self.max_bytes:,} bytes."
        response = error_response(413, cause, "too_large", limit=self.max_bytes)
        headers = [*response.raw_headers, (b"connection", b"close")]
        await send({"type": "http.response.start", "status": 413, "headers": headers})
        await send({"type": "http.response.body", "body": response.body, "more_body": True})
        # Many clients read nothing until they have sent all, and would see only a broken pipe.
        with suppress(TimeoutError):
            async with asyncio.timeout(LINGER_SECONDS):
                while more_body:
                    more_body = (await receive()).get("more_body", False)
        await send({"type": "http.response.body"})


def _host_name(host: str) -> str:
    return re.sub(r":\d*$", "", host).lower()
