"""Features on which a linear classifier acts as one with a Gaussian kernel (Nyström's method)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from shiwake.plugin import Array, checked_array

SHARPNESS = 2.0
"""Likeness falls by a factor of e to this power from the same direction to a right angle."""
LEAST_VARIANCE = 1e-3
"""Landmarks that are nearly the same would otherwise have their difference blown up."""


@dataclass
class Landmarks:
    """Some training vectors, as directions from the centre of them all.

    Attributes:
        mixing: What makes the dot product of two rows' features their likeness to each other.
    """

    centre: Array
    directions: Array
    mixing: Array

    @classmethod
    def among(cls, vectors: Array, most: int, seed: int | None) -> Self:
        centre = vectors.mean(axis=0)
        chosen = np.random.default_rng(seed).permutation(len(vectors))[:most]
        directions = _directions(vectors[chosen], centre)
        variances, axes = np.linalg.eigh(_likeness(directions, directions))
        return cls(centre, directions, axes / np.sqrt(variances.clip(LEAST_VARIANCE)) @ axes.T)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        centre = checked_array(state["centre"], np.float32, (None,))
        directions = checked_array(state["directions"], np.float32, (None, len(centre)))
        mixing = checked_array(state["mixing"], np.float32, (len(directions),) * 2)
        return cls(centre, directions, mixing)

    def to_state(self) -> dict[str, Any]:
        return {"centre": self.centre, "directions": self.directions, "mixing": self.mixing}

    def place(self, vectors: Array) -> tuple[Array, Array]:
        """Each row's features, and how near it is to a landmark: 1 if as near as is usual."""
        likeness = _likeness(_directions(vectors, self.centre), self.directions)
        # Cubed, because even nonsense has about half the usual likeness to something.
        return likeness @ self.mixing, np.minimum(likeness.max(axis=1) / self._usual, 1) ** 3

    @cached_property
    def _usual(self) -> float:
        """The likeness of a landmark to its nearest, for all but the loneliest quarter."""
        likeness = _likeness(self.directions, self.directions)
        np.fill_diagonal(likeness, np.exp(-2 * SHARPNESS))
        return float(np.quantile(likeness.max(axis=1), 0.25))


def _directions(vectors: Array, centre: Array) -> Array:
    offsets = vectors - centre
    directions: Array = offsets / np.linalg.norm(offsets, axis=1, keepdims=True).clip(1e-3)
    return directions


def _likeness(some: Array, others: Array) -> Array:
    likeness: Array = np.exp(SHARPNESS * (some @ others.T - 1))
    return likeness
