"""The checks of the components that learn: vectorizers, selectors and classifiers."""

from functools import partial

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.features import join
from shiwake.errors import SettingsError
from shiwake.model import TextClassifier
from shiwake.pipeline.classifier import as_columns
from shiwake.pipeline.features import FeatureUnion
from shiwake.testing.fixtures import STUB
from shiwake.testing.outcomes import TOLERANCE, Skip, checks, features_in, require, require_same
from shiwake.testing.subjects import ModelSubject

MOST_DISAGREEMENT = 0.25
"""The share of rows where predict may differ from the argmax, as in a one-vs-one SVM."""


def _takes_features(subject: ModelSubject) -> bool:
    return subject.kind != "classifier" or subject.unfitted.capabilities.takes != "rows"


@checks(
    "multi-label",
    "For multi-label data, labels is a 2-D array of booleans with a column for each label. "
    "A classifier that cannot take that leaves out multilabel = True; any other component "
    "raises shiwake.SettingsError.",
    when=lambda subject: subject.kind != "classifier" or subject.has("multilabel"),
)
def multilabel(subject: ModelSubject) -> None:
    labels = subject.examples.labels
    indicator = labels[:, None] == np.unique(labels)
    indicator[::3, 0] = True
    try:
        model = subject.fit(indicator)
    except SettingsError:
        if subject.kind == "classifier":
            raise
    else:
        model.assess(subject.examples.questions)


@checks(
    "dense features",
    "When every block is dense, as embeddings are, features is a NumPy array and not a SciPy "
    'matrix. Take both, or in a classifier declare takes = "dense".',
    when=_takes_features,
)
def dense_features(subject: ModelSubject) -> None:
    subject.fit(vectorizer=(STUB, {"dense": True})).assess(subject.examples.questions)


@checks(
    "explaining",
    "notes is a list of sentences. locate gives (columns, places, in_tokens) for a batch of one, "
    "strongest gives (word, strength) pairs, and linear_weights gives (weights, bias).",
    when=lambda subject: subject.kind == "vectorizer" or _takes_features(subject),
)
def explaining(subject: ModelSubject) -> None:
    learners = subject.model.pipeline_.learners
    for component in (*learners.vectorizers, learners.classifier):
        require(not isinstance(component.notes, str), "Its notes are one string")
    subject.model.describe()
    subject.model.explain(subject.examples.questions.take([0]))


def _two_batches(labels: Array) -> tuple[Array, Array]:
    """Row indices of two batches. Only the second has the label that sorts first."""
    late = labels == min(labels)
    late[1::4] = True
    return np.flatnonzero(~late), np.flatnonzero(late)


@checks(
    "uses_labels",
    "Remove uses_labels = False, or validation folds will share what it learned from their labels.",
    when=lambda subject: not subject.has("uses_labels"),
)
def uses_labels(subject: ModelSubject) -> None:
    shuffled = np.random.default_rng(0).permutation(subject.examples.labels)
    pipeline = subject.fit(shuffled).pipeline_
    subject.require_same(partial(subject.answer, pipeline), "when it learns from other labels")


@checks(
    "signed",
    "Declare signed = True, so that a classifier that needs counts is refused before training.",
)
def signed(subject: ModelSubject) -> None:
    rows = [
        *subject.answer(subject.ready, subject.examples.rows),
        *subject.answer(subject.ready, subject.questions),
    ]
    least = min((value for row in rows for value in row.values()), default=0)
    require(least >= 0 or subject.has("signed"), f"It gave the negative feature {least:.3g}")


@checks(
    "incremental",
    "With incremental = True, partial_fit must equal one fit on all the batches, and put new "
    "columns after the old ones. With fixed_width = True it must add none.",
    when=lambda subject: subject.has("incremental"),
)
def incremental_vectorizer(subject: ModelSubject) -> None:
    rows, labels = subject.examples.rows, subject.examples.labels
    batch = subject.ready.analyzer.analyze(rows)
    first, second = _two_batches(labels)
    order = np.append(first, second)
    whole, stepwise = (FeatureUnion([subject.make()], None) for _ in range(2))
    whole.fit(batch.take(order), labels[order])
    stepwise.fit(batch.take(first), labels[first], "partial_fit")
    [before] = stepwise.transform(batch.take(first))
    stepwise.fit(batch.take(second), labels[second], "partial_fit")

    [expected], [actual] = whole.transform(batch), stepwise.transform(batch)
    require_same(rows, features_in(expected), features_in(actual), "after partial_fit")
    [after] = stepwise.transform(batch.take(first))
    require(
        after.width == before.width or not subject.has("fixed_width"),
        f"It grew from {before.width} columns to {after.width}",
    )
    for old, new in zip(features_in(before), features_in(after), strict=True):
        require(old.keys() <= new.keys(), "A later partial_fit moved the columns of earlier rows")


