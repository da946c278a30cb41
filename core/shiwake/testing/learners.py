"""The checks that vectorizers, selectors and classifiers share: the forms that data comes in."""

import numpy as np

from shiwake._util.arrays import Array
from shiwake.errors import SettingsError
from shiwake.testing.outcomes import checks, require
from shiwake.testing.stand_ins import STAND_IN
from shiwake.testing.subjects import Stage


def takes_features(subject: Stage) -> bool:
    return subject.kind != "classifier" or subject.unfitted.capabilities.takes != "rows"


def _gets_tables_of_labels(subject: Stage) -> bool:
    return subject.kind != "classifier" or subject.has("multilabel")


@checks(
    "multi-label",
    "For multi-label data, labels is a 2-D array of booleans with a column for each label. "
    "A classifier that cannot take that leaves out multilabel = True; any other component "
    "raises shiwake.SettingsError.",
    when=_gets_tables_of_labels,
)
def multilabel(subject: Stage) -> None:
    labels = subject.examples.labels
    table = labels[:, None] == np.unique(labels)
    table[::3, 0] = True
    try:
        model = subject.fit(table)
    except SettingsError:
        if subject.kind == "classifier":
            raise
    else:
        model.assess(subject.examples.questions)


@checks(
    "dense features",
    "When every block is dense, as embeddings are, features is a NumPy array and not a SciPy "
    'matrix. Take both, or in a classifier declare takes = "dense".',
    when=takes_features,
)
def dense_features(subject: Stage) -> None:
    subject.fit(vectorizer=(STAND_IN, {"dense": True})).assess(subject.examples.questions)


@checks(
    "explaining",
    "notes is a list of sentences. locate gives (columns, places, in_tokens) for a batch of one, "
    "strongest gives (word, strength) pairs, and linear_weights gives (weights, bias).",
    when=lambda subject: subject.kind == "vectorizer" or takes_features(subject),
)
def explaining(subject: Stage) -> None:
    learners = subject.model.pipeline_.learners
    for component in (*learners.vectorizers, learners.classifier):
        require(not isinstance(component.notes, str), "Its notes are one string")
    subject.model.describe()
    subject.model.explain(subject.examples.questions.take([0]))


def in_two_steps(labels: Array) -> tuple[Array, Array]:
    """The positions of the rows in two batches. The second brings the label that sorts first."""
    late = labels == min(labels)
    late[1::4] = True
    return np.flatnonzero(~late), np.flatnonzero(late)
