"""The second half of the pipeline: from a batch, through features, to scores."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from shiwake.arrays import Array
from shiwake.batch import Batch
from shiwake.components import Component, parameters_of
from shiwake.errors import DataError, PluginError, SettingsError, ShiwakeError
from shiwake.features import Block, join
from shiwake.labels import Targets

SMALLEST_PROBABILITY = 1e-12
CERTAIN_SCORE = 30.0

_HALVES = np.array([-0.5, 0.5])


class Scored(NamedTuple):
    """The classifier's own output for some rows, and how familiar each row is (0 to 1)."""

    output: Array
    familiarity: Array


@dataclass
class Learner:
    """Vectorizers side by side, then a classifier.

    Attributes:
        per_label: A copy of the classifier for each label, when the data is multi-label and
            the classifier is not. There, a label that every row has, or none has, is a boolean.
        widths: The number of features in each block, once fitted.
    """

    vectorizers: list[Component]
    classifier: Component
    per_label: list[Component | bool] = field(default_factory=list)
    widths: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.takes = self.classifier.trait("takes", "matrix")
        self.needs_nonnegative = self.classifier.trait("needs_nonnegative", False)
        if hasattr(self.classifier.instance, "__sklearn_tags__"):
            tags = self.classifier.instance.__sklearn_tags__().input_tags
            self.takes = self.classifier.trait("takes", "matrix" if tags.sparse else "dense")
            self.needs_nonnegative |= tags.positive_only

    @property
    def obstacle_to_partial_fit(self) -> Component | None:
        """The first component that cannot learn a few rows at a time, if there is one."""
        # Only the last block can grow without moving the columns of another.
        stuck = [each for each in self.vectorizers[:-1] if not each.trait("fixed_width", False)]
        components = [*self.vectorizers, self.classifier]
        stuck = [each for each in components if not each.trait("incremental", False)] + stuck
        return stuck[0] if stuck else None

    def check(self, *, weighted: bool) -> None:
        """Refuse what cannot work, before any time is spent on it."""
        for vectorizer in self.vectorizers:
            if vectorizer.trait("signed", False):
                self._refuse_negative(vectorizer)
        if weighted and "sample_weight" not in parameters_of(type(self.classifier.instance).fit)[0]:
            raise SettingsError(f"The {self.classifier} cannot use row weights or class weights.")

    def learn_features(self, batch: Batch, targets: Targets, method: str = "fit") -> Any:
        """Fit the vectorizers, and give what the classifier is to learn from."""
        for vectorizer in self.vectorizers:
            getattr(vectorizer.instance, method)(batch, targets.labels)
        blocks = self.blocks(batch)
        self.widths = [block.width for block in blocks]
        if method == "fit" and blocks and not any(self.widths):
            raise DataError("No features are left: the texts are empty, or all was filtered out.")
        for vectorizer, block in zip(self.vectorizers, blocks, strict=True):
            if self.needs_nonnegative and block.values.min(initial=0) < 0:
                self._refuse_negative(vectorizer)
        return self._present(batch, blocks)

    def fit(
        self,
        batch: Batch,
        targets: Targets,
        weights: Array | None,
        another_classifier: Callable[[], Component],
    ) -> None:
        features = self.learn_features(batch, targets)
        if not targets.multilabel or self.classifier.trait("multilabel", False):
            teach(self.classifier, "fit", features, targets.labels, weights)
            return
        for column in targets.truth.T:
            if column.all() or not column.any():
                self.per_label.append(bool(column[0]))
            else:
                self.per_label.append(classifier := another_classifier())
                teach(classifier, "fit", features, column.astype(np.int64), weights)

    def blocks(self, batch: Batch) -> list[Block]:
        return [_block(vectorizer, batch) for vectorizer in self.vectorizers]

    def score(self, batch: Batch, classes: Array) -> Scored:
        blocks = self.blocks(batch)
        if [block.width for block in blocks] != self.widths:
            names = " or ".join(map(str, self.vectorizers))
            raise PluginError(f"The {names} gave another number of columns than in training.")
        features = self._present(batch, blocks)
        if self.per_label:
            columns = [_log_odds(each, features, len(batch)) for each in self.per_label]
            output = np.column_stack(columns)
        else:
            output = _output(self.classifier, features, len(batch), classes)
        return Scored(output, self._familiarity(batch, blocks))

    def linear_weights(self, column: int, rival: int | None = None) -> Any:
        """Each feature's weight in a label's score, less that in a rival's. None if not linear."""
        classifier = self.classifier
        if self.per_label:
            if isinstance(own := self.per_label[column], bool):
                return np.zeros(sum(self.widths))
            classifier, column, rival = own, 1, 0
        if not (weights_of := classifier.trait("linear_weights", None)):
            return None
        return weights_of(column)[0] - (0 if rival is None else weights_of(rival)[0])

    def _familiarity(self, batch: Batch, blocks: list[Block]) -> Array:
        if blocks:
            return reduce(np.add, [block.familiarity for block in blocks]) / float(len(blocks))
        fitted = [each for each in self.per_label if isinstance(each, Component)]
        measure = (fitted or [self.classifier])[0].trait("familiarity", None)
        return _not_blank(batch) * (measure(batch.texts) if measure else 1)

    def _present(self, batch: Batch, blocks: list[Block]) -> Any:
        if self.takes == "rows":
            return batch.texts
        return blocks if self.takes == "blocks" else join(blocks, dense=self.takes == "dense")

    def _refuse_negative(self, vectorizer: Component) -> None:
        if self.needs_nonnegative:
            raise SettingsError(
                f"The {self.classifier} cannot learn from negative features, "
                f"which the {vectorizer} gives. Change one of them."
            )


