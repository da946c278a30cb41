"""Progress of long work, for whoever wants to show it."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, int, int], None]
"""Called with what is being done, the steps finished, and the steps in all."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_logger = logging.getLogger("shiwake")


@contextmanager
def watch_progress(listener: Listener | None) -> Iterator[None]:
    """Send the progress of the work inside this block to a listener, or to nobody."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def track[T](steps: Iterable[T], activity: str, total: int) -> Iterator[T]:
    """Pass the steps through, telling the listener and the log of each."""
    listener = _listener.get()

    def tell(done: int) -> None:
        _logger.debug("%s: %d of %d", activity, done, total)
        if listener:
            listener(activity, done, total)

    tell(0)
    for done, step in enumerate(steps, 1):
        yield step
        tell(done)
