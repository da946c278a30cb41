"""Running a feature selector, which may cross-validate subsets with the pipeline's classifier."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, Self

import numpy as np

from shiwake._util.arrays import Array
from shiwake.config.component import ClassifierComponent, Component
from shiwake.data.features import Block, join
from shiwake.data.labels import Targets
from shiwake.data.predictions import Assessment
from shiwake.errors import DataError, PluginError
from shiwake.evaluation.calibration import uncalibrated
from shiwake.evaluation.folds import assign_folds, keeping_every_class, split_by_fold
from shiwake.evaluation.metrics import Evaluation, measure
from shiwake.pipeline.classifier import ClassifierAdapter, as_columns
from shiwake.pipeline.features import Selection


def select_features(
    selector: Component[Any],
    blocks: list[Block],
    targets: Targets,
    make_classifier: Callable[[], ClassifierComponent],
) -> Selection:
    widths, classifier = [block.width for block in blocks], SubsetClassifier(make_classifier)
    columns = np.unique(selector.instance.select(join(blocks), targets.labels, classifier))
    if columns.dtype.kind not in "iu" or not (
        len(columns) and 0 <= columns[0] <= columns[-1] < sum(widths)
    ):
        raise PluginError(f"The {selector} must give the numbers of one or more columns.")
    return Selection(columns.astype(np.int64), widths)


class SubsetClassifier:
    """The core's `TrialClassifier`."""

    def __init__(self, make_classifier: Callable[[], ClassifierComponent]) -> None:
        self._make_classifier = make_classifier

    def fit(self, features: Any, labels: Array) -> Self:
        return self._fit(Block.from_matrix(features), _targets_of(labels))

    def predict(self, features: Any) -> Array:
        chosen = _assess(self._scores(Block.from_matrix(features)), self._targets).chosen
        return chosen if self._targets.multilabel else self._targets.classes.take(chosen)

    def cross_validator(
        self, features: Any, labels: Array, folds: int, random_state: int | None
    ) -> Callable[[Array], Evaluation | None]:
        targets, block = _targets_of(labels), Block.from_matrix(features)
        groups = np.unique(np.array(_row_bytes(block), object), return_inverse=True)[1]
        assigned = assign_folds(groups.tolist(), targets, random_state, folds)
        splits = list(split_by_fold(keeping_every_class(assigned, targets, groups)))

        def evaluate(columns: Array) -> Evaluation | None:
            subset, model = block.select(columns), SubsetClassifier(self._make_classifier)
            try:
                scores = [
                    model._fit(subset.take(kept), targets.take(kept))._scores(subset.take(held_out))
                    for kept, held_out in splits
                ]
            except DataError:
                return None
            truth = targets.truth[np.concatenate([held_out for _, held_out in splits])]
            return measure(
                truth, _assess(np.concatenate(scores), targets), targets.classes.tolist()
            )

        return evaluate if splits else lambda _: None

    def _fit(self, block: Block, targets: Targets) -> Self:
        self._targets, self._classifier = targets, ClassifierAdapter(self._make_classifier())
        self._classifier.fit([block], targets, None, self._make_classifier)
        return self

    def _scores(self, block: Block) -> Array:
        return as_columns(self._classifier.scores([block], len(block), self._targets.classes))


def _targets_of(labels: Array) -> Targets:
    if labels.ndim == 2:
        return Targets(np.arange(labels.shape[1]), labels, "indicator")
    return Targets.of(labels, len(labels))


def _row_bytes(block: Block) -> list[bytes]:
    """Equal for equal rows, which must share a fold."""
    return [
        block.columns[start:end].tobytes() + block.values[start:end].tobytes()
        for start, end in pairwise(block.offsets.tolist())
    ]


def _assess(scores: Array, targets: Targets) -> Assessment:
    calibration = uncalibrated(1.0, targets, len(targets.truth))
    return calibration.assess(scores, np.ones(len(scores)))
