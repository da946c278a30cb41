"""`shiwake serve`"""

import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click

from shiwake.cli.options import (
    count_option,
    min_confidence_option,
    model_options,
    port_option,
    warn_if_given,
)
from shiwake.cli.terminal import note, progress, say, warn
from shiwake.server import Limits, create_app


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # A closed terminal must not stop the serving.
            (warn if record.levelno == logging.WARNING else note)(record.getMessage())


@click.command()
@model_options
@port_option(default=8000)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="Where to listen. 0.0.0.0 lets other machines in.",
)
@click.option(
    "--allow-host",
    "allowed_hosts",
    multiple=True,
    metavar="NAME",
    help="Answer on loopback to this name too, as behind a proxy. Repeatable.",
)
@min_confidence_option("text")
@count_option("--max-bytes", default=Limits.max_bytes, help="The largest body of a request.")
@count_option("--max-texts", default=Limits.max_texts, help="The most texts in a request.")
@count_option(
    "--max-explained",
    default=Limits.max_explained,
    help="The most characters to explain in a request; a tenth if not linear.",
)
def serve(
    model_file: Path,
    trust: Sequence[str],
    port: int,
    host: str,
    allowed_hosts: Sequence[str],
    min_confidence: float | None,
    **limits: int,
) -> None:
    """Prints its address once it is ready. POST {"texts": [...]} to /predict or /explain there.

    When the model's file is replaced, it serves the new model without a restart.
    """
    from ipaddress import ip_address

    from shiwake.server.listening import listen, run, url_of

    with listen(host, port) as listener:
        with progress("Warming up"):
            app = create_app(
                model_file,
                min_confidence=min_confidence,
                limits=Limits(**limits),
                allowed_hosts=allowed_hosts,
                trusted=trust,
            )
        address = ip_address(listener.getsockname()[0])
        if not (address.is_loopback or address.is_unspecified):
            warn_if_given("away from loopback", "allowed_hosts")
        if not address.is_loopback:
            warn("Anyone who can reach this port can use the model. It has no password.")
        note(f"Serving {model_file}. Ctrl-C stops it.")
        log = logging.getLogger("shiwake.server")
        log.setLevel(logging.INFO)
        log.addHandler(_Notes())
        say(url_of(listener))
        run(app, listener)
