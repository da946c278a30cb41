"""A classifier for shiwake. Every run imports this module, so import slow libraries on use."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import shiwake


class CentroidClassifier:
    """Chooses the label whose mean row points most nearly the way that the text's row does.

    Args:
        contrast: How much of the mean of all labels is taken from each label's, from 0 to 1.
    """

    def __init__(self, contrast: float = 0.5) -> None:
        if not 0 <= contrast <= 1:
            raise ValueError(f"contrast must be from 0 to 1, not {contrast}.")
        self.contrast = contrast

    def fit(self, features: Any, labels: shiwake.Array) -> Self:
        """`features` is a SciPy CSR matrix, or a NumPy array if every block is dense."""
        self.classes_ = np.unique(labels)
        means = np.array([np.ravel(features[labels == c].mean(axis=0)) for c in self.classes_])
        centroids = means - self.contrast * means.mean(axis=0)
        lengths = np.linalg.norm(centroids, axis=1, keepdims=True)
        self.centroids_ = centroids / np.where(lengths > 0, lengths, 1)
        return self

    def decision_function(self, features: Any) -> shiwake.Array:
        """Give a column of scores for each of `classes_`. shiwake makes probabilities of them."""
        return np.asarray(features @ self.centroids_.T)

    def predict(self, features: Any) -> shiwake.Array:
        return np.asarray(self.classes_[self.decision_function(features).argmax(axis=1)])

    def linear_weights(self, column: int) -> tuple[shiwake.Array, float]:
        """Optional: one label's weights and bias, which make explanations exact."""
        return self.centroids_[column], 0.0

    def get_state(self) -> dict[str, Any]:
        """What a model file keeps, beside the options. It must be plain data."""
        return {"classes": self.classes_, "centroids": self.centroids_}

    def set_state(self, state: dict[str, Any]) -> None:
        self.classes_ = state["classes"]
        shape = len(self.classes_), None
        self.centroids_ = shiwake.checked_array(state["centroids"], np.float64, shape)


@shiwake.hookimpl
def shiwake_classifiers() -> dict[str, Callable[..., shiwake.Classifier]]:
    return {"$name": CentroidClassifier}
