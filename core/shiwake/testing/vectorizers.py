"""The checks that what a vectorizer declares is true."""

from functools import partial

import numpy as np

from shiwake.pipeline.features import FeatureUnion
from shiwake.pipeline.pipeline import Pipeline
from shiwake.testing.answers import features_in, require_same
from shiwake.testing.learners import in_two_steps
from shiwake.testing.outcomes import checks, require
from shiwake.testing.subjects import Stage


@checks(
    "uses_labels",
    "Remove uses_labels = False, or validation folds will share what it learned from their labels.",
    when=lambda subject: not subject.has("uses_labels"),
)
def uses_labels(subject: Stage) -> None:
    shuffled = np.random.default_rng(0).permutation(subject.examples.labels)
    pipeline = subject.fit(shuffled).pipeline_
    subject.require_same(partial(subject.answer, pipeline), "when it learns from other labels")


@checks(
    "signed",
    "Declare signed = True, so that a classifier that needs counts is refused before training.",
)
def signed(subject: Stage) -> None:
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
def incremental(subject: Stage) -> None:
    pipeline: Pipeline = subject.ready
    rows, labels = subject.examples.rows, subject.examples.labels
    batch = pipeline.analyzer.analyze(rows)
    first, second = in_two_steps(labels)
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
