"""Keeps rows that were picked for labelling, as hard or as alike, out of a model's scores."""

from collections.abc import Iterator

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.wording import Caution, counted

FEWEST_FAIR = 30
_CHOSEN = "chosen by a model or a search"


def to_measure_on(picked: Array | None, held_out: Array, *, promises: bool) -> Array:
    """A mask of the `held_out` rows. If too few are fair it is all, except for a promise."""
    fair = np.ones(len(held_out), bool) if picked is None else ~picked[held_out]
    return fair if promises or fair.sum() >= FEWEST_FAIR else np.ones(len(held_out), bool)


def describe_picked(picked: Array | None, measured: Array) -> Iterator[str]:
    """`measured` has the positions of the rows that the scores are of."""
    if picked is None or not picked.any():
        return
    if count := int(picked[measured].sum()):
        yield caution_of_picked(count)
    else:
        yield f"It was measured without the {_chosen(int(picked.sum()))}, which are no fair sample."


def caution_of_picked(count: int) -> Caution:
    return Caution(f"The scores count {_chosen(count)}, so they may not hold for other rows.")


def is_about_picked(note: str) -> bool:
    return _CHOSEN in note


def _chosen(count: int) -> str:
    return f"{counted(count, 'row')} {_CHOSEN}"
