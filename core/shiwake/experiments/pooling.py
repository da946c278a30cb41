"""A candidate's answers on all the scored rows, pooled from its splits."""

from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.predictions import Assessment
from shiwake.evaluation.calibration import FEWEST_ROWS
from shiwake.evaluation.metrics import Evaluation, measure
from shiwake.evaluation.probability_metrics import ProbabilityScores, score_probabilities
from shiwake.evaluation.promises import accepted_answers, thresholds_of
from shiwake.experiments.trials import FoldResult
from shiwake.pipeline.classifier import as_columns

ROUTING_PRECISION = 0.95
"""What a candidate routes at if it promises nothing itself."""
JACKKNIFE_GROUPS = 10


@dataclass(frozen=True)
class PooledResults:
    """What is kept of a candidate's results, which hold a score for every row and label.

    Attributes:
        chosen: Each row's index in `labels` or, for multi-label data, a row of booleans.
        truth: The right answers, in the same form.
        splits: The split in which each row was scored.
        clusters: Numbers from 0, equal for rows that may be right or wrong together.
        by_split: The metrics of the probabilities in each split.
        jackknife: The same on all the rows, without each of some random groups in turn.
        routing: The `precision` aimed at, the share of rows `accepted`, and what was `achieved`.
    """

    labels: list[Any]
    chosen: Array
    truth: Array
    splits: Array
    clusters: Array
    evaluation: Evaluation
    seconds: float
    size: int | None
    by_split: list[ProbabilityScores]
    jackknife: list[ProbabilityScores]
    routing: dict[str, Any]

    @classmethod
    def pool(cls, results: list[FoldResult]) -> PooledResults:
        results = sorted(results, key=attrgetter("split"))
        first = results[0]
        truth = np.concatenate([each.truth for each in results])
        parts = [each.assessment for each in results]
        raw = [each.raw for each in results if each.raw]
        if len(raw) == len(results) and len(truth) >= FEWEST_ROWS:
            # These are held-out scores, just as validation would have calibrated on.
            scores = np.concatenate([as_columns(scored.output) for scored, _ in raw])
            fitted = raw[0][1].fit(scores, truth)
            parts = [x.assessed_by(replace(fitted, conflicts=own.conflicts)) for x, own in raw]
        aligned = [(each.truth, part) for each, part in zip(results, parts, strict=True)]
        if len(results) > 1 and truth.ndim == 1:
            aligned = [_in_order(first.labels, *each) for each in zip(results, parts, strict=True)]
        truths, assessments = zip(*aligned, strict=True)
        truth = np.concatenate(truths)
        assessment = Assessment(*map(np.concatenate, zip(*assessments, strict=True)))
        splits = np.concatenate([np.full(len(each.truth), each.split) for each in results])
        clusters = np.concatenate([each.clusters for each in results])
        clusters = np.unique(clusters, return_inverse=True)[1]
        groups = (
            np.random.default_rng(0).permutation(clusters.max() + 1)[clusters] % JACKKNIFE_GROUPS
        )
        evaluation = measure(truth, assessment, first.labels, clusters)

        def score(rows: Array) -> ProbabilityScores:
            return score_probabilities(truth[rows], assessment.probabilities[rows], first.labels)

        return cls(
            first.labels,
            assessment.chosen,
            truth,
            splits,
            clusters,
            evaluation,
            # The median, because the first fit in a process also pays for imports.
            float(np.median([each.seconds for each in results])),
            first.size,
            [score(splits == each.split) for each in results],
            [score(groups != each) for each in np.unique(groups) if groups.any()],
            _routing(results, parts, evaluation),
        )


def _in_order(labels: list[Any], result: FoldResult, own: Assessment) -> tuple[Array, Assessment]:
    """A split's truth and answers in terms of all the labels, of which its model may lack some."""
    index = {label: column for column, label in enumerate(labels)}
    columns = np.array([index[label] for label in result.labels])
    probabilities = np.zeros((len(result.truth), len(labels)))
    probabilities[:, columns[: own.probabilities.shape[1]]] = own.probabilities
    best = columns[own.best]
    return columns[result.truth], Assessment(probabilities, best, best, own.confidence)


def _routing(
    results: list[FoldResult], assessments: list[Assessment], evaluation: Evaluation
) -> dict[str, Any]:
    """What `classify` would give: by each split's own promise, or else by the pooled rows."""
    if (promise := next(filter(None, (each.promise for each in results)), None)) is None:
        [level] = (x for x in evaluation["coverage"] if x["precision"] == ROUTING_PRECISION)
        return {key: level[key] for key in ("precision", "accepted", "achieved")}
    kept = [
        accepted_answers(each.truth, own, each.labels, thresholds_of(each.promise))
        for each, own in zip(results, assessments, strict=True)
    ]
    right = np.concatenate([each.right for each in kept])
    return {
        "precision": promise["precision"],
        "accepted": sum(len(np.unique(each.rows)) for each in kept) / evaluation["rows"],
        "achieved": float(right.mean()) if len(right) else None,
    }
