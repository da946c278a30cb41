"""From a batch to features: vectorizers side by side, less the columns that a selector dropped."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from shiwake._util.arrays import Array, offsets_of
from shiwake._util.parallel import in_threads
from shiwake.config.component import Component, VectorizerComponent
from shiwake.data.batch import Batch
from shiwake.data.features import Block
from shiwake.data.rows import Rows
from shiwake.errors import PluginError

Inputs = list[Block] | Rows
"""A block of features for each vectorizer, or the rows themselves if there is none."""


@dataclass(frozen=True)
class Selection:
    """The chosen columns, sorted, of blocks of these widths side by side."""

    columns: Array
    widths: list[int]

    def apply(self, blocks: list[Block]) -> list[Block]:
        return [block.select(own) for block, own in zip(blocks, self._by_block, strict=True)]

    @cached_property
    def _by_block(self) -> list[Array]:
        starts = offsets_of(self.widths)
        parts = np.split(self.columns, np.searchsorted(self.columns, starts[1:-1]))
        return [part - start for part, start in zip(parts, starts[:-1], strict=True)]


@dataclass
class FeatureUnion:
    """`widths` is the number of features that each vectorizer gave in training."""

    vectorizers: list[VectorizerComponent]
    selector: Component[Any] | None
    widths: list[int] = field(default_factory=list)
    selection: Selection | None = None

    def fit(
        self, batch: Batch, labels: Array, method: str = "fit", n_jobs: int | None = 1
    ) -> list[VectorizerComponent]:
        def learn(vectorizer: VectorizerComponent) -> None:
            vectorizer.learn(method, _input(vectorizer, batch), labels)

        together = [each for each in self.vectorizers if each.capabilities.releases_gil]
        list(in_threads(learn, together, len(together), n_jobs))
        for vectorizer in self.vectorizers:
            if not vectorizer.capabilities.releases_gil:
                learn(vectorizer)
        return self.vectorizers

    def transform(self, batch: Batch) -> list[Block]:
        """Every feature, before selection."""
        return [_transform(vectorizer, batch) for vectorizer in self.vectorizers]

    def inputs(self, batch: Batch, blocks: list[Block]) -> Inputs:
        """What the classifier gets, from what `transform` gave."""
        if [block.width for block in blocks] != self.widths:
            names = " or ".join(map(str, self.vectorizers))
            raise PluginError(f"The {names} gave another number of columns than in training.")
        if not blocks:
            return Rows.of(batch.texts, batch.fields)
        return self.selection.apply(blocks) if self.selection else blocks


def _input(vectorizer: VectorizerComponent, batch: Batch) -> Batch | list[str]:
    return list(batch.texts) if vectorizer.capabilities.takes == "texts" else batch


def _transform(vectorizer: VectorizerComponent, batch: Batch) -> Block:
    features = vectorizer.instance.transform(_input(vectorizer, batch))
    try:
        if isinstance(features, Block):
            return features.validated(len(batch))
        block = Block.from_matrix(features).validated(len(batch))
    except (AttributeError, TypeError, ValueError) as error:
        raise PluginError(
            f"The {vectorizer} did not give a matrix of numbers ({error}). "
            "It must give one row of finite numbers for each text."
        ) from error
    block.familiarity *= batch.not_blank()
    return block
