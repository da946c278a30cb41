"""Candidates on the same folds, or on the same test rows."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.progress import track
from shiwake._util.wording import counted, listed
from shiwake.data.rows import Rows
from shiwake.errors import DataError, SettingsError, ShiwakeWarning
from shiwake.experiments.candidates import CandidateData, as_models, naming_candidate, unfitted
from shiwake.experiments.comparison import Comparison
from shiwake.experiments.planning import plan
from shiwake.experiments.pooling import PooledResults
from shiwake.experiments.ranking import Ranker
from shiwake.experiments.scoring import check_scoring
from shiwake.experiments.trained import changes_of, unseen_rows
from shiwake.experiments.trials import FoldResult, Split, run_all, score_fitted
from shiwake.model import TextClassifier
from shiwake.training.folds import NEVER, assign_folds, split_by_fold

Models = Mapping[str, TextClassifier]


def cross_validate(
    candidates: Any, texts: Any, labels: Any, folds: int, ranker: Ranker, n_jobs: int | None
) -> Comparison:
    models = as_models(candidates)
    if all(model.__sklearn_is_fitted__() for model in models.values()):
        return on_test(models, None, None, (texts, labels), ranker, n_jobs)
    fresh = {name: unfitted(model, n_jobs) for name, model in models.items()}
    comparison = in_folds(
        fresh, CandidateData.for_training(fresh, texts, labels), folds, ranker, n_jobs
    )
    if fitted := [name for name, model in models.items() if model.__sklearn_is_fitted__()]:
        comparison.notes.append(
            f"Only the settings of {listed(fitted)} were used, to learn anew in each fold. "
            "To score a trained model as it is, give test rows that it has not seen."
        )
    return comparison


def checked_ranker(metric: str, positive: Any, seed: int | None, n_jobs: int | None) -> Ranker:
    # A model has the same rules for these two settings.
    settings = TextClassifier(random_state=seed, n_jobs=n_jobs).settings
    return Ranker(metric, positive, settings.random_state)


def in_folds(
    models: Models,
    data: CandidateData,
    count: int,
    ranker: Ranker,
    n_jobs: int | None,
    *,
    measure_size: bool = True,
) -> Comparison:
    """Cross-validate unfitted models and, perhaps, measure their files."""
    targets = data.targets
    check_scoring(ranker.metric, ranker.positive, [targets])
    folds = filled_folds(data, count, ranker.random_state)
    splits = [
        Split(
            fold,
            kept,
            held,
            targets.take(kept),
            targets.take(held),
            measure_size=measure_size and not fold,
        )
        for fold, (kept, held) in enumerate(split_by_fold(folds))
    ]
    answers = _pool(_run_trials(models, data, splits, n_jobs), len(splits))
    comparison = ranker.rank({name: answers[name] for name in models}, len(splits))
    if unscored := int((folds == NEVER).sum()):
        comparison.notes.append(
            f"Not scored: {counted(unscored, 'row')} whose label has no other example."
        )
    return replace(comparison, row_folds=folds.tolist())


def filled_folds(data: CandidateData, count: int, random_state: int | None) -> Array:
    """Each row's fold, where none of the folds is empty."""
    if not isinstance(count, int | np.integer) or count < 2:
        raise SettingsError(f"folds must be a whole number from 2, not {count!r}.")
    rows = len(data.targets.truth)
    if count <= rows:
        folds = assign_folds(data.identities(), data.targets, random_state, count)
        if len(set(folds.tolist()) - {NEVER}) == count:
            return folds
    raise DataError(
        f"{count} folds cannot be filled from {counted(rows, 'row')}, since copies stay together "
        "and every label must keep an example to learn from. Give more rows, or fewer folds."
    )


def note_overlap(training: CandidateData, test: CandidateData) -> list[str]:
    seen = set(training.identities())
    copies = sum(row in seen for row in test.identities())
    note = f"The training data has copies of {counted(copies, 'test row')}, which flatters scores."
    return [note] if copies else []


def on_test(
    candidates: Any, texts: Any, labels: Any, test: Any, ranker: Ranker, n_jobs: int | None
) -> Comparison:
    models = as_models(candidates)
    fitted = {name: model for name, model in models.items() if model.__sklearn_is_fitted__()}
    fresh = {name: unfitted(model, n_jobs) for name, model in models.items() if name not in fitted}
    training = CandidateData.for_training(fresh, texts, labels) if fresh else None
    schemas = {name: model.schema for name, model in fitted.items()}
    tested = CandidateData.for_testing((training.schemas if training else {}) | schemas, test)
    positions, notes = unseen_rows(fitted, tested)
    tested = tested.take(positions)
    targets = (training or tested).targets, tested.targets
    check_scoring(ranker.metric, ranker.positive, targets)
    split = Split.end_to_end(*targets, measure_size=True)
    results = []
    for name, model in fitted.items():
        with naming_candidate(name):
            results.append(score_fitted(name, model, tested.rows(name), split))
    if training:
        views = {
            each: Rows.concatenate([rows, tested.views[each]])
            for each, rows in training.views.items()
        }
        results += _run_trials(fresh, replace(training, views=views), [split], n_jobs)
        views = {each: tested.views[each] for each in training.views}
        notes += note_overlap(training, replace(tested, views=views))
    answers = _pool(results, 1)
    comparison = ranker.rank({name: answers[name] for name in models}, 0)
    changes = changes_of({name: answers[name] for name in fitted}, tested, positions)
    return replace(comparison, notes=notes, changes=changes)


def _run_trials(
    models: Models, data: CandidateData, splits: Sequence[Split], n_jobs: int | None
) -> Iterable[FoldResult]:
    results = chain.from_iterable(run_all(plan(models, data, splits), n_jobs))
    return track(results, "Comparing", len(models) * len(splits))


def _pool(results: Iterable[FoldResult], splits: int) -> dict[str, PooledResults]:
    """Each candidate's answers. Its results are let go as soon as the last has come."""
    waiting: dict[str, list[FoldResult]] = {}
    answers = {}
    for result in results:
        name = result.name
        own = waiting.setdefault(name, [])
        own.append(result)
        if len(own) == splits:
            for message in dict.fromkeys(message for each in own for message in each.warnings):
                warnings.warn(f"In the candidate {name!r}: {message}", ShiwakeWarning, stacklevel=5)
            answers[name] = PooledResults.pool(waiting.pop(name))
    return answers
