"""The last stage that learns: a classifier, whatever form it takes features and gives scores in."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake.config.components import Component, parameters_of
from shiwake.data.features import DENSE_LIMIT, Block, join
from shiwake.data.labels import Targets
from shiwake.data.rows import Rows
from shiwake.errors import DataError, PluginError, SettingsError, ShiwakeError
from shiwake.registry import OWN_PACKAGE

SMALLEST_PROBABILITY = 1e-12
CERTAIN_SCORE = 30.0
FORMS = ("matrix", "dense", "blocks", "rows")

_HALVES = np.array([-0.5, 0.5])

Inputs = list[Block] | Rows
"""Blocks of features, or the rows themselves for a classifier that takes those."""


@dataclass
class ClassifierAdapter:
    """A classifier, and the copies of it that multi-label data may need.

    Attributes:
        per_label: A copy for each label, when the data is multi-label and the classifier is not.
            There, a label that every row has, or none has, is a boolean.
    """

    classifier: Component
    per_label: list[Component | bool] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.takes = self.classifier.trait("takes", "matrix")
        if self.takes not in FORMS:
            raise PluginError(
                f"The {self.classifier} takes {self.takes!r}. Make it one of: {', '.join(FORMS)}."
            )
        self.needs_nonnegative = self.classifier.trait("needs_nonnegative", False)
        if self.classifier.trait("decision_function_shape", None) == "ovo":
            raise SettingsError(
                f'The {self.classifier} must score each label: use "ovr", not "ovo".'
            )
        if hasattr(self.classifier.instance, "__sklearn_clone__"):
            tags = self.classifier.instance.__sklearn_tags__().input_tags
            self.takes = self.classifier.trait("takes", "matrix" if tags.sparse else "dense")
            self.needs_nonnegative |= tags.positive_only

    @property
    def fitted(self) -> list[Component]:
        return [each for each in self.per_label or [self.classifier] if isinstance(each, Component)]

    def check_weights(self) -> None:
        if "sample_weight" not in parameters_of(type(self.classifier.instance).fit)[0]:
            raise SettingsError(f"The {self.classifier} cannot use row weights or class weights.")

    def takes_as_they_are(self, targets: Targets) -> bool:
        # A table with one column could be taken for one label a row.
        native = len(targets.classes) > 1 and self.classifier.trait("multilabel", False)
        return not targets.multilabel or bool(native)

    def _check_size(self, features: int, labels: int) -> None:
        if features * labels > DENSE_LIMIT and self.classifier.trait("dense_weights", False):
            raise SettingsError(
                f"The {self.classifier} keeps a weight for each of {features:,} features and "
                f"{labels:,} labels, which is past the limit of {DENSE_LIMIT:,} numbers. Give the "
                "vectorizer a smaller max_features, or use the default classifier."
            )

    def fit(
        self,
        inputs: Inputs,
        targets: Targets,
        weights: Array | None,
        another_classifier: Callable[[], Component],
    ) -> None:
        if not isinstance(inputs, Rows):
            self._check_size(sum(block.width for block in inputs), len(targets.classes))
        if self.takes_as_they_are(targets):
            self.teach("fit", inputs, targets.labels, weights=weights)
            return
        features = self._present(inputs)
        for column in targets.truth.T:
            if column.all() or not column.any():
                self.per_label.append(bool(column[0]))
            else:
                self.per_label.append(classifier := another_classifier())
                _teach(classifier, "fit", (features, column.astype(np.int64)), weights)

    def teach(self, method: str, inputs: Inputs, *arguments: Array, weights: Array | None) -> Any:
        """Call one of the classifier's methods that learn."""
        return _teach(self.classifier, method, (self._present(inputs), *arguments), weights)

    def output(self, inputs: Inputs, rows: int, classes: Array) -> Array:
        features = self._present(inputs)
        if self.per_label:
            return np.column_stack([_log_odds(each, features, rows) for each in self.per_label])
        return _output(self.classifier, features, rows, classes)

    def familiarity(self, rows: Rows) -> Any:
        """What a classifier that takes rows says of them, if it says anything."""
        measure = self.fitted and self.fitted[0].trait("familiarity", None)
        return measure(rows) if measure else 1

    def linear_weights(self, column: int, rival: int | None, features: Array | None) -> Any:
        """The weight of those features, or of all, in a label's score less a rival's.

        None if the classifier is not linear.
        """
        classifier = self.classifier
        if self.per_label:
            if isinstance(own := self.per_label[column], bool):
                return 0.0
            classifier, column, rival = own, 1, 0
        if not (line := classifier.trait("linear_weights", None)):
            return None

        def weights_of(label: int) -> Any:
            if features is None:
                return line(label)[0]
            if quickly := classifier.trait("weights_of_features", None):
                return quickly(label, features)
            return line(label)[0][features]

        return weights_of(column) - (0 if rival is None else weights_of(rival))

    def _present(self, inputs: Inputs) -> Any:
        if self.takes == "blocks" or isinstance(inputs, Rows):
            return inputs
        return join(inputs, dense=self.takes == "dense")


