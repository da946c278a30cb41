"""Sending the work that would go to local processes to a Dask cluster instead."""

import logging
import pickle
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from hashlib import blake2b
from importlib.util import find_spec
from typing import Any

from shiwake.errors import ClusterError, MissingDependencyError

WAIT_SECONDS = 10
POLL_SECONDS = 1
LOST = "The connection to the Dask scheduler was lost."

_current: ContextVar[Cluster | None] = ContextVar("cluster", default=None)
_one_task_at_a_time = threading.Lock()
"""Fitting is reproducible across processes, but not across a worker's threads."""


def current_cluster() -> Cluster | None:
    return _current.get()


@contextmanager
def on_cluster(scheduler: Any) -> Iterator[None]:
    """Inside this block, Dask's workers tokenize, predict and run folds. No result changes.

    Args:
        scheduler: Its address, such as "tcp://127.0.0.1:8786", or a `distributed.Client`.
    """
    if not find_spec("distributed"):
        raise MissingDependencyError(
            'A cluster needs the dask extra. In your clone of shiwake, run pip install ".[dask]"'
        )
    with ExitStack() as stack:
        client = scheduler
        if isinstance(scheduler, str):
            stack.enter_context(_without_logged_errors())
            client = stack.enter_context(_connect(scheduler))
        _await_worker(client)
        stack.callback(_current.reset, _current.set(Cluster(client, len(client.nthreads()) or 1)))
        yield


@contextmanager
def _without_logged_errors() -> Iterator[None]:
    """The client logs a lost connection with a traceback. The caller gets a `ClusterError`."""

    def is_mild(record: logging.LogRecord) -> bool:
        return record.levelno < logging.ERROR

    logger = logging.getLogger("distributed.client")
    logger.addFilter(is_mild)
    try:
        yield
    finally:
        logger.removeFilter(is_mild)


def _await_worker(client: Any) -> None:
    if client.status != "running":
        raise ClusterError(LOST)
    try:
        client.wait_for_workers(1, WAIT_SECONDS)
    except TimeoutError as error:
        raise ClusterError("The Dask scheduler has no workers. Start some.") from error
    except OSError as error:
        raise ClusterError(LOST) from error


def _connect(address: str) -> Any:
    from distributed import Client
    from distributed.comm import resolve_address

    try:
        resolve_address(address)  # A client that is given a malformed one is slow to give up.
        return Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ClusterError(f"No Dask scheduler answers at {address!r} ({error}).") from error


@dataclass
class Cluster:
    """All that a task needs is in the scheduler's graph, so a lost worker's tasks can run again.

    Attributes:
        shared: The future of the function that was sent last, so that a model is sent only once.
    """

    client: Any
    workers: int
    shared: Any = None

    def submitter(self, function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        """Send `function` to the cluster. The result maps an item to its future."""
        payload = _dumps(function)
        key = f"shiwake-{blake2b(payload, digest_size=16).hexdigest()}"
        if self.shared is None or self.shared.key != key:
            self.shared = self._submit(_loads, payload, key=key)
        shared = self.shared
        return lambda item: self._submit(_run_task, shared, _dumps(item), pure=False)

    def result(self, future: Any) -> Any:
        """Wait for a task, as long as there is a worker to run it."""
        while not future.done():
            with suppress(TimeoutError):
                future.exception(POLL_SECONDS)
            if not future.done():
                _await_worker(self.client)
        return future.result()

    def _submit(self, *task: Any, **options: Any) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.client.submit(*task, **options)


@contextmanager
def cluster_errors() -> Iterator[None]:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker
    from distributed.client import ClosedClientError
    from distributed.comm import CommClosedError

    try:
        yield
    except KilledWorker as error:
        raise ClusterError("Workers kept dying on the same task. Give them more memory.") from error
    except (CancelledError, ClosedClientError, CommClosedError) as error:
        raise ClusterError(LOST) from error


def _dumps(value: Any) -> bytes:
    """Pickle here, so that the scheduler needs no plugin and a worker can name one it lacks."""
    import cloudpickle

    try:
        payload: bytes = cloudpickle.dumps(value)
    except (pickle.PicklingError, TypeError) as error:
        raise ClusterError(f"A component cannot be sent to the cluster: {error}.") from error
    return payload


def _loads(payload: bytes) -> Any:
    try:
        return pickle.loads(payload)
    except ImportError as error:
        raise ClusterError(
            f"A worker lacks the module {error.name!r}. Install the same packages on every worker."
        ) from error


def _run_task(function: Callable[[Any], Any], item: bytes) -> Any:
    with _one_task_at_a_time:
        return function(_loads(item))
