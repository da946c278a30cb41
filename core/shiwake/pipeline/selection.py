"""Keeping only the features that a selector chooses."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np

from shiwake._util.arrays import Array, offsets_of
from shiwake.config.components import Component
from shiwake.data.features import Block, join
from shiwake.data.labels import Targets
from shiwake.errors import DataError, PluginError
from shiwake.evaluation.metrics import Evaluation, measure
from shiwake.pipeline.calibration import Assessment, uncalibrated
from shiwake.pipeline.classifier import ClassifierAdapter, as_columns
from shiwake.training.folds import assign_folds, split_by_fold


class TrialClassifier:
    """The pipeline's classifier, as a selector gets it. Each `fit` starts afresh."""

    def __init__(self, make_classifier: Callable[[], Component]) -> None:
        self._make_classifier = make_classifier

    def fit(self, features: Any, labels: Array) -> Self:
        self._targets = _targets_of(labels)
        self._predictor = self._fitted(Block.from_matrix(features), self._targets)
        return self

    def predict(self, features: Any) -> Array:
        """Labels, in the form that `fit` was given."""
        targets = self._targets
        scores = _scores(self._predictor, Block.from_matrix(features), targets)
        chosen = _assess(scores, targets).chosen
        return chosen if targets.multilabel else targets.classes.take(chosen)

    def cross_validator(
        self, features: Any, labels: Array, folds: int, random_state: int | None
    ) -> Callable[[Array], Evaluation | None]:
        """A function that scores some of the columns, always on the same folds.

        It gives None if no row can be held out, or if the classifier cannot learn from the columns.
        """
        targets, width = _targets_of(labels), features.shape[1]
        assigned = assign_folds(_identities(features), targets, random_state, folds)
        splits = list(split_by_fold(assigned))
        parts = [[Block.from_matrix(features[rows]) for rows in split] for split in splits]

        def evaluate(columns: Array) -> Evaluation | None:
            selection, scores, truth = Selection(columns, [width]), [], []
            for (kept, held_out), (seen, unseen) in zip(splits, parts, strict=True):
                try:
                    predictor = self._fitted(selection.apply([seen])[0], targets.take(kept))
                except DataError:
                    return None
                scores.append(_scores(predictor, selection.apply([unseen])[0], targets))
                truth.append(targets.truth[held_out])
            if not scores:
                return None
            assessment = _assess(np.concatenate(scores), targets)
            return measure(np.concatenate(truth), assessment, targets.classes.tolist())

        return evaluate

    def _fitted(self, block: Block, targets: Targets) -> ClassifierAdapter:
        predictor = ClassifierAdapter(self._make_classifier())
        predictor.fit([block], targets, None, self._make_classifier)
        return predictor


def _targets_of(labels: Array) -> Targets:
    if labels.ndim == 2:
        return Targets(np.arange(labels.shape[1]), labels, "indicator")
    return Targets.of(labels, len(labels))


def _identities(features: Any) -> list[bytes]:
    """Equal for equal rows, which must share a fold."""
    block = Block.from_matrix(features)
    return [
        block.columns[start:end].tobytes() + block.values[start:end].tobytes()
        for start, end in pairwise(block.offsets.tolist())
    ]


def _scores(predictor: ClassifierAdapter, block: Block, targets: Targets) -> Array:
    return as_columns(predictor.output([block], len(block), targets.classes))


def _assess(scores: Array, targets: Targets) -> Assessment:
    calibration = uncalibrated(1.0, targets, len(targets.truth))
    return calibration.assess(scores, np.ones(len(scores)))


@dataclass(frozen=True)
class Selection:
    """The chosen columns, in order, of blocks of these widths side by side."""

    columns: Array
    widths: list[int]

    @classmethod
    def choose(
        cls,
        selector: Component,
        blocks: list[Block],
        targets: Targets,
        make_classifier: Callable[[], Component],
    ) -> "Selection":
        widths = [block.width for block in blocks]
        trial = TrialClassifier(make_classifier)
        columns = np.unique(selector.instance.select(join(blocks), targets.labels, trial))
        if columns.dtype.kind not in "iu" or not (
            len(columns) and 0 <= columns[0] <= columns[-1] < sum(widths)
        ):
            raise PluginError(f"The {selector} must give the numbers of one or more columns.")
        return cls(columns.astype(np.int64), widths)

    def apply(self, blocks: list[Block]) -> list[Block]:
        return [_narrow(block, own) for block, own in zip(blocks, self._by_block, strict=True)]

    @cached_property
    def _by_block(self) -> list[Array]:
        starts = offsets_of(self.widths)
        parts = np.split(self.columns, np.searchsorted(self.columns, starts[1:-1]))
        return [part - start for part, start in zip(parts, starts[:-1], strict=True)]


def _narrow(block: Block, columns: Array) -> Block:
    # By search, since a table of every column's new place could dwarf the model.
    places = np.searchsorted(columns, block.columns).astype(np.int32)
    kept = columns.take(places, mode="clip") == block.columns if len(columns) else places < 0
    offsets = offsets_of(kept)[block.offsets]
    return replace(
        block, values=block.values[kept], columns=places[kept], offsets=offsets, width=len(columns)
    )
