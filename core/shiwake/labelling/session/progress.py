"""How good the model is, and whether more labels still help, by the rows drawn at random."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.logistic import fit_logistic, sigmoid
from shiwake.answers.labels import Labels
from shiwake.evaluation.intervals import wilson_interval
from shiwake.labelling.session.learner import Predictions

PRECISION = 0.95
FEWEST_TO_SHOW, FEWEST_TO_STOP = 10, 50
ENOUGH_TO_PROMISE = 200
"""With so many random rows, `train` can promise `PRECISION` in spite of a mistake or two."""
SMALL_GAIN, FEW_CHANGES = 0.01, 0.1
FIRST_POINT, MOST_POINTS = 10, 8


class Point(TypedDict):
    """A model of so many `labelled` rows. `routed` is the share that it gives at `PRECISION`."""

    labelled: int
    accuracy: float
    interval: list[float]
    routed: float


class Progress(TypedDict):
    """`curve` ends with the present model. Every point is measured on the same `sample` rows.

    The advice "confirm" means that the model has levelled off, but that the sample is still small.
    """

    sample: int
    curve: list[Point]
    advice: Literal["too early", "go on", "confirm", "stop"]


def earlier_sizes(labelled: int) -> list[int]:
    """The sizes of the earlier models to show, the largest first. Each is about 0.7 of the last."""
    sizes = (round(FIRST_POINT * 2 ** (step / 2)) for step in reversed(range(40)))
    return [size for size in sizes if size < 0.9 * labelled][:MOST_POINTS]


def measure(
    models: Mapping[int, Predictions], sample: Mapping[int, Labels], *, can_draw: bool = False
) -> Progress:
    """`models` are by the number of labelled rows that each learned from."""
    if len(sample) < FEWEST_TO_SHOW or not models:
        return Progress(sample=len(sample), curve=[], advice="too early")
    curve = [_point(size, models[size], sample) for size in sorted(models)]
    if len(sample) < FEWEST_TO_STOP or not _has_levelled_off(curve, models):
        return Progress(sample=len(sample), curve=curve, advice="go on")
    is_small = can_draw and len(sample) < ENOUGH_TO_PROMISE
    return Progress(sample=len(sample), curve=curve, advice="confirm" if is_small else "stop")


def _point(labelled: int, predictions: Predictions, sample: Mapping[int, Labels]) -> Point:
    right = np.array([predictions.labels[row] in labels for row, labels in sample.items()])
    return Point(
        labelled=labelled,
        accuracy=float(right.mean()),
        interval=wilson_interval(right.mean(), len(right)).tolist(),
        routed=_share_routed(predictions.sureness, list(sample), right),
    )


def _share_routed(sureness: Array, sample: list[int], right: Array) -> float:
    """By Platt scaling. To count the sample's own mistakes would be about twice as far off."""
    features = np.column_stack([sureness / (sureness.std() or 1), np.ones(len(sureness))])
    fitted = fit_logistic(features[sample], right, np.ones(len(right)), np.array([1.0, 0.0]))
    chances = sigmoid(features[np.argsort(-sureness)] @ fitted)
    passing = np.flatnonzero(chances.cumsum() >= PRECISION * np.arange(1, len(chances) + 1))
    return float(passing.max(initial=-1) + 1) / len(chances)


def _has_levelled_off(curve: Sequence[Point], models: Mapping[int, Predictions]) -> bool:
    """Whether doubling the labels gained nothing.

    A small sample often shows no gain by chance, so the predictions must have settled as well.
    """
    now = curve[-1]
    if now["interval"][0] >= PRECISION:
        return True
    if not (halves := [point for point in curve if 2 * point["labelled"] <= now["labelled"]]):
        return False
    before, after = (np.array(models[x["labelled"]].labels) for x in (halves[-1], now))
    gain = now["accuracy"] - halves[-1]["accuracy"]
    return bool(gain <= SMALL_GAIN and (before != after).mean() <= FEW_CHANGES)
