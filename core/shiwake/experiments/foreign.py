"""The user's own estimator in an experiment. It gets raw texts, and its answers stand as given."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.logistic import sigmoid
from shiwake._util.wording import listed, shortened
from shiwake.data.labels import Form, LabelIndex, Targets, sorted_classes
from shiwake.data.predictions import Assessment
from shiwake.data.rows import Rows
from shiwake.data.schema import InputSchema
from shiwake.errors import DataError, NotFittedError, SettingsError, ShiwakeError
from shiwake.pipeline.classifier import as_columns


def can_predict(value: Any) -> bool:
    return not isinstance(value, type) and hasattr(value, "predict")


@dataclass(frozen=True)
class ForeignEstimator:
    """Has what an experiment asks of a `TextClassifier`.

    Attributes:
        learned: The labels that it was fitted on here, if it was.
    """

    estimator: Any
    learned: Targets | None = None
    schema = InputSchema()
    n_jobs = promise_ = None

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self.estimator, "classes_")

    @property
    def classes_(self) -> Array:
        if self.learned:
            return self.learned.classes
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"The {self} has no classes_. Give a classifier that is fitted.")
        own = self.estimator.classes_
        # With several outputs, each has classes of its own.
        return np.arange(len(own)) if np.ndim(own[0]) else sorted_classes(list(own))

    def fitted(self, rows: Rows, targets: Targets) -> ForeignEstimator:
        """A copy that has learned the rows anew."""
        from sklearn.base import clone

        estimator = clone(self.estimator, safe=False)
        labels = targets.labels.astype(np.int64) if targets.multilabel else targets.labels
        with self._saying_what_it_needs():
            estimator.fit(list(rows), labels)
        return ForeignEstimator(estimator, targets)

    def assess(self, rows: Rows, targets: Targets) -> tuple[Assessment, list[Any], Array]:
        """Its answers, then what `Targets.aligned` gives for the right ones."""
        classes, texts = self.classes_, list(rows)
        with self._saying_what_it_needs():
            predicted = self.estimator.predict(texts)
            given = np.asarray(predicted.toarray() if hasattr(predicted, "toarray") else predicted)
            chosen = given.astype(bool) if given.ndim == 2 else self._columns(given)
            probabilities = self._probabilities(texts, chosen, len(classes))
        form: Form = "single" if chosen.ndim == 1 else "indicator"
        labels, truth = targets.aligned(classes, form)
        best = chosen if chosen.ndim == 1 else probabilities.argmax(axis=1)
        confidence = probabilities[np.arange(len(best)), best]
        return Assessment(probabilities, best, chosen, confidence), labels, truth

    def check_knows(self, targets: Targets) -> None:
        """Or one that learned the labels as codes would just seem to be always wrong."""
        index = LabelIndex(self.classes_.tolist())
        if targets.form != "indicator" and all(
            index.find(x) is None for x in targets.classes.tolist()
        ):
            raise DataError(
                f"The {self} knows none of these rows' labels. "
                f"Its own are {listed(index.labels, 10)}."
            )

    def _columns(self, labels: Any) -> Array:
        index = LabelIndex(self.classes_.tolist())
        columns = [index.find(label) for label in np.asarray(labels, object).tolist()]
        if None in columns:
            raise DataError(f"The {self} gave an answer that is none of its labels.")
        return np.array(columns, np.int64)

    def _probabilities(self, texts: list[str], chosen: Array, n_classes: int) -> Array:
        """Its own; failing that its scores, squashed; failing that 1 for each label given."""
        from scipy.special import softmax

        estimator = self.estimator
        if hasattr(estimator, "predict_proba"):
            table = estimator.predict_proba(texts)
            if chosen.ndim == 2 and np.ndim(table[0]) == 2:  # A table for each label.
                pairs = zip(table, estimator.classes_, strict=True)
                table = np.column_stack([its @ (np.asarray(own) == 1) for its, own in pairs])
        elif hasattr(estimator, "decision_function"):
            scores = as_columns(np.asarray(estimator.decision_function(texts), np.float64))
            table = sigmoid(scores) if chosen.ndim == 2 else softmax(scores, axis=1)
        else:
            flags = chosen if chosen.ndim == 2 else chosen[:, None] == np.arange(n_classes)
            return np.asarray(flags, np.float64)
        table = np.asarray(table, np.float64)
        if chosen.ndim == 1 and hasattr(estimator, "classes_"):
            table = table[:, np.argsort(self._columns(estimator.classes_))]
        return np.asarray(table)

    @contextmanager
    def _saying_what_it_needs(self) -> Iterator[None]:
        try:
            yield
        except ShiwakeError:
            raise
        except (AttributeError, IndexError, TypeError, ValueError) as error:
            raise SettingsError(
                f"The {self} failed ({shortened(str(error), 120)}). It is given a list of raw "
                "texts, so it must make its own features, as make_pipeline(TfidfVectorizer(), "
                "LinearSVC()) does."
            ) from error

    def __str__(self) -> str:
        return f"estimator {type(self.estimator).__name__}"
