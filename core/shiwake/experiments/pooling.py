"""A candidate's answers on all the scored rows, pooled from its splits."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.predictions import Assessment
from shiwake.evaluation.metrics import Evaluation, measure
from shiwake.experiments.trials import FoldResult
from shiwake.pipeline.calibration import FEWEST_ROWS
from shiwake.pipeline.classifier import as_columns


@dataclass(frozen=True)
class PooledResults:
    """What is kept of a candidate's results, which hold a score for every row and label.

    Attributes:
        chosen: Each row's index in `labels` or, for multi-label data, a row of booleans.
        truth: The right answers, in the same form.
        splits: The split in which each row was scored.
    """

    labels: list[Any]
    chosen: Array
    truth: Array
    splits: Array
    evaluation: Evaluation
    seconds: float
    size: int | None

    @classmethod
    def pool(cls, results: list[FoldResult]) -> "PooledResults":
        results = sorted(results, key=attrgetter("split"))
        first = results[0]
        truth = np.concatenate([each.truth for each in results])
        scores = [as_columns(each.scored.output) for each in results]
        calibrations = [each.calibration for each in results]
        if all(each.awaits_calibration for each in results) and len(truth) >= FEWEST_ROWS:
            # These are held-out scores, just as validation would have calibrated on.
            calibrations = [first.calibration.fit(np.concatenate(scores), truth)] * len(results)
        parts = [
            calibration.assess(its_scores, each.scored.familiarity)
            for calibration, its_scores, each in zip(calibrations, scores, results, strict=True)
        ]
        assessment = Assessment(*map(np.concatenate, zip(*parts, strict=True)))
        return cls(
            first.labels,
            assessment.chosen,
            truth,
            np.concatenate([np.full(len(each.truth), each.split) for each in results]),
            measure(truth, assessment, first.labels),
            # The median, because the first fit in a process also pays for imports.
            float(np.median([each.seconds for each in results])),
            first.size,
        )