def as_columns(output: Array) -> Array:
    """Scores with a column for each label, though two labels may have come as one number."""
    return output if output.ndim == 2 else output[:, None] * _HALVES


def _teach(
    classifier: Component, method: str, arguments: tuple[Any, ...], weights: Array | None
) -> Any:
    keywords = {} if weights is None else {"sample_weight": weights}
    try:
        return getattr(classifier.instance, method)(*arguments, **keywords)
    except ShiwakeError:
        raise
    except ValueError as error:
        raise DataError(f"The {classifier} could not learn from these rows: {error}") from error


def _output(classifier: Component, features: Any, rows: int, classes: Array) -> Array:
    """Its decision function; failing that its log probabilities; failing that its votes."""
    instance = classifier.instance
    if hasattr(instance, "decision_function"):
        output = np.ascontiguousarray(instance.decision_function(features), np.float64)
    else:
        if hasattr(instance, "predict_proba"):
            probabilities = np.asarray(instance.predict_proba(features), np.float64)
        else:
            columns = np.asarray(getattr(instance, "classes_", classes))
            probabilities = np.asarray(instance.predict(features))[:, None] == columns
        output = np.log(np.maximum(probabilities, SMALLEST_PROBABILITY), order="C")
    if not math.isfinite(np.vdot(output, output)):  # The quickest look at every number.
        if np.isnan(output).any():
            raise PluginError(f"The {classifier} gave a score that is not a number.")
        # Row by row, so that no row's scores depend on the others in its batch.
        table = output.reshape(rows, -1)
        finite = np.abs(np.nan_to_num(table, posinf=0, neginf=0))
        extreme = finite.max(axis=1, keepdims=True) + CERTAIN_SCORE
        output = table.clip(-extreme, extreme).reshape(output.shape)
    if output.shape != (rows, len(classes)) and (output.shape, len(classes)) != ((rows,), 2):
        raise PluginError(
            f"The {classifier} gave scores of shape {output.shape} "
            f"for {rows} rows and {len(classes)} labels."
        )
    return output if classifier.provider == OWN_PACKAGE else _in_sorted_order(output, instance)


def _in_sorted_order(output: Array, instance: Any) -> Array:
    """In scikit-learn's manner the columns follow `classes_`, which need not be sorted."""
    if not hasattr(instance, "classes_") or len(instance.classes_) < 2:
        return output
    order = np.argsort(instance.classes_)
    return output.take(order, axis=1) if output.ndim == 2 else output * (order[1] - order[0])


def _log_odds(classifier: Component | bool, features: Any, rows: int) -> Array:
    if isinstance(classifier, bool):
        return np.full(rows, CERTAIN_SCORE if classifier else -CERTAIN_SCORE)
    scores = as_columns(_output(classifier, features, rows, np.arange(2)))
    return scores[:, 1] - scores[:, 0]
