"""Candidates on the same folds, or on the same test rows."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from shiwake._util.progress import track
from shiwake._util.wording import Caution, counted, listed
from shiwake.data.copies.links import Copies
from shiwake.data.rows import Rows
from shiwake.errors import DataError, SettingsError, ShiwakeWarning
from shiwake.evaluation.folds import NEVER
from shiwake.evaluation.holdout import is_splitter
from shiwake.evaluation.picked import describe_picked
from shiwake.evaluation.splits import Splits
from shiwake.experiments.candidates import (
    Candidate,
    CandidateData,
    as_models,
    naming_candidate,
    to_train,
)
from shiwake.experiments.comparison import Comparison
from shiwake.experiments.planning import plan
from shiwake.experiments.pooling import PooledResults
from shiwake.experiments.ranking import Ranker
from shiwake.experiments.scoring import check_scoring
from shiwake.experiments.trained import changes_of, unseen_rows
from shiwake.experiments.trials import FoldResult, Split, fit_foreign, run_all, score_fitted
from shiwake.model import TextClassifier

Models = Mapping[str, Candidate]


def cross_validate(
    candidates: Any,
    texts: Any,
    labels: Any,
    folds: int,
    ranker: Ranker,
    n_jobs: int | None,
    **holdout: Any,
) -> Comparison:
    models = as_models(candidates)
    fitted = [name for name, model in models.items() if model.__sklearn_is_fitted__()]
    if len(fitted) == len(models) and all(value is None for value in holdout.values()):
        return _on_other_rows(models, models, {}, None, (texts, labels), ranker, n_jobs)
    fresh = to_train(models, n_jobs)
    data = CandidateData.for_training(fresh, texts, labels).holding_out(**holdout)
    comparison = on_held_out(fresh, data, folds, ranker, n_jobs)
    if fitted:
        comparison.notes.append(
            f"Only the settings of {listed(fitted)} were used, to learn anew in each fold. "
            "To score a trained model as it is, give test rows that it has not seen."
        )
    return comparison


def checked_ranker(metric: str, positive: Any, seed: int | None, n_jobs: int | None) -> Ranker:
    # A model has the same rules for these two settings.
    settings = TextClassifier(random_state=seed, n_jobs=n_jobs).settings
    return Ranker(metric, positive, settings.random_state)


def on_held_out(
    models: Models,
    data: CandidateData,
    n_folds: int,
    ranker: Ranker,
    n_jobs: int | None,
    *,
    measure_size: bool = True,
) -> Comparison:
    """Score unfitted models on the held-out rows and, perhaps, measure their files."""
    if data.holdout.validation:
        return _on_other_rows(models, {}, models, data, data.holdout.validation, ranker, n_jobs)
    targets, copies = data.targets, data.copies(n_jobs).without_templates(data.targets)
    check_scoring(ranker.metric, ranker.positive, [targets])
    pairs, evidence, clusters = scorable_splits(data, copies, n_folds, ranker.random_state)
    splits, row_folds = [], np.full(copies.n_rows, NEVER)
    learned = [targets.take(kept).present()[0] for kept, _ in pairs]
    # Splits can share a calibration only if there are several, and each has every label.
    calibrates = len(pairs) == 1 or any(len(x.classes) < len(targets.classes) for x in learned)
    for fold, (kept, held_out) in enumerate(pairs):
        row_folds[held_out] = fold
        scored, sized = held_out[evidence[held_out]], measure_size and not fold
        labels = learned[fold], targets.take(scored)
        splits.append(Split(fold, kept, scored, *labels, calibrates, sized, clusters[scored]))
    answers = _pool(_run_trials(models, data, splits, n_jobs), len(splits))
    comparison = ranker.rank(
        {name: answers[name] for name in models}, len(splits) * (len(splits) > 1)
    )
    comparison.notes.extend(data.holdout.describe(copies.count()))
    comparison.notes.extend(describe_picked(data.holdout.picked, np.flatnonzero(evidence)))
    if data.holdout.is_plain and (unscored := int((row_folds == NEVER).sum())):
        comparison.notes.append(
            f"Not scored: {counted(unscored, 'row')} whose label has no other example."
        )
    return replace(comparison, row_folds=row_folds.tolist())


def scorable_splits(data: CandidateData, copies: Copies, n_folds: int, seed: int | None) -> Splits:
    """The splits that have rows to score. Plain folds must all have some."""
    if not isinstance(n_folds, int | np.integer) or n_folds < 2:
        hint = " A splitter goes in validation=." if is_splitter(n_folds) else ""
        raise SettingsError(f"folds must be a whole number from 2, not {n_folds!r}.{hint}")
    splits = data.holdout.split(data.targets, copies, seed, n_folds=min(n_folds, copies.n_rows + 1))
    pairs = [pair for pair in splits.splits if len(pair[0]) and splits.evidence[pair[1]].any()]
    if len(pairs) < (n_folds if data.holdout.is_plain else 1):
        raise DataError(
            f"{n_folds} folds cannot be filled from {counted(copies.n_rows, 'row')}, since "
            "copies stay together and every label must keep an example to learn from. Give more "
            "rows, or fewer folds."
        )
    return splits._replace(splits=pairs)


def note_overlap(training: CandidateData, test: CandidateData) -> list[str]:
    seen = set(training.identities())
    copies = sum(row in seen for row in test.identities())
    note = f"The training data has copies of {counted(copies, 'test row')}, which flatters scores."
    return [Caution(note)] if copies else []


def on_test(
    candidates: Any, texts: Any, labels: Any, test: Any, ranker: Ranker, n_jobs: int | None
) -> Comparison:
    models = as_models(candidates)
    fitted = {name: model for name, model in models.items() if model.__sklearn_is_fitted__()}
    fresh = to_train({name: x for name, x in models.items() if name not in fitted}, n_jobs)
    training = CandidateData.for_training(fresh, texts, labels) if fresh else None
    return _on_other_rows(models, fitted, fresh, training, test, ranker, n_jobs)


def _on_other_rows(
    models: Models,
    fitted: Models,
    fresh: Models,
    training: CandidateData | None,
    test: Any,
    ranker: Ranker,
    n_jobs: int | None,
) -> Comparison:
    schemas = {name: model.schema for name, model in fitted.items()}
    tested = CandidateData.for_testing((training.schemas if training else {}) | schemas, test)
    positions, notes = unseen_rows(fitted, tested)
    tested = tested.take(positions)
    targets = (training or tested).targets, tested.targets
    check_scoring(ranker.metric, ranker.positive, targets)
    split = Split.end_to_end(*targets, tested.copies(n_jobs).families(), measure_size=True)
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
    own = {name: model for name, model in models.items() if isinstance(model, TextClassifier)}
    foreign = (
        fit_foreign(name, model, data.rows(name), split)
        for name, model in models.items()
        if not isinstance(model, TextClassifier)
        for split in splits
    )
    results = chain(foreign, chain.from_iterable(run_all(plan(own, data, splits), n_jobs)))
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
