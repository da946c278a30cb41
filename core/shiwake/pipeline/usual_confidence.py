"""How sure a model was of the rows that were held out, which later rows are compared with."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from shiwake._util.arrays import Array, checked_array
from shiwake.data.predictions import Assessment

QUANTILES = (np.arange(100) + 0.5) / 100
DECIMALS = 4


@dataclass(frozen=True)
class UsualConfidence:
    """A summary of the confidence on so many `rows`.

    Attributes:
        quantiles: (100,), each of which stands for a hundredth of the rows.
        labelled: The share that got a label with no threshold. Multi-label rows may get none.
        chance_right: The mean of `chance_right`, or None if the model's file does not have it.
        label_shares: Among these rows, if the others were picked and so have another mix.
    """

    rows: int
    quantiles: Array
    labelled: float
    chance_right: float | None
    label_shares: Array | None = None

    @classmethod
    def of(cls, held_out: Assessment, weights: Array | None = None) -> Self:
        confidence, chosen = held_out.confidence, held_out.chosen
        quantiles = np.quantile(confidence, QUANTILES, method="inverted_cdf", weights=weights)
        labelled = float(chosen.any(axis=1).mean()) if chosen.ndim == 2 else 1.0
        chance = float(f"{np.average(chance_right(held_out), weights=weights):.{DECIMALS}g}")
        return cls(len(confidence), quantiles.round(DECIMALS), labelled, chance)

    @classmethod
    def restore(cls, state: dict[str, Any] | None) -> Self | None:
        """From its saved attributes. Raises ValueError if they are unsound."""
        if state is None:
            return None
        rows, labelled = int(state["rows"]), float(state["labelled"])
        quantiles = checked_array(state["quantiles"], np.float64, QUANTILES.shape)
        chance = float(state["chance_right"]) if state.get("chance_right") else None
        if (shares := state.get("label_shares")) is not None:
            shares = checked_array(shares, np.float64, (None,))
        values = (labelled, chance or 0, *quantiles, *(() if shares is None else shares))
        if not (0 < rows < 2**53 and all(0 <= x <= 1 for x in values)):
            raise ValueError("the usual confidence is out of range")
        return cls(rows, quantiles, labelled, chance, shares)

    def routed(self, min_confidence: float) -> float:
        """The share of the rows that get a label with this threshold."""
        return min(self.labelled, float((self.quantiles >= min_confidence).mean()))


def chance_right(assessment: Assessment) -> Array:
    """Of each row, that its label is right or, were its labels independent, that all are."""
    probabilities, _, chosen, confidence = assessment
    if chosen.ndim == 1:
        return confidence
    return np.asarray(np.where(chosen, probabilities, 1 - probabilities).prod(axis=1))
