"""What `nbsvm` is asked to learn."""

from dataclasses import dataclass, replace

from shiwake import Block
from shiwake.plugin import Array, Float32s
from shiwake_plugins.nbsvm.simd import LANES

LABELS_PER_SOLVE = LANES // 2
"""Each label takes two of the solver's SIMD lanes, one for each SVM."""
MANY_LABELS = 200
"""From so many labels, each is learned only from its own rows and from hard negatives."""
DEFAULT_C, DEFAULT_C_FOR_MANY_LABELS = 1.0, 0.4


@dataclass(frozen=True)
class TrainingProblem:
    """The training data and hyperparameters. `targets` is boolean, (n_classes, n_rows)."""

    features: Block
    targets: Array
    multilabel: bool
    row_weights: Float32s
    C: float | None
    tolerance: float
    seed: int | None
    n_jobs: int | None

    @property
    def binary(self) -> bool:
        return len(self.targets) == 2 and not self.multilabel

    @property
    def many_labels(self) -> bool:
        return len(self.targets) >= MANY_LABELS

    @property
    def mines_negatives(self) -> bool:
        """Hard negatives are found by the features that they share, and dense rows share all."""
        is_sparse = 2 * len(self.features.values) <= len(self.features) * self.features.width
        return self.many_labels and is_sparse

    @property
    def cost(self) -> float:
        return self.C or (DEFAULT_C_FOR_MANY_LABELS if self.many_labels else DEFAULT_C)

    @property
    def label_groups(self) -> list[range]:
        """The labels that are solved together."""
        labels = range(len(self.targets))
        return [labels[first : first + LABELS_PER_SOLVE] for first in labels[::LABELS_PER_SOLVE]]

    def take(self, rows: Array) -> TrainingProblem:
        features, targets = self.features.take(rows), self.targets.take(rows, axis=1)
        return replace(self, features=features, targets=targets, row_weights=self.row_weights[rows])
