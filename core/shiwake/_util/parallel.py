"""Spreading work over threads and processes. No result depends on how it was spread."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from shiwake._util.arrays import Array, offsets_of
from shiwake._util.cluster import Cluster, cluster_errors, current_cluster
from shiwake._util.signals import HANG_UP, signal_handler

_THREAD_NAME = "shiwake"


@cache
def _cores() -> int:
    import joblib

    return int(joblib.cpu_count())


def count_workers(n_jobs: int | None) -> int:
    """None and -1 mean every core, -2 all but one, and so on."""
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    return max(1, _cores() + 1 + (n_jobs or -1))


def split_runs(offsets: Array, size: int) -> list[tuple[int, int]]:
    """Group consecutive runs into `(first, end)` ranges that cover about `size` items each."""
    runs = len(offsets) - 1
    total = int(offsets[-1])
    if total <= size:
        return [(0, runs)]
    cuts = np.linspace(0, total, -(-total // size), endpoint=False)[1:]
    return list(pairwise(sorted({0, *np.searchsorted(offsets, cuts).tolist(), runs})))


def split_texts(texts: list[str], size: int) -> list[tuple[int, int]]:
    """Group consecutive texts into `(first, end)` ranges of about `size` characters.

    They are smaller if that gives each of a cluster's workers one.
    """
    if len(texts) < 2:
        return [(0, len(texts))]
    offsets = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    if cluster := current_cluster():
        size = min(size, -(-int(offsets[-1]) // cluster.workers))
    return split_runs(offsets, size)


def in_threads[T, R](
    function: Callable[[T], R], items: Iterable[T], count: int, n_jobs: int | None
) -> Iterable[R]:
    """Map a function that releases the GIL over `count` items, submitting only a few ahead."""
    nested = count > 1 and threading.current_thread().name.startswith(_THREAD_NAME)
    if count < 2 or nested or count_workers(n_jobs) < 2:
        return map(function, items)
    return _in_pool(function, items, count_workers(n_jobs))


def _in_pool[T, R](function: Callable[[T], R], items: Iterable[T], workers: int) -> Iterator[R]:
    # joblib polls for results, which costs more than many of these tasks do.
    from concurrent.futures import Future, ThreadPoolExecutor

    pool = ThreadPoolExecutor(workers, _THREAD_NAME)
    try:
        futures = (pool.submit(function, item) for item in items)
        yield from map(Future.result, _prefetch(futures, workers))
    finally:
        pool.shutdown(cancel_futures=True)


def _map_on_cluster[T, R](
    cluster: Cluster, function: Callable[[T], R], items: Iterable[T]
) -> Iterator[R]:
    with cluster_errors():
        futures = map(cluster.submitter(function), items)
        yield from map(cluster.result, _prefetch(futures, 2 * cluster.workers))


def _prefetch[T](futures: Iterable[T], count: int) -> Iterator[T]:
    """Yield the futures in order, keeping `count` more submitted."""
    pending: deque[T] = deque()
    for future in futures:
        pending.append(future)
        if len(pending) > count:
            yield pending.popleft()
    while pending:
        yield pending.popleft()


def in_processes[T, R](
    function: Callable[[T], R], items: Sequence[T], n_jobs: int | None
) -> Iterable[R]:
    """Map a function over items in joblib's workers, or in the cluster's if there is one."""
    if cluster := current_cluster():
        return _map_on_cluster(cluster, function, items)
    workers = min(len(items), count_workers(n_jobs))
    # A forked child inherits joblib's record of its parent's workers, and would wait for them.
    if workers < 2 or _pool_owner() != os.getpid():
        return map(function, items)
    import joblib

    run = joblib.Parallel(
        workers,
        backend="loky",
        return_as="generator",
        batch_size=1,
        initializer=_exit_with_parent,
        initargs=(os.getpid(),),
    )
    # Workers inherit this, and leave it to this process to stop them. Otherwise they answer Ctrl-C
    # or a closed terminal with tracebacks. The price is that one during their launch is missed.
    with signal_handler([signal.SIGINT, *HANG_UP], signal.SIG_IGN):
        results: Iterable[R] = run(joblib.delayed(function)(item) for item in items)
    return results


@cache
def _pool_owner() -> int:
    return os.getpid()


def _exit_with_parent(parent: int) -> None:
    """A parent that is killed cannot stop its workers, which would idle for minutes."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