def teach(classifier: Component, method: str, features: Any, labels: Array, *rest: Any) -> Any:
    """Call a method that learns. The last argument is the row weights, passed only if there are."""
    *arguments, weights = rest
    keywords = {} if weights is None else {"sample_weight": weights}
    try:
        return getattr(classifier.instance, method)(features, labels, *arguments, **keywords)
    except ShiwakeError:
        raise
    except ValueError as error:
        raise DataError(f"The {classifier} could not learn from these rows: {error}") from error


def as_columns(output: Array) -> Array:
    """Scores with a column for each label, though two labels may have come as one number."""
    return output if output.ndim == 2 else output[:, None] * _HALVES


def _block(vectorizer: Component, batch: Batch) -> Block:
    features = vectorizer.instance.transform(batch)
    if isinstance(features, Block):
        return features
    try:
        block = Block.from_matrix(features)
    except (TypeError, ValueError) as error:
        raise PluginError(f"The {vectorizer} did not give a matrix of numbers: {error}") from error
    if len(block) != len(batch) or not np.isfinite(block.values).all():
        raise PluginError(f"The {vectorizer} must give one row of finite numbers for each text.")
    block.familiarity *= _not_blank(batch)
    return block


def _not_blank(batch: Batch) -> Array:
    return np.array([bool(text.strip()) for text in batch.texts], np.float64)


def _output(classifier: Component, features: Any, rows: int, classes: Array) -> Array:
    """Its decision function; failing that its log probabilities; failing that its votes."""
    instance = classifier.instance
    if hasattr(instance, "decision_function"):
        output = np.ascontiguousarray(instance.decision_function(features), np.float64)
    else:
        if hasattr(instance, "predict_proba"):
            probabilities = np.asarray(instance.predict_proba(features), np.float64)
        else:
            probabilities = np.asarray(instance.predict(features))[:, None] == classes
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
    return output


def _log_odds(classifier: Component | bool, features: Any, rows: int) -> Array:
    if isinstance(classifier, bool):
        return np.full(rows, CERTAIN_SCORE if classifier else -CERTAIN_SCORE)
    scores = as_columns(_output(classifier, features, rows, np.arange(2)))
    return scores[:, 1] - scores[:, 0]