@checks(
    "predict",
    "shiwake chooses the label with the highest score. Give a column for each of classes_, or "
    "else for each label in sorted order, and have predict give the labels themselves.",
)
def predict_agrees(subject: ModelSubject) -> None:
    _require_agreement(subject, subject.model)


@checks(
    "two labels",
    "Labels may be numbers, and there may be just two. Then give two columns of scores, or one "
    "number for each row that is positive for the second label.",
)
def two_labels(subject: ModelSubject) -> None:
    labels = subject.examples.labels
    _require_agreement(subject, subject.fit(np.where(labels == labels[0], 7, 3)))


def _require_agreement(subject: ModelSubject, model: TextClassifier) -> None:
    pipeline, rows = model.pipeline_, subject.examples.rows
    batch, adapter = pipeline.analyzer.analyze(rows), pipeline.classifier
    features = adapter.convert(pipeline.features.inputs(batch, pipeline.features.transform(batch)))
    predicted = np.asarray(adapter.component.instance.predict(features), object)
    require(predicted.shape == (len(rows),), f"predict gave the shape {predicted.shape}")
    scores = as_columns(model.decision_function(rows))
    best = scores >= scores.max(axis=1, keepdims=True) - TOLERANCE
    others = np.sum(~(best & (predicted[:, None] == model.classes_)).any(axis=1))
    require(
        others <= MOST_DISAGREEMENT * len(rows),
        f"For {others} of {len(rows)} rows, predict does not give the label that scores highest",
    )


@checks(
    "negative features",
    "Take negative features, which embeddings have, or declare needs_nonnegative = True.",
    when=_takes_features,
)
def negative_features(subject: ModelSubject) -> None:
    try:
        model = subject.fit(vectorizer=(STUB, {"signed": True}))
    except SettingsError:  # It has said that it cannot.
        return
    model.assess(subject.examples.questions)


@checks(
    "incremental",
    "With incremental = True, partial_fit must accept new labels and new columns at the end, and "
    "equal one fit on all the rows.",
    when=lambda subject: subject.has("incremental"),
)
def incremental_classifier(subject: ModelSubject) -> None:
    rows, labels = subject.examples.rows, subject.examples.labels
    steps, stepwise = _two_batches(labels), subject.unfitted_model()
    for step in steps:
        stepwise.partial_fit(rows.take(step), labels[step])
    order = np.concatenate(steps)
    whole = subject.unfitted_model().fit(rows.take(order), labels[order])
    expected, actual = (subject.answer(model.pipeline_, rows) for model in (whole, stepwise))
    require_same(rows, expected, actual, "after partial_fit")


@checks(
    "linear_weights",
    "features @ weights + bias must be the label's score. If it is not linear, remove the method.",
    when=lambda subject: subject.has("linear_weights") and _takes_features(subject),
)
def weights_give_scores(subject: ModelSubject) -> None:
    pipeline, rows = subject.model.pipeline_, subject.examples.questions
    features = join(pipeline.features.transform(pipeline.analyzer.analyze(rows)))
    scores = as_columns(subject.model.decision_function(rows))
    linear = map(pipeline.classifier.component.instance.linear_weights, range(scores.shape[1]))
    # Only differences between labels matter, so log probabilities will do as well.
    gaps = scores - np.column_stack([features @ weights + bias for weights, bias in linear])
    error = np.ptp(gaps, axis=1).max()
    require(
        error <= TOLERANCE * max(1, np.abs(scores).max()),
        f"The scores that its weights give are off by up to {error:.3g}",
    )


@checks(
    "fit_folds",
    "fit_folds must fit as fit does, and give the scores of each row whose fold is not -1.",
    when=lambda subject: subject.has("fit_folds"),
)
def fit_folds(subject: ModelSubject) -> None:
    model = subject.fit(validate="all", vectorizer=(STUB, {"shared": True}))
    if model.held_out_ is None:
        raise Skip("There are too few rows to hold any out.")
    _require_agreement(subject, model)
