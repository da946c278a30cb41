"""Progress of long work, for whoever wants to show it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, int, int], None]
"""Called with what is being done, the steps finished, and the steps in all."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def watch_progress(listener: Listener | None) -> Iterator[None]:
    """Send the progress of the work inside this block to a listener, or to nobody."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def track[T](steps: Iterable[T], activity: str, total: int) -> Iterator[T]:
    """Pass the steps through, telling the listener of each."""
    listener = _listener.get()
    if listener is None:
        yield from steps
        return
    listener(activity, 0, total)
    for done, step in enumerate(steps, 1):
        yield step
        listener(activity, done, total)
