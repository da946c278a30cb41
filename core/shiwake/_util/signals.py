"""Handling the signals that ask a process to stop."""

import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

HANG_UP = [signal.SIGHUP] if hasattr(signal, "SIGHUP") else []  # Windows has none.


class Stopped(KeyboardInterrupt):
    """Unwinds the stack. To die at once would leave workers and temporary files behind."""

    def __init__(self, number: int) -> None:
        self.number = number


def stopping_on_signals() -> AbstractContextManager[None]:
    """Inside this block SIGTERM raises `Stopped`, as does SIGHUP unless `nohup` has it ignored."""
    hang_up = [number for number in HANG_UP if signal.getsignal(number) != signal.SIG_IGN]
    return signal_handler([signal.SIGTERM, *hang_up], _stop)


def _stop(number: int, _frame: object) -> None:
    if signal.getsignal(signal.SIGTERM) is not _stop and number != signal.SIGTERM:
        signal.raise_signal(signal.SIGTERM)  # A server has taken that one, to finish its requests.
    elif not isinstance(sys.exception(), Stopped):  # A second signal would cut the clean-up short.
        raise Stopped(number)


@contextmanager
def signal_handler(numbers: Iterable[signal.Signals], handler: Any) -> Iterator[None]:
    """Use a handler inside this block, unless Python could not put the old one back."""
    is_main = threading.current_thread() is threading.main_thread()
    with ExitStack() as stack:
        for number in numbers:
            if is_main and signal.getsignal(number) is not None:
                stack.callback(signal.signal, number, signal.signal(number, handler))
        yield
