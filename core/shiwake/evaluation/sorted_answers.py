"""Answers in order of confidence, by an external merge sort."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.scratch import Scratch

RUN = 2**18
"""This many answers are sorted at a time. If there are more, the sorted runs wait on disk."""
SPLITTERS_PER_RUN = 256

LEVEL = np.dtype([("confidence", np.float64), ("answers", np.int64), ("right", np.int64)])
"""A confidence, how many answers have it, and how many of those are right."""


class SortedAnswers:
    """Takes answers a batch at a time, and goes through them all, surest first, in fixed memory."""

    def __init__(self) -> None:
        self.count = 0
        self._latest = [np.empty(0, LEVEL)]
        self._spilled = 0
        self._disk: Scratch | None = None
        self._run_ends = [0]
        self._splitters: list[Array] = []

    def add(self, confidence: Array, right: Array) -> None:
        if self.count - self._spilled >= RUN:
            self._spill()
        levels = np.ones(len(right), LEVEL)
        levels["confidence"], levels["right"] = confidence, right
        self._latest.append(levels)
        self.count += len(right)

    def thresholds(self) -> Iterator[tuple[Array, Array, Array]]:
        """In pieces: each confidence, falling, the answers that reach it, and the right ones."""
        accepted_before = right_before = 0
        for rising in self._ranges():
            # A threshold cannot part equal confidences, nor accept a row that has none.
            levels = rising[rising["confidence"] > 0][::-1]
            accepted = accepted_before + levels["answers"].cumsum()
            right = right_before + levels["right"].cumsum()
            yield levels["confidence"], accepted, right
            accepted_before += levels["answers"].sum()
            right_before += levels["right"].sum()

    def _spill(self) -> None:
        run = _merged(self._latest)
        self._latest, self._spilled = [np.empty(0, LEVEL)], self.count
        self._disk = self._disk or Scratch()
        self._disk.append(run.tobytes())
        self._run_ends.append(self._run_ends[-1] + len(run))
        self._splitters.append(run["confidence"][:: max(1, RUN // SPLITTERS_PER_RUN)].copy())

    def _ranges(self) -> Iterator[Array]:
        """The levels in each range of confidence, from the highest range down."""
        if self._disk is None:
            yield _merged(self._latest)
            return
        self._spill()
        # Between two edges there are about as many levels as in one run.
        edges = [*np.sort(np.concatenate(self._splitters))[::SPLITTERS_PER_RUN], np.inf]
        cuts = [
            start + np.searchsorted(self._load(start, end)["confidence"], edges)
            for start, end in pairwise(self._run_ends)
        ]
        for at in reversed(range(len(edges) - 1)):
            yield _merged([self._load(*cut[at : at + 2].tolist()) for cut in cuts])

    def _load(self, start: int, end: int) -> Array:
        assert self._disk is not None
        size = LEVEL.itemsize
        return np.frombuffer(self._disk.read(start * size, (end - start) * size), LEVEL)


def _merged(parts: list[Array]) -> Array:
    """One level for each distinct confidence, rising."""
    levels = np.concatenate(parts)
    distinct, places = np.unique(levels["confidence"], return_inverse=True)
    merged = np.empty(len(distinct), LEVEL)
    merged["confidence"] = distinct
    for count in ("answers", "right"):
        merged[count] = np.bincount(places, levels[count])
    return merged
