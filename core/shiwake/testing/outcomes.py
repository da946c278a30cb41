"""What a check is, and what comes of it."""

import functools
import os
import traceback
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from shiwake.errors import MissingDependencyError, ShiwakeError

OUR_FILES = (f"{Path(__file__).parent.parent}{os.sep}", functools.__file__)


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
        return Outcome(self.name, "failed", f"{described(error)} {self.advice}", cause)


def checks(
    name: str, advice: str, *, when: Callable[[Any], object] = lambda subject: True
) -> Callable[[Callable[[Any], object]], Check]:
    """Make a function into a check."""
    return lambda test: Check(name, advice, when, test)


def require(condition: object, fault: str) -> None:
    if not condition:
        raise Fault(fault)


def described(error: Exception) -> str:
    """An error as a sentence. One that nobody meant to raise comes with its place."""
    sentence = " ".join(str(error).split()).rstrip(".")
    if isinstance(error, Fault | ShiwakeError):
        return sentence if sentence.endswith("?") else f"{sentence}."
    frames = traceback.extract_tb(error.__traceback__)
    outside = [frame for frame in frames if not frame.filename.startswith(OUR_FILES)]
    # The first file beyond the core is the plugin's. Later ones are the libraries that it calls.
    places = [
        f" ({Path(frame.filename).name}, line {frame.lineno})"
        for frame in outside
        if frame.filename == outside[0].filename
    ]
    return f"It raised {type(error).__name__}: {sentence}{''.join(places[-1:])}."
