"""Checks, their outcomes, and the assertions that they make."""

import functools
import os
import reprlib
import traceback
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

from shiwake.data.features import Block
from shiwake.data.rows import Rows
from shiwake.errors import MissingDependencyError, ShiwakeError

OUR_FILES = (f"{Path(__file__).parent.parent}{os.sep}", functools.__file__)
TOLERANCE = 1e-4
"""SparseRow agree if they differ by less than this, or than this share of the greatest in a row."""


class Fault(Exception):
    """What a check saw that the contract forbids."""


class Skip(Exception):
    """Why a check can say nothing this time."""


@dataclass(frozen=True)
class Outcome:
    """The result of one check.

    Attributes:
        message: What went wrong and what to fix, or why the check was skipped.
        error: The exception behind a failure, if there was one.
    """

    check: str
    status: Literal["passed", "failed", "skipped"]
    message: str = ""
    error: BaseException | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Check:
    """A test that raises if its subject fails, with the advice to give then."""

    name: str
    advice: str
    applies: Callable[[Any], object]
    test: Callable[[Any], object]

    def run(self, subject: Any) -> Outcome:
        try:
            # So few rows draw warnings, which a test runner may have been told to raise.
            with warnings.catch_warnings(action="ignore"):
                self.test(subject)
        except Skip as reason:
            return Outcome(self.name, "skipped", str(reason))
        except MissingDependencyError:
            raise
        except Exception as error:
            return self.failure(error)
        return Outcome(self.name, "passed")

    def failure(self, error: Exception) -> Outcome:
        cause = error.__cause__ if isinstance(error, Fault) else error
        return Outcome(self.name, "failed", f"{format_fault(error)} {self.advice}", cause)


def checks(
    name: str, advice: str, *, when: Callable[[Any], object] = lambda subject: True
) -> Callable[[Callable[[Any], object]], Check]:
    """Make a function into a check."""
    return lambda test: Check(name, advice, when, test)


def require(condition: object, fault: str) -> None:
    if not condition:
        raise Fault(fault)


def format_fault(error: Exception) -> str:
    """An error as a sentence. An unexpected one comes with its file and line."""
    sentence = " ".join(str(error).split()).rstrip(".")
    if isinstance(error, Fault | ShiwakeError):
        return sentence if sentence.endswith("?") else f"{sentence}."
    frames = traceback.extract_tb(error.__traceback__)
    outside = [frame for frame in frames if not frame.filename.startswith(OUR_FILES)]
    # The first file beyond the core is the plugin's. Later ones are the libraries that it calls.
    own = [frame for frame in outside if frame.filename == outside[0].filename]
    where = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"It raised {type(error).__name__}: {sentence}{where}."


class SparseRow(dict[str, float]):
    """A row's features or scores, by their descriptions. Those left out are 0."""


def features_in(block: Block) -> list[SparseRow]:
    names, values = [f"column {column}" for column in block.columns], block.values.tolist()
    return [
        SparseRow(zip(names[start:end], values[start:end], strict=True))
        for start, end in pairwise(block.offsets)
    ]


def require_same(rows: Rows, expected: Sequence[Any], actual: Sequence[Any], when: str) -> None:
    """Raise a fault that shows the first difference, which appeared `when`."""
    require(len(actual) == len(rows), f"It gave {len(actual)} answers for {len(rows)} texts {when}")
    for text, first, second in zip(rows, expected, actual, strict=True):
        if difference := _difference(first, second):
            raise Fault(f"For {reprlib.repr(text)}, {difference} {when}")


def _difference(first: Any, second: Any) -> str | None:
    if first == second:
        return None
    if isinstance(first, SparseRow):
        allowed = TOLERANCE * max([1, *map(abs, first.values())])
        pairs = [(name, first.get(name, 0), second.get(name, 0)) for name in first | second]
        name, one, other = max(pairs, key=lambda pair: abs(pair[1] - pair[2]))
        return f"{name} is {one:.6g}, but {other:.6g}" if abs(one - other) > allowed else None
    if isinstance(first, list):  # Show long lists from where they first differ.
        alike = [one == other for one, other in zip(first, second, strict=False)]
        start = max(0, [*alike, False].index(False) - 2)
        first, second = first[start:], second[start:]
    return f"it gives {reprlib.repr(first)}, but {reprlib.repr(second)}"
