"""The second half of the pipeline: from a batch, through features, to scores."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from shiwake._util.arrays import Array, offsets_of
from shiwake.config.components import Component
from shiwake.data.batch import Batch
from shiwake.data.features import Block
from shiwake.data.labels import Targets
from shiwake.data.rows import Rows
from shiwake.errors import DataError, PluginError, SettingsError
from shiwake.pipeline.classifier import ClassifierAdapter, Inputs
from shiwake.pipeline.selection import Selection


class Scored(NamedTuple):
    """The classifier's own output for some rows, and how familiar each row is (0 to 1)."""

    output: Array
    familiarity: Array


@dataclass
class Learner:
    """Vectorizers side by side, perhaps a selector, then a classifier.

    Attributes:
        widths: The number of features in each block, once fitted.
    """

    vectorizers: list[Component]
    selector: Component | None
    predictor: ClassifierAdapter
    widths: list[int] = field(default_factory=list)
    selection: Selection | None = None

    @property
    def classifier(self) -> Component:
        return self.predictor.classifier

    @property
    def parts(self) -> list[Component]:
        return [*self.vectorizers, self.classifier]

    @property
    def field_names(self) -> tuple[str, ...]:
        return tuple({name: None for each in self.parts for name in each.trait("field_names", ())})

    @property
    def costly(self) -> bool:
        return any(each.trait("costly", False) for each in self.parts)

    @property
    def obstacle_to_partial_fit(self) -> Component | None:
        """The first component that cannot learn a few rows at a time, if there is one."""
        stuck = [
            each
            for each in self.parts
            if not (each.trait("incremental", False) or each.trait("online", False))
        ]
        # Only the last block can grow without moving the columns of another.
        stuck += [each for each in self.vectorizers[:-1] if not each.trait("fixed_width", False)]
        return stuck[0] if stuck else self.selector

    @property
    def learns_routing(self) -> bool:
        """A model that may go on learning must route as it would have, one document at a time."""
        return self.obstacle_to_partial_fit is not None

    def check(self, *, weighted: bool) -> None:
        """Refuse what cannot work, before any time is spent on it."""
        for vectorizer in self.vectorizers:
            if vectorizer.trait("signed", False):
                self._refuse_negative(vectorizer)
        if weighted:
            self.predictor.check_weights()

    def learn_blocks(self, batch: Batch, targets: Targets, method: str = "fit") -> list[Block]:
        """Fit the vectorizers, and give their features."""
        for vectorizer in self.vectorizers:
            getattr(vectorizer.instance, method)(_input(vectorizer, batch), targets.labels)
        blocks = self.blocks(batch)
        if method == "fit" and blocks and not any(block.width for block in blocks):
            raise DataError("No features are left: the texts are empty, or all was filtered out.")
        self.adopt(blocks)
        return blocks

    def adopt(self, blocks: list[Block]) -> None:
        """Take these as the features that the vectorizers gave in training."""
        self.widths = [block.width for block in blocks]
        for vectorizer, block in zip(self.vectorizers, blocks, strict=True):
            if self.predictor.needs_nonnegative and block.values.min(initial=0) < 0:
                self._refuse_negative(vectorizer)

    def fit(
        self,
        batch: Batch,
        blocks: list[Block],
        targets: Targets,
        weights: Array | None,
        another_classifier: Callable[[], Component],
    ) -> None:
        """Fit the selector and the classifier to what `learn_blocks` gave."""
        if self.selector:
            self.selection = Selection.choose(self.selector, blocks, targets, another_classifier)
        self.predictor.fit(self.inputs(batch, blocks), targets, weights, another_classifier)

    def blocks(self, batch: Batch) -> list[Block]:
        return [_block(vectorizer, batch) for vectorizer in self.vectorizers]

    def inputs(self, batch: Batch, blocks: list[Block]) -> Inputs:
        if not blocks:
            return Rows.of(batch.texts, batch.fields)
        return self.selection.apply(blocks) if self.selection else blocks

    def score(self, batch: Batch, classes: Array, blocks: list[Block] | None = None) -> Scored:
        blocks = blocks or self.blocks(batch)
        if [block.width for block in blocks] != self.widths:
            names = " or ".join(map(str, self.vectorizers))
            raise PluginError(f"The {names} gave another number of columns than in training.")
        inputs = self.inputs(batch, blocks)
        if isinstance(inputs, Rows):
            familiarity = _not_blank(batch) * self.predictor.familiarity(inputs)
        else:
            familiarity = reduce(np.add, [block.familiarity for block in blocks]) / len(blocks)
        return Scored(self.predictor.output(inputs, len(batch.texts), classes), familiarity)

    def linear_weights(
        self, column: int, rival: int | None = None, features: Array | None = None
    ) -> Any:
        """As `ClassifierAdapter.linear_weights`, with 0 for each feature that was not selected."""
        own = self.predictor.linear_weights(column, rival, None if self.selection else features)
        if own is None:
            return None
        if self.selection:
            weights = np.zeros(sum(self.widths))
            weights[self.selection.columns] = own
            return weights if features is None else weights[features]
        return own + np.zeros(sum(self.widths) if features is None else len(features))

    def name_features(self) -> None:
        """Tell a classifier that prints what it learned how to speak of its features."""
        for classifier in self.predictor.fitted:
            if name_features := classifier.trait("name_features", None):
                name_features(self._describe_threshold)

    def _describe_threshold(self, column: int, value: float) -> tuple[str, str]:
        column = int(self.selection.columns[column]) if self.selection else column
        starts = offsets_of(self.widths)
        block = int(np.searchsorted(starts, column, side="right")) - 1
        vectorizer, column = self.vectorizers[block], column - int(starts[block])
        if describe := vectorizer.trait("describe_threshold", None):
            at_most, above = describe(column, value)
            return at_most, above
        name = f"{vectorizer.name}[{column}]"
        return f"{name} <= {value:.3g}", f"{name} > {value:.3g}"

    def _refuse_negative(self, vectorizer: Component) -> None:
        if self.predictor.needs_nonnegative:
            raise SettingsError(
                f"The {self.classifier} cannot learn from negative features, "
                f"which the {vectorizer} gives. Change one of them."
            )


def _input(vectorizer: Component, batch: Batch) -> Batch | list[str]:
    """scikit-learn's own vectorizers do their own tokenizing."""
    return batch.texts if hasattr(vectorizer.instance, "build_analyzer") else batch


def _block(vectorizer: Component, batch: Batch) -> Block:
    features = vectorizer.instance.transform(_input(vectorizer, batch))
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
    return np.array([bool(batch.fields or text.strip()) for text in batch.texts], np.float64)
