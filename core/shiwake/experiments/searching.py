"""Choosing settings in folds, and testing the choice on other rows."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from shiwake.errors import DataError
from shiwake.evaluation.picked import to_measure_on
from shiwake.evaluation.splits import TrainTest
from shiwake.experiments.candidates import CandidateData, as_model, without_absent_labels
from shiwake.experiments.comparing import (
    note_overlap,
    on_held_out,
    scorable_splits,
)
from shiwake.experiments.grids import Point, models_of
from shiwake.experiments.pooling import PooledResults
from shiwake.experiments.ranking import Ranker
from shiwake.experiments.trials import Split, score_fitted
from shiwake.experiments.tuning import Tuning
from shiwake.model import TextClassifier

HOLD_BACK_ONE_IN = 5


def search(
    model: Any,
    points: Mapping[str, Point],
    texts: Any,
    labels: Any,
    test: Any,
    folds: int,
    ranker: Ranker,
    n_jobs: int | None,
    **holdout: Any,
) -> Tuning:
    base = as_model(model)
    models, n_jobs = models_of(base, points, n_jobs), n_jobs or base.n_jobs
    everything = choosing = CandidateData.for_training(models, texts, labels).holding_out(**holdout)
    if test is None:
        kept, held = _hold_back(everything, ranker.random_state, n_jobs)
        choosing, testing, held_back = everything.take(kept), everything.take(held), held.tolist()
    else:
        testing, held_back = CandidateData.for_testing(everything.schemas, test), []
        if testing.targets.multilabel and not everything.targets.multilabel:
            raise DataError("The test rows have lists of labels, but the training rows have not.")
    comparison = on_held_out(models, choosing, folds, ranker, n_jobs, measure_size=False)
    if test is not None:
        comparison.notes.extend(note_overlap(choosing, testing))
    best = comparison.best

    def fitted_on(data: CandidateData) -> TextClassifier:
        holdout = data.holdout if models[best].validate else None
        winner = without_absent_labels(models[best], data.targets, everything.targets)
        return winner.fit(data.rows(best), data.targets.present()[0], validation=holdout)

    tested = fitted_on(choosing)
    groups = testing.holdout.groups
    clusters = testing.copies(n_jobs).families() if groups is None else groups
    split = Split.end_to_end(choosing.targets, testing.targets, clusters, measure_size=False)
    answers = PooledResults.pool([score_fitted(best, tested, testing.rows(best), split)])
    on_test = ranker.rank({best: answers}, 0)
    return Tuning(
        model=fitted_on(everything) if held_back else tested,
        settings=points[best],
        comparison=comparison,
        test=answers.evaluation,
        test_scores=on_test.results[best].mean,
        test_baseline=on_test.baseline,
        held_back=held_back,
        tested_model=tested,
    )


def _hold_back(data: CandidateData, seed: int | None, n_jobs: int | None) -> TrainTest:
    """The rows to choose on, and those to test the choice on: a fifth, or a splitter's last."""
    given = data.holdout.given or []
    if len(given) < 2:
        data = replace(
            data, holdout=data.holdout.take(np.arange(len(data.targets.truth)), nested=True)
        )
    copies = data.copies(n_jobs).without_templates(data.targets)
    fifths = scorable_splits(data, copies, HOLD_BACK_ONE_IN, seed)
    kept, held = fifths.splits[-1 if len(given) > 1 else 0]
    held = held[fifths.evidence[held]]
    return kept, held[to_measure_on(data.holdout.picked, held, promises=False)]
