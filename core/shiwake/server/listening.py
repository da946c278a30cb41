"""Binds a port, and runs an app on it."""

import errno
import os
import socket
from typing import TYPE_CHECKING

from shiwake.errors import SettingsError

if TYPE_CHECKING:
    from fastapi import FastAPI

SECONDS_TO_FINISH = 10


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        *_, address = socket.getaddrinfo(host, port, family, socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (socket.gaierror, UnicodeError) as error:
        raise SettingsError(f"Cannot listen on {host!r}: there is no such host.") from error
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            cause = "it is in use. Choose another with --port, or any free one with --port 0"
        else:
            cause = os.strerror(error.errno or 0)
        raise SettingsError(f"Cannot listen on port {port} of {host}: {cause}.") from error
    # Connections inherit this. Without it, each response's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def url_of(listener: socket.socket) -> str:
    address, port, *_ = listener.getsockname()
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


def run(app: FastAPI, listener: socket.socket) -> None:
    """Serve until a signal comes. Requests under way are finished, and then it is raised again."""
    import uvicorn

    config = uvicorn.Config(
        app,
        access_log=False,  # A URL may hold a text.
        log_level="critical",
        http="h11",  # httptools is quicker, but would take headers of any size.
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=SECONDS_TO_FINISH,
    )
    uvicorn.Server(config).run([listener])
