"""The checks that every kind of component faces."""

import pickle
from collections.abc import Callable
from dataclasses import fields
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from shiwake._util.parallel import in_processes
from shiwake._util.signatures import parameters_of
from shiwake.config.factory import options_of
from shiwake.config.specs import split_spec
from shiwake.data.rows import Rows
from shiwake.errors import MissingDependencyError
from shiwake.model import load
from shiwake.storage.archive import read_archive
from shiwake.testing.outcomes import Fault, Skip, checks, described
from shiwake.testing.sample_data import ODD, with_texts
from shiwake.testing.subjects import Stage, Subject

NEAR_MISS = 0.85


@checks("contract", "Mend this first: the other checks need it to work on ordinary text.")
def contract(subject: Subject) -> None:
    subject.answer(subject.ready, subject.examples.questions)


@checks("spelling", "Under another name, shiwake does not see it. Rename it, or make it private.")
def spelling(subject: Subject) -> None:
    component = subject.unfitted
    known = [each.name for each in fields(component.capabilities)]
    undeclared = [
        name for name in [*known, "get_state", "set_state"] if name not in dir(component.instance)
    ]
    options = parameters_of(type(component.instance)).defaults
    for name in dir(component.instance):
        if name not in known and name not in options and name == name.strip("_"):
            for meant in get_close_matches(name, undeclared, 1, NEAR_MISS):
                raise Fault(f"It has {name!r}. Did you mean {meant!r}?")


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
            raise Fault(f"It failed on {description}, {text[:30]!a}. {described(error)}") from error


@checks(
    "odd training text",
    "Training rows can be empty or odd too. Pass over what cannot be learned from.",
)
def odd_training_text(subject: Stage) -> None:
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
    subject.require_steady()
    subject.require_same(partial(subject.answer, subject.prepare()), "when it is made anew")


@checks(
    "batch against single",
    "A text's answer must not depend on the others in its batch. Take statistics in fit, and "
    "keep the rows in order.",
)
def batch_against_single(subject: Subject) -> None:
    subject.require_same(partial(_one_by_one, subject), "when it comes alone")


def _one_by_one(subject: Subject, rows: Rows) -> list[Any]:
    singles = (rows.take([row]) for row in range(len(rows)))
    return [answer for single in singles for answer in subject.answer(subject.ready, single)]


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
def save_and_load(subject: Stage) -> None:
    given = split_spec(subject.spec)[0]
    if not isinstance(given, str) and options_of(given) is None:
        raise Skip("This object does not keep its options as attributes. Check it by name.")
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.shiwake")
        subject.model.save(path)
        try:
            loaded = load(path, registry=subject.registry, trusted=_foreign_types(path))
        except MissingDependencyError as error:
            raise Fault(str(error)) from error
        subject.require_same(partial(subject.answer, loaded.pipeline_), "after saving and loading")


def _foreign_types(path: Path) -> set[str]:
    """Those of the scikit-learn estimators in a file, which was written just now."""
    estimators = [data for name, data in read_archive(path)[1].items() if name.endswith(".skops")]
    if not estimators:
        return set()
    import skops.io

    types = {name for data in estimators for name in skops.io.get_untrusted_types(data=data)}
    classes = [type(skops.io.loads(data, trusted=list(types))) for data in estimators]
    return types | {f"{each.__module__}.{each.__name__}" for each in classes}
