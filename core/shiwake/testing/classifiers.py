"""The checks that only classifiers face."""

import numpy as np

from shiwake.data.features import join
from shiwake.errors import SettingsError
from shiwake.model import TextClassifier
from shiwake.pipeline.classifier import as_columns
from shiwake.testing.answers import TOLERANCE, require_same
from shiwake.testing.learners import in_two_steps, takes_features
from shiwake.testing.outcomes import Skip, checks, require
from shiwake.testing.stand_ins import STAND_IN
from shiwake.testing.subjects import Stage

MOST_DISAGREEMENT = 0.25
"""Some, such as an SVM that votes on pairs of labels, settle close calls in a way of their own."""


@checks(
    "predict",
    "shiwake chooses the label with the highest score. Give a column for each of classes_, or "
    "else for each label in sorted order, and have predict give the labels themselves.",
)
def predict(subject: Stage) -> None:
    _require_agreement(subject, subject.model)


@checks(
    "two labels",
    "Labels may be numbers, and there may be just two. Then give two columns of scores, or one "
    "number for each row that is positive for the second label.",
)
def two_labels(subject: Stage) -> None:
    labels = subject.examples.labels
    _require_agreement(subject, subject.fit(np.where(labels == labels[0], 7, 3)))


def _require_agreement(subject: Stage, model: TextClassifier) -> None:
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
    when=takes_features,
)
def negative_features(subject: Stage) -> None:
    try:
        model = subject.fit(vectorizer=(STAND_IN, {"signed": True}))
    except SettingsError:  # It has said that it cannot.
        return
    model.assess(subject.examples.questions)


@checks(
    "incremental",
    "With incremental = True, partial_fit must accept new labels and new columns at the end, and "
    "equal one fit on all the rows.",
    when=lambda subject: subject.has("incremental"),
)
def incremental(subject: Stage) -> None:
    rows, labels = subject.examples.rows, subject.examples.labels
    steps, stepwise = in_two_steps(labels), subject.unfitted_model()
    for step in steps:
        stepwise.partial_fit(rows.take(step), labels[step])
    order = np.concatenate(steps)
    whole = subject.unfitted_model().fit(rows.take(order), labels[order])
    expected, actual = (subject.answer(model.pipeline_, rows) for model in (whole, stepwise))
    require_same(rows, expected, actual, "after partial_fit")


@checks(
    "linear_weights",
    "features @ weights + bias must be the label's score. If it is not linear, remove the method.",
    when=lambda subject: subject.has("linear_weights") and takes_features(subject),
)
def linear_weights(subject: Stage) -> None:
    pipeline, rows = subject.model.pipeline_, subject.examples.questions
    features = join(pipeline.features.transform(pipeline.analyzer.analyze(rows)))
    scores = as_columns(subject.model.decision_function(rows))
    lines = map(pipeline.classifier.component.instance.linear_weights, range(scores.shape[1]))
    # Only the lead of one label over another counts, so log probabilities will do as well.
    gaps = scores - np.column_stack([features @ weights + bias for weights, bias in lines])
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
def fit_folds(subject: Stage) -> None:
    model = subject.fit(validate="all", vectorizer=(STAND_IN, {"shared": True}))
    if model.held_out_ is None:
        raise Skip("There are too few rows to hold any out.")
    _require_agreement(subject, model)
