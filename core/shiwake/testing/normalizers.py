"""The checks of the optional methods of text normalizers."""

from copy import deepcopy
from dataclasses import replace

from shiwake.explaining.alignment import trace
from shiwake.testing import behaviour
from shiwake.testing.outcomes import checks, require
from shiwake.testing.subjects import ModelSubject

odd_training_text = replace(
    behaviour.odd_training_text, applies=lambda subject: subject.has("fit_texts")
)


@checks(
    "fit_texts",
    "Set what it has learned to nothing in __init__, and make fit_texts replace all of that.",
    when=lambda subject: subject.has("fit_texts"),
)
def fit_texts(subject: ModelSubject) -> None:
    rows, questions = subject.examples.rows, subject.examples.questions
    once, twice = (deepcopy(subject.make().instance) for _ in range(2))
    for text in questions:  # `analyze` does this on a model that is not fitted.
        require(isinstance(once.normalize_text(text), str), "Before it learns, it gives no text")
    twice.fit_texts([f"{text}\n{each}" for text in questions for each in questions])
    once.fit_texts(list(rows))
    twice.fit_texts(list(rows))
    require(
        all(once.normalize_text(text) == twice.normalize_text(text) for text in questions),
        "It answers otherwise if it has learned from other texts before",
    )


@checks(
    "find_edits",
    "Give (start, end, replacement) for each change, in order and with no overlap.",
    when=lambda subject: subject.has("find_edits"),
)
def find_edits(subject: ModelSubject) -> None:
    for text in subject.questions:
        trace(text, subject.ready.analyzer.text_normalizers)
