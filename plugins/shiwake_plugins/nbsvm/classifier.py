"""The `nbsvm` classifier."""

from typing import Any, Self

import numpy as np

from shiwake import Block
from shiwake.plugin import Array
from shiwake_plugins.nbsvm.blending import MEMBER_NAMES, Blend
from shiwake_plugins.nbsvm.weights import SparseWeights

NOTE_ROWS = 200


class Nbsvm:
    """Linear SVMs, with and without naive Bayes weighting, blended with naive Bayes by validation.

    The weighted SVM is the NBSVM of Wang and Manning (2012). The blend is one linear model.

    Args:
        C: The inverse regularization strength. By default it is 1, or less if the labels look noisy
            and a lower value validates better. With 200 labels or more it is 0.4.
        shares: Fixed coefficients for the SVM, the NBSVM and naive Bayes, instead of learned ones.
        tol: The solver stops when an epoch improves the objective by less than this fraction.
    """

    takes = "blocks"
    multilabel = True
    wide_features = True

    def __init__(
        self,
        C: float | None = None,
        shares: tuple[float, float, float] | None = None,
        tol: float = 0.01,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        if not ((C is None or 0 < C < np.inf) and tol > 0):
            raise ValueError(f"C and tol must be above 0, not {C} and {tol}.")
        if shares is not None and not (len(shares) == 3 and min(shares) >= 0 < max(shares)):
            raise ValueError(f"shares must be three numbers from 0, not all 0, not {shares}.")
        self.C, self.shares, self.tol = C, shares, tol
        self.random_state, self.n_jobs = random_state, n_jobs
        self.notes: list[str] = []

    def fit(self, blocks: list[Block], labels: Array, sample_weight: Array | None = None) -> Self:
        self.fit_folds(blocks, labels, np.full(len(labels), -1), sample_weight)
        return self

    def fit_folds(
        self, blocks: list[Block], labels: Array, folds: Array, sample_weight: Array | None = None
    ) -> Array:
        # These load Numba and SciPy, which a model that only predicts may never need.
        from shiwake_plugins.nbsvm.problem import TrainingProblem
        from shiwake_plugins.nbsvm.training import train

        self.classes_, targets = _binarize_labels(labels)
        row_weights = np.ones(len(labels)) if sample_weight is None else sample_weight
        problem = TrainingProblem(
            Block.side_by_side(blocks),
            targets,
            multilabel=labels.ndim == 2,
            row_weights=(row_weights / row_weights[row_weights > 0].mean()).astype(np.float32),
            C=self.C,
            tolerance=self.tol,
            seed=self.random_state,
            n_jobs=self.n_jobs,
        )
        shares = None if self.shares is None else np.array([*self.shares, 0.0])
        self.weights, scores, blend, cost = train(problem, folds, shares)
        self.binary = problem.binary
        if blend and shares is None:
            self.notes = [_blend_note(blend, cost)]
        return scores[:, 1] - scores[:, 0] if self.binary else scores

    def decision_function(self, blocks: list[Block]) -> Array:
        scores = self.weights.score(blocks)
        return scores[:, 0] if self.binary else scores

    def predict(self, blocks: list[Block]) -> Array:
        scores = self.decision_function(blocks)
        return self.classes_.take(scores > 0 if self.binary else scores.argmax(axis=1))

    def linear_weights(self, column: int) -> tuple[Array, float]:
        factor, output = self._output(column)
        return factor * self.weights.for_output(output), factor * float(self.weights.biases[output])

    def weights_of_features(self, column: int, features: Array) -> Array:
        factor, output = self._output(column)
        return factor * self.weights.for_output(output, features)

    def _output(self, column: int) -> tuple[float, int]:
        """`(factor, output)`: a class's score is `factor` times that output of the weights."""
        return (column - 0.5, 0) if self.binary else (1, column)

    def get_state(self) -> dict[str, Any]:
        return {"classes": self.classes_.tolist(), "notes": self.notes, **self.weights.to_state()}

    def set_state(self, state: dict[str, Any]) -> None:
        self.classes_ = np.array(state["classes"], object)
        self.notes = list(map(str, state["notes"]))
        self.weights = SparseWeights.from_state(state)
        self.binary = (len(self.classes_), len(self.weights.biases)) == (2, 1)


def _binarize_labels(labels: Array) -> tuple[Array, Array]:
    """The classes, and a boolean indicator matrix of shape (n_classes, n_rows)."""
    if labels.ndim == 2:
        return np.arange(labels.shape[1]), labels.T.astype(bool, order="C")
    listed = labels.tolist()
    indices = {label: index for index, label in enumerate(sorted(set(listed)))}
    truth = np.fromiter(map(indices.__getitem__, listed), np.int32, len(listed))
    targets = truth == np.arange(len(indices), dtype=np.int32)[:, None]
    return np.array(list(indices), labels.dtype), targets


def _blend_note(blend: Blend, cost: float) -> str:
    """Report each member's importance: its coefficient times the spread of its scores."""
    spreads = blend.scores[:: 1 + len(blend.scores) // NOTE_ROWS].std(axis=1).mean(axis=0)
    importances = (spreads * blend.coefficients)[: len(MEMBER_NAMES)] + 1e-12
    parts = [
        f"{name} {share:.0%}"
        for name, share in zip(MEMBER_NAMES, importances / importances.sum(), strict=True)
    ]
    return f"Validation chose C={cost:.2g}, and weighed the members: {', '.join(parts)}."
