"""The check that a component can be called from several threads at once."""

import sys
import threading
import time
from collections.abc import Callable, Set
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from types import FrameType
from typing import Any

import numpy as np

from shiwake.data.rows import Rows
from shiwake.testing.answers import require_same
from shiwake.testing.outcomes import checks
from shiwake.testing.subjects import Subject

THREADS = 4
ROUNDS = 3
MOST_PAUSES = 200


@checks(
    "threads",
    "Several threads call one component at once. Keep working values in local variables, and "
    "give an engine that is not thread-safe a lock or a threading.local.",
)
def threads(subject: Subject) -> None:
    subject.skip_unless_steady()
    rows, ready = subject.examples.questions, subject.ready
    modules = {each.__module__ for each in type(subject.unfitted.instance).__mro__}
    # Each thread starts at another row, so that whatever they share gets mixed up.
    turns = [rows.take(np.roll(range(len(rows)), turn)) for turn in range(THREADS)]
    start = threading.Barrier(THREADS)

    def ask_with_the_others(turn: Rows) -> list[list[Any]]:
        start.wait()
        sys.settrace(_giving_way(modules))  # It holds for this thread alone.
        return [subject.answer(ready, turn) for _ in range(ROUNDS)]

    with ThreadPoolExecutor(THREADS) as pool:
        results = list(pool.map(ask_with_the_others, turns))
    for turn, attempts in zip(turns, results, strict=True):
        expected = subject.answer(ready, turn)
        for actual in attempts:
            require_same(turn, expected, actual, "while other threads call it")


def _giving_way(modules: Set[str]) -> Callable[[FrameType, str, Any], Any]:
    """A trace function that lets other threads run between the lines of these modules.

    Left alone, Python switches threads so seldom that a few short calls would never meet.
    """
    pauses = count()

    def trace(frame: FrameType, event: str, argument: Any) -> Any:
        if frame.f_globals.get("__name__") not in modules:
            return None
        if next(pauses) < MOST_PAUSES:
            time.sleep(1e-6)
        else:
            sys.settrace(None)
        return trace

    return trace
