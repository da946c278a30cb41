"""Tests of whether the share routed, the confidence or the mix of labels has moved.

Each needs a change that is both beyond chance and large, since many rows make any change certain.
"""

from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake.pipeline.pipeline import Pipeline

BEYOND_CHANCE = 3.3
"""In standard errors. Chance passes it once in 2,000 times."""
FEWEST_ROWS = 20
FEWER_ROUTED, LOWER_CONFIDENCE = 0.15, 0.05
"""A share of the rows that were expected to be routed, and points of mean confidence."""
LABEL_RATIO, MOVED_LABELS = 1.25, 0.2
"""How much a label must grow or shrink to be listed, and the share of all that makes an alarm."""


def expected_routed(pipeline: Pipeline, min_confidence: float | None = None) -> float | None:
    """The share of the held-out rows that got a label, if the model knows it."""
    if pipeline.promise and min_confidence is None:
        return pipeline.promise["accepted"]
    usual = pipeline.usual_confidence
    return usual.routed(min_confidence or 0) if usual else None


def routes_far_fewer(
    pipeline: Pipeline, routed: float, rows: int, min_confidence: float | None = None
) -> bool:
    """`routed` is a share of so many rows."""
    expected = expected_routed(pipeline, min_confidence)
    measured = pipeline.validation["rows"] if pipeline.validation else 0
    measured = pipeline.usual_confidence.rows if pipeline.usual_confidence else measured
    if not expected or min(rows, measured) < FEWEST_ROWS:
        return False
    is_certain = _standard_errors(expected, measured, routed, rows) > BEYOND_CHANCE
    return bool(is_certain and routed < (1 - FEWER_ROUTED) * expected)


def is_less_confident(pipeline: Pipeline, confidence: Array) -> bool:
    return bool(_change_in_confidence(pipeline, confidence) < -LOWER_CONFIDENCE)


def is_far_more_confident(pipeline: Pipeline, confidence: Array) -> bool:
    """Whether over half of the usual doubt is gone, as it is on the training rows themselves."""
    return bool(_change_in_confidence(pipeline, confidence) > 1 - confidence.mean())


def _change_in_confidence(pipeline: Pipeline, confidence: Array) -> float:
    """From the mean on held-out rows, or 0 if that is unknown or if the change may be chance."""
    if usual := pipeline.usual_confidence:
        mean, variance = float(usual.quantiles.mean()), float(usual.quantiles.var() / usual.rows)
    elif pipeline.calibrated and pipeline.form == "single" and (held_out := pipeline.validation):
        # A score test, of whether the held-out rows were right as often as these expect to be.
        mean, now = held_out["accuracy"], float(confidence.mean())
        variance = now * (1 - now) / held_out["rows"]
    else:
        return 0
    change = float(confidence.mean() - mean)
    error = np.sqrt(variance + confidence.var() / len(confidence))
    return change if abs(change) > BEYOND_CHANCE * error else 0


def label_changes(pipeline: Pipeline, shares: Array, rows: float) -> list[dict[str, Any]]:
    """Each label's share of so many rows beside its share in training, the largest change first."""
    from scipy.special import ndtr, ndtri

    trained = max(pipeline.rows, 1)
    expected, usual = pipeline.counts / trained, pipeline.usual_confidence
    if usual and usual.label_shares is not None and len(usual.label_shares) == len(expected):
        expected, trained = usual.label_shares, usual.rows
    limit = -ndtri(10 * ndtr(-BEYOND_CHANCE) / len(shares))  # Bonferroni's correction.
    is_certain = np.abs(_standard_errors(shares, rows, expected, trained)) > limit
    changes = np.select(
        [~is_certain, shares > LABEL_RATIO * expected, expected > LABEL_RATIO * shares],
        ["", "grew", "shrank"],
        "",
    )
    order = np.lexsort([-np.abs(shares - expected), changes == ""])
    columns = (each[order].tolist() for each in (pipeline.classes, shares, expected, changes))
    return [
        {"label": label, "share": share, "expected_share": before, "change": change or None}
        for label, share, before, change in zip(*columns, strict=True)
    ]


def has_other_mix(labels: list[dict[str, Any]]) -> bool:
    """Whether those that grew, or those that shrank, moved much of all the labels given."""
    moves = np.array([x["share"] - x["expected_share"] for x in labels if x["change"]])
    moved = max(moves[moves > 0].sum(), -moves[moves < 0].sum())
    return bool(moved > MOVED_LABELS * sum(each["expected_share"] for each in labels))


def _standard_errors(first: Any, first_rows: float, second: Any, second_rows: float) -> Any:
    """How far one share is above another. The arcsine keeps the variance the same near 0 and 1."""
    angles = np.arcsin(np.sqrt(np.clip([first, second], 0, 1)))
    return 2 * (angles[0] - angles[1]) / np.sqrt(1 / first_rows + 1 / second_rows)
