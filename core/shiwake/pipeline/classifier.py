"""One interface to any classifier, whatever form it takes features and gives scores in."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake.config.component import ClassifierComponent
from shiwake.data.features import DENSE_LIMIT, join
from shiwake.data.labels import Targets
from shiwake.data.rows import Rows
from shiwake.errors import DataError, PluginError, SettingsError, ShiwakeError
from shiwake.pipeline.features import Inputs

SMALLEST_PROBABILITY = 1e-12
CERTAIN_SCORE = 30.0
INPUT_FORMS = ("matrix", "dense", "blocks", "rows")

_HALVES = np.array([-0.5, 0.5])


@dataclass
class ClassifierAdapter:
    """A classifier, or one-vs-rest copies of it if the data is multi-label and it is not.

    Attributes:
        per_label: Those copies. A label that every row has, or that none has, is a boolean.
    """

    component: ClassifierComponent
    per_label: list[ClassifierComponent | bool] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._column_orders: dict[ClassifierComponent, Array | None] = {}
        if (takes := self.component.capabilities.takes) not in INPUT_FORMS:
            raise PluginError(
                f"The {self.component} takes {takes!r}. Make it one of: {', '.join(INPUT_FORMS)}."
            )

    @property
    def fitted(self) -> list[ClassifierComponent]:
        return [each for each in self.per_label or [self.component] if not isinstance(each, bool)]

    def needs_one_vs_rest(self, targets: Targets) -> bool:
        # A table with one column could be taken for one label a row.
        native = len(targets.classes) > 1 and self.component.capabilities.multilabel
        return targets.multilabel and not native

    def fit(
        self,
        inputs: Inputs,
        targets: Targets,
        weights: Array | None,
        make_copy: Callable[[], ClassifierComponent],
        folds: Array | None = None,
    ) -> Any:
        """With `folds` it calls `fit_folds`, and gives its scores unless it fitted copies."""
        if not isinstance(inputs, Rows):
            self._check_size(sum(block.width for block in inputs), len(targets.classes))
        features = self.convert(inputs)
        if not self.needs_one_vs_rest(targets):
            return self._learn(self.component, features, targets.labels, weights, folds)
        for column in targets.truth.T:
            if column.all() or not column.any():
                self.per_label.append(bool(column[0]))
                continue
            # Each fold must leave rows of both kinds to learn from.
            usable = folds is not None and all(np.ptp(folds[column == has]) for has in (0, 1))
            self.per_label.append(copy := make_copy())
            self._learn(copy, features, column.astype(np.int64), weights, folds if usable else None)
        return None

    def partial_fit(self, inputs: Inputs, labels: Array, weights: Array | None) -> None:
        self._learn(self.component, self.convert(inputs), labels, weights, method="partial_fit")

    def scores(self, inputs: Inputs, n_rows: int, classes: Array) -> Array:
        """(n_rows, n_classes) in the order of `classes`, or perhaps (n_rows,) for two."""
        features = self.convert(inputs)
        if self.per_label:
            return np.column_stack(
                [self._log_odds(each, features, n_rows) for each in self.per_label]
            )
        return self._scores(self.component, features, n_rows, classes)

    def familiarity(self, rows: Rows) -> Any:
        measure = self.fitted and self.fitted[0].capabilities.familiarity
        return measure(rows) if measure else 1

    def convert(self, inputs: Inputs) -> Any:
        """The inputs in the form that the classifier takes."""
        takes = self.component.capabilities.takes
        if takes == "blocks" or isinstance(inputs, Rows):
            return inputs
        return join(inputs, dense=takes == "dense")

    def _check_size(self, n_features: int, n_classes: int) -> None:
        if n_features * n_classes > DENSE_LIMIT and self.component.capabilities.dense_weights:
            raise SettingsError(
                f"The {self.component} keeps a weight for each of {n_features:,} features and "
                f"{n_classes:,} labels, which is past the limit of {DENSE_LIMIT:,} numbers. Give "
                "the vectorizer a smaller max_features, or use the default classifier."
            )

    def _learn(
        self,
        classifier: ClassifierComponent,
        features: Any,
        labels: Array,
        weights: Array | None,
        folds: Array | None = None,
        method: str = "fit",
    ) -> Any:
        self._column_orders.clear()
        keywords = {} if weights is None else {"sample_weight": weights}
        try:
            if folds is None:
                return classifier.learn(method, features, labels, **keywords)
            return classifier.learn("fit_folds", features, labels, folds, **keywords)
        except ShiwakeError:
            raise
        except ValueError as error:
            raise DataError(f"The {classifier} could not learn from these rows: {error}") from error

    def _scores(
        self, classifier: ClassifierComponent, features: Any, n_rows: int, classes: Array
    ) -> Array:
        scores = _raw_scores(classifier, features, classes)
        return self.standardized(classifier, scores, n_rows, len(classes))

    def standardized(
        self, classifier: ClassifierComponent, scores: Any, n_rows: int, n_classes: int
    ) -> Array:
        """A classifier's scores, checked, finite, and with their columns in sorted order."""
        table: Array = np.ascontiguousarray(scores, np.float64)
        if table.shape != (n_rows, n_classes) and (table.shape, n_classes) != ((n_rows,), 2):
            raise PluginError(
                f"The {classifier} gave scores of shape {table.shape} "
                f"for {n_rows} rows and {n_classes} labels."
            )
        if not np.isfinite(table).all():
            table = _finite(classifier, table)
        if classifier not in self._column_orders:
            self._column_orders[classifier] = _column_order(classifier)
        if (order := self._column_orders[classifier]) is None:
            return table
        return table.take(order, axis=1) if table.ndim == 2 else -table

    def _log_odds(self, copy: ClassifierComponent | bool, features: Any, n_rows: int) -> Array:
        if isinstance(copy, bool):
            return np.full(n_rows, CERTAIN_SCORE if copy else -CERTAIN_SCORE)
        scores = as_columns(self._scores(copy, features, n_rows, np.arange(2)))
        return scores[:, 1] - scores[:, 0]


def as_columns(scores: Array) -> Array:
    """(n_rows, n_classes), though two labels may have come as one number."""
    return scores if scores.ndim == 2 else scores[:, None] * _HALVES


def _raw_scores(classifier: ClassifierComponent, features: Any, classes: Array) -> Any:
    """Its decision function; failing that its log probabilities; failing that its votes."""
    capabilities, instance = classifier.capabilities, classifier.instance
    if capabilities.decision_function:
        return capabilities.decision_function(features)
    if capabilities.predict_proba:
        probabilities = np.asarray(capabilities.predict_proba(features), np.float64)
    else:
        columns = np.asarray(getattr(instance, "classes_", classes))
        probabilities = np.asarray(instance.predict(features))[:, None] == columns
    return np.log(np.maximum(probabilities, SMALLEST_PROBABILITY))


def _finite(classifier: ClassifierComponent, scores: Array) -> Array:
    if np.isnan(scores).any():
        raise PluginError(f"The {classifier} gave a score that is not a number.")
    # Row by row, so that no row's scores depend on the others in its batch.
    table = scores.reshape(len(scores), -1)
    largest = np.abs(np.nan_to_num(table, posinf=0, neginf=0)).max(axis=1, keepdims=True)
    return table.clip(-largest - CERTAIN_SCORE, largest + CERTAIN_SCORE).reshape(scores.shape)


def _column_order(classifier: ClassifierComponent) -> Array | None:
    """What sorts its `classes_`, which its columns follow. None if they are sorted already."""
    order = np.argsort(getattr(classifier.instance, "classes_", ()))
    return order if (np.diff(order) < 0).any() else None
