"""A candidate's answers on all the scored rows, pooled from its splits."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake.evaluation.metrics import Evaluation, measure
from shiwake.experiments.trials import FoldResult
from shiwake.pipeline.calibration import FEWEST_ROWS, Assessment
from shiwake.pipeline.classifier import as_columns


@dataclass(frozen=True)
class Answers:
    """What is kept of a candidate's outcomes, which hold a score for every row and label.

    Attributes:
        chosen: Each row's place in `labels` or, for multi-label data, a row of booleans.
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
    def pool(cls, outcomes: list[FoldResult]) -> "Answers":
        outcomes = sorted(outcomes, key=attrgetter("split"))
        first = outcomes[0]
        truth = np.concatenate([each.truth for each in outcomes])
        scores = [as_columns(each.scored.output) for each in outcomes]
        calibrations = [each.calibration for each in outcomes]
        if all(each.awaits_calibration for each in outcomes) and len(truth) >= FEWEST_ROWS:
            # These are held-out scores, just as validation would have calibrated on.
            calibrations = [first.calibration.fit(np.concatenate(scores), truth)] * len(outcomes)
        parts = [
            calibration.assess(its_scores, each.scored.familiarity)
            for calibration, its_scores, each in zip(calibrations, scores, outcomes, strict=True)
        ]
        assessment = Assessment(*map(np.concatenate, zip(*parts, strict=True)))
        return cls(
            first.labels,
            assessment.chosen,
            truth,
            np.concatenate([np.full(len(each.truth), each.split) for each in outcomes]),
            measure(truth, assessment, first.labels),
            # The median, because the first fit in a process also pays for imports.
            float(np.median([each.seconds for each in outcomes])),
            first.size,
        )
