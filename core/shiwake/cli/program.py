"""How every command warns, fails and stops."""

import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from shiwake.cli.terminal import note, settle_streams
from shiwake.errors import ShiwakeError, ShiwakeWarning

_STOPPED_BY_SIGNAL = 128  # Shells add the signal's number to this.


class Program(click.Group):
    """Runs a command so that nothing a user does ends in a traceback.

    A closed pipe is left to click, which ends quietly.
    """

    def invoke(self, ctx: click.Context) -> Any:
        settle_streams()
        try:
            with _plain_warnings(), _unwinding_when_terminated():
                return super().invoke(ctx)
        except ShiwakeError as error:
            note(f"Error: {error}")
            ctx.exit(1)
        except MemoryError:
            note("Error: There is not enough memory. Use fewer rows, labels or features.")
            ctx.exit(1)
        except KeyboardInterrupt:
            note("Interrupted.")
            ctx.exit(_STOPPED_BY_SIGNAL + signal.SIGINT)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # The order of use helps more than the alphabet.


@contextmanager
def _plain_warnings() -> Iterator[None]:
    with warnings.catch_warnings(action="default", category=ShiwakeWarning):
        warnings.showwarning = lambda message, *_, **__: note(f"Warning: {message}")
        yield


@contextmanager
def _unwinding_when_terminated() -> Iterator[None]:
    """Python's default is to die at once, which would leave workers and draft files behind."""
    previous = signal.signal(
        signal.SIGTERM, lambda number, _: sys.exit(_STOPPED_BY_SIGNAL + number)
    )
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
