"""The checks that apply to every kind of component."""

import pickle
import sys
import threading
import time
from collections.abc import Callable, Set
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from difflib import get_close_matches
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from types import FrameType
from typing import Any, get_args

import numpy as np

from shiwake._util.parallel import in_processes
from shiwake._util.signatures import parameters_of
from shiwake.config.factory import options_of
from shiwake.config.specs import split_spec
from shiwake.data.rows import Rows
from shiwake.errors import MissingDependencyError
from shiwake.model import load
from shiwake.storage.archive import read_archive
from shiwake.testing.fixtures import ODD, with_texts
from shiwake.testing.outcomes import Fault, Skip, checks, format_fault, require, require_same
from shiwake.testing.subjects import ModelSubject, Subject

NEAR_MISS = 0.85
THREADS = 4
ROUNDS = 3
MOST_PAUSES = 200


@checks("contract", "Mend this first: the other checks need it to work on ordinary text.")
def contract(subject: Subject) -> None:
    subject.answer(subject.ready, subject.examples.questions)


@checks("spelling", "Correct it or, if it is not meant for shiwake, start it with an underscore.")
def spelling(subject: Subject) -> None:
    component, names = subject.unfitted, dir(subject.unfitted.instance)
    known = [*vars(component.capabilities), "notes", "get_state", "set_state"]
    options = parameters_of(type(component.instance)).defaults
    faults = [
        f"It has {name!r}. Did you mean {meant!r}?"
        for name in names
        if name not in known and name not in options and name == name.strip("_")
        for meant in get_close_matches(name.lower().removeprefix("is_"), known, 1, NEAR_MISS)
        if meant not in names
    ]
    for each in fields(component.capabilities):
        value = getattr(component.capabilities, each.name)
        is_flag = isinstance(each.default, bool)
        if (is_flag and value not in (True, False, None)) or (
            isinstance(value, str) and not {value, str} & set(get_args(each.type))
        ):
            faults.append(f"Its {each.name} cannot be {value!r}.")
    require(not faults, " ".join(faults))


@checks(
    "odd text",
    "Any string can arrive, and any field can be None. Give an empty or neutral answer "
    "instead of raising.",
)
def odd_text(subject: Subject) -> None:
    for description, text in ODD.items():
        try:
            subject.answer(subject.ready, subject.alone(text))
        except Exception as error:
            raise Fault(
                f"It failed on {description}, {text[:30]!a}. {format_fault(error)}"
            ) from error


@checks(
    "odd training text",
    "Training rows can be empty or odd too. Pass over what cannot be learned from.",
)
def odd_training_text(subject: ModelSubject) -> None:
    rows, labels = subject.examples.rows, subject.examples.labels.tolist()
    its_labels = [labels[row % len(labels)] for row in range(len(ODD))]
    model = subject.unfitted_model().fit(with_texts(rows, [*ODD.values()]), labels + its_labels)
    subject.answer(model.pipeline_, subject.examples.questions)


@checks(
    "determinism",
    "Keep nothing from one call to the next, and draw random numbers only from a generator that "
    "is seeded by a factory parameter called random_state.",
)
def determinism(subject: Subject) -> None:
    subject.require_repeatable()
    subject.require_same(partial(subject.answer, subject.prepare()), "when it is made anew")


@checks(
    "batch against single",
    "A text's answer must not depend on the others in its batch. Take statistics in fit, and "
    "keep the rows in order.",
)
def batch_against_single(subject: Subject) -> None:
    def one_by_one(rows: Rows) -> list[Any]:
        singles = (rows.take([row]) for row in range(len(rows)))
        return [answer for single in singles for answer in subject.answer(subject.ready, single)]

    subject.require_same(one_by_one, "when it comes alone")


@checks(
    "pickling",
    "Define its class at the top of a module. Leave locks, lambdas, open files and engines out "
    "in __getstate__, and make them again when they are needed.",
)
def pickling(subject: Subject) -> None:
    copy = pickle.loads(pickle.dumps(subject.ready))
    subject.require_same(partial(subject.answer, copy), "after pickling")


@checks(
    "another process",
    "Keep what it learns on the component, not in its class or module. hash() of a string and "
    "the order of a set differ in each process: use zlib.crc32, and sorted().",
)
def another_process(subject: Subject) -> None:
    try:
        pickled = pickle.dumps(subject.ready)
    except Exception:
        raise Skip("It cannot be pickled.") from None

    def ask(rows: Rows) -> list[Any]:
        tasks = [rows, None]  # A single task would stay in this process.
        answers, _ = in_processes(partial(_unpickle_and_ask, subject.answer, pickled), tasks, 2)
        return answers

    subject.require_same(ask, "in another process")


def _unpickle_and_ask(
    answer: Callable[[Any, Rows], list[Any]], pickled: bytes, rows: Rows | None
) -> list[Any]:
    if rows is None:
        return []
    try:
        ready = pickle.loads(pickled)
    except (ImportError, AttributeError) as error:  # As for a class in a script or a test.
        raise Skip(f"Only this process can import it ({error}).") from None
    return answer(ready, rows)


@checks(
    "save and load",
    "A model file keeps its options and what it learned, as plain data. get_state must give all "
    "that it learned, and set_state must put all of it back.",
)
def save_and_load(subject: ModelSubject) -> None:
    given = split_spec(subject.spec)[0]
    if not isinstance(given, str) and options_of(given) is None:
        raise Skip("This object does not keep its options as attributes. Check it by name.")
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.shiwake")
        subject.model.save(path)
        try:
            loaded = load(path, registry=subject.registry, trusted=_estimator_types(path))
        except MissingDependencyError as error:
            raise Fault(str(error)) from error
        subject.require_same(partial(subject.answer, loaded.pipeline_), "after saving and loading")


def _estimator_types(path: Path) -> set[str]:
    """Those of the scikit-learn estimators in a file, which was written just now."""
    estimators = [data for name, data in read_archive(path)[1].items() if name.endswith(".skops")]
    if not estimators:
        return set()
    import skops.io

    types = {name for data in estimators for name in skops.io.get_untrusted_types(data=data)}
    classes = [type(skops.io.loads(data, trusted=list(types))) for data in estimators]
    return types | {f"{each.__module__}.{each.__name__}" for each in classes}


@checks(
    "threads",
    "Several threads call one component at once. Keep working values in local variables, and "
    "give an engine that is not thread-safe a lock or a threading.local.",
)
def threads(subject: Subject) -> None:
    subject.skip_unless_repeatable()
    rows, ready = subject.examples.questions, subject.ready
    modules = {each.__module__ for each in type(subject.unfitted.instance).__mro__}
    # Each thread starts at another row, so that whatever they share gets mixed up.
    rotations = [rows.take(np.roll(range(len(rows)), shift)) for shift in range(THREADS)]
    start = threading.Barrier(THREADS)

    def call_concurrently(rotation: Rows) -> list[list[Any]]:
        start.wait()
        sys.settrace(_switching_tracer(modules))  # It holds for this thread alone.
        return [subject.answer(ready, rotation) for _ in range(ROUNDS)]

    with ThreadPoolExecutor(THREADS) as pool:
        results = list(pool.map(call_concurrently, rotations))
    for rotation, attempts in zip(rotations, results, strict=True):
        expected = subject.answer(ready, rotation)
        for actual in attempts:
            require_same(rotation, expected, actual, "while other threads call it")


def _switching_tracer(modules: Set[str]) -> Callable[[FrameType, str, Any], Any]:
    """A trace function that lets other threads run between the lines of these modules.

    Left alone, Python switches threads so seldom that a few short calls would never interleave.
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
