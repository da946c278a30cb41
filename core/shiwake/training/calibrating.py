"""What is learned from held-out rows: the calibration, the thresholds and the model's scores."""

from typing import NamedTuple

import numpy as np

from shiwake._util.arrays import Array
from shiwake.config.settings import Settings
from shiwake.data.batch import Batch
from shiwake.data.labels import Targets
from shiwake.evaluation.metrics import measure
from shiwake.evaluation.thresholds import fit_threshold
from shiwake.pipeline.calibration import FEWEST_ROWS
from shiwake.pipeline.pipeline import Pipeline


class HeldOutScores(NamedTuple):
    """Scores for rows that the model had not learned from. Each row is one piece of evidence.

    Attributes:
        scores: (n_rows, n_classes), in the order of the model's classes.
        targets: Their classes are the model's, followed by any labels that it never learned.
        clusters: Equal for rows that may be right or wrong together, as one customer's are.
    """

    scores: Array
    targets: Targets
    weights: Array | None
    clusters: Array


def calibrate(
    pipeline: Pipeline,
    held_out: HeldOutScores,
    settings: Settings,
    training: tuple[Batch, Targets, Array | None] | None = None,
) -> None:
    """`training` is the rows that were learned with their labels and weights, unless streamed."""
    scores, truth = held_out.scores, held_out.targets.truth
    labels = held_out.targets.classes.tolist()
    pipeline.calibrated = len(truth) >= FEWEST_ROWS and bool((truth != truth[0]).any())
    if pipeline.calibrated:
        pipeline.calibration = pipeline.calibration.fit(scores, truth, held_out.weights)
    assessment = pipeline.calibration.assess(scores, np.ones(len(truth)))
    if len(truth):
        pipeline.validation = measure(truth, assessment, labels)
    if settings.precision:
        pipeline.promise = fit_threshold(settings.precision, truth, assessment, labels)
