"""The Nystroem approximation of an RBF kernel (Williams and Seeger, 2001)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from shiwake.plugin import Array, checked_array

GAMMA = 2.0
"""The kernel of two unit vectors is `exp(GAMMA * (cosine - 1))`."""
MIN_EIGENVALUE = 1e-3
"""Without this floor, the difference between near-duplicate landmarks would be amplified."""


@dataclass
class Nystroem:
    """A feature map whose dot products approximate the kernel, built on sampled training vectors.

    Attributes:
        centre: The mean training vector, shape (n_dimensions,).
        directions: The landmarks, centred and normalized, shape (n_landmarks, n_dimensions).
        normalization: The inverse square root of the landmarks' kernel matrix. It is saved as
            "mixing".
    """

    centre: Array
    directions: Array
    normalization: Array

    @classmethod
    def fit(cls, vectors: Array, n_landmarks: int, seed: int | None) -> Self:
        centre = vectors.mean(axis=0)
        chosen = np.random.default_rng(seed).permutation(len(vectors))[:n_landmarks]
        directions = _centre_and_normalize(vectors[chosen], centre)
        eigenvalues, eigenvectors = np.linalg.eigh(_rbf_kernel(directions, directions))
        normalization = eigenvectors / np.sqrt(eigenvalues.clip(MIN_EIGENVALUE)) @ eigenvectors.T
        return cls(centre, directions, normalization)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        centre = checked_array(state["centre"], np.float32, (None,))
        directions = checked_array(state["directions"], np.float32, (None, len(centre)))
        normalization = checked_array(state["mixing"], np.float32, (len(directions),) * 2)
        return cls(centre, directions, normalization)

    def to_state(self) -> dict[str, Any]:
        return {"centre": self.centre, "directions": self.directions, "mixing": self.normalization}

    def transform(self, vectors: Array) -> tuple[Array, Array]:
        """The features (n_rows, n_landmarks), and each row's familiarity from 0 to 1.

        Familiarity compares a row's similarity to its nearest landmark with the typical one.
        """
        similarities = _rbf_kernel(_centre_and_normalize(vectors, self.centre), self.directions)
        nearest = np.minimum(similarities.max(axis=1) / self._typical_similarity, 1)
        # Cubed, because even nonsense has about half the typical similarity to some landmark.
        return similarities @ self.normalization, nearest**3

    @cached_property
    def _typical_similarity(self) -> float:
        """The lower quartile of each landmark's similarity to its nearest neighbour."""
        similarities = _rbf_kernel(self.directions, self.directions)
        np.fill_diagonal(similarities, np.exp(-2 * GAMMA))
        return float(np.quantile(similarities.max(axis=1), 0.25))


def _centre_and_normalize(vectors: Array, centre: Array) -> Array:
    centred = vectors - centre
    directions: Array = centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-3)
    return directions


def _rbf_kernel(left: Array, right: Array) -> Array:
    similarities: Array = np.exp(GAMMA * (left @ right.T - 1))
    return similarities
