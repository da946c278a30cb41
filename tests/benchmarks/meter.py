"""Time and memory of this process and its workers, as Linux reports them."""

import os
import re
import resource
import time
from multiprocessing import active_children
from pathlib import Path
from statistics import median
from typing import NamedTuple

MOST_RUNS = 5
ENOUGH_SECONDS = 5


class Cost(NamedTuple):
    """Seconds, and the bytes at the peak and above what was in use before."""

    wall: float
    cpu: float
    peak: int
    added: int


def measure(work):
    """The median cost of `work()`, which is repeated while that is quick, and its last result."""
    walls, cpus, peaks = [], [], []
    before = _memory("VmRSS")
    while len(walls) < MOST_RUNS and sum(walls) < ENOUGH_SECONDS:
        result = None  # No run should pay for freeing the one before.
        cpu, wall = _cpu_seconds(), time.perf_counter()
        result = work()
        walls.append(time.perf_counter() - wall)
        cpus.append(_cpu_seconds() - cpu)
        peaks.append(_memory("VmHWM"))
    return Cost(median(walls), median(cpus), peaks[0], peaks[0] - before), result


def _workers():
    return [Path(f"/proc/{worker.pid}") for worker in active_children()]


def _cpu_seconds():
    # A pool's workers outlive their work, so the count of finished children misses them.
    fields = [(worker / "stat").read_text().rpartition(")")[2].split() for worker in _workers()]
    running = sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")
    finished = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + running + finished.ru_utime + finished.ru_stime


def _memory(field):
    statuses = ((each / "status").read_text() for each in [Path("/proc/self"), *_workers()])
    return 1024 * sum(int(re.search(rf"{field}:\s*(\d+)", status)[1]) for status in statuses)
