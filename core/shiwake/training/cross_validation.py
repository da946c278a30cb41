"""Fitting on every row, and scoring training rows by models that did not learn from them."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.progress import track
from shiwake._util.wording import Caution, counted, listed
from shiwake.config.pipeline_config import PipelineConfig
from shiwake.data.batch import Batch
from shiwake.data.copies.links import Copies
from shiwake.data.labels import Targets, check_enough
from shiwake.data.training_set import TrainingSet
from shiwake.errors import DataError
from shiwake.evaluation.folds import NEVER, keeping_every_class
from shiwake.evaluation.holdout import Holdout
from shiwake.evaluation.splits import Splits
from shiwake.pipeline.classifier import as_columns
from shiwake.pipeline.pipeline import Pipeline
from shiwake.training.cache import StageCache
from shiwake.training.calibrating import HeldOutScores
from shiwake.training.supervised import fit_learners

ENOUGH_HELD_OUT = 2_000
ENOUGH_FOR_A_PROMISE = 20_000
"""The margin for chance narrows with every row that is held out."""
ENOUGH_ANSWERS, FEWEST_HELD_OUT = 400_000, 400
"""A multi-label row has an answer for every label, so with hundreds of labels fewer rows do."""
SAMPLE_FACTOR, LARGEST_SAMPLE = 3, 0.05
"""A sample has so many times the rows needed, as some are copies, and at most this share of all."""


class Fitted(NamedTuple):
    """A model of all the rows, and the scores that the folds' models gave to `rows`."""

    model: Pipeline
    rows: Array
    scores: Array


@dataclass(frozen=True)
class CrossValidation:
    config: PipelineConfig
    batch: Batch
    targets: Targets
    weights: Array | None
    holdout: Holdout

    def splits(self, pipeline: Pipeline) -> Splits:
        if not self.config.settings.validate:
            return Splits.none(len(self.batch))
        enough = self._enough_rows()
        if enough and pipeline.classifier.component.capabilities.costly:
            enough = 1
        return self.holdout.split(
            self.targets,
            self.copies,
            self.config.settings.random_state,
            enough=enough,
            ignored=None if self.weights is None else self.weights == 0,
        )

    @cached_property
    def copies(self) -> Copies:
        """Among very many rows, only those that are to be held out need their copies found."""
        size = SAMPLE_FACTOR * (self._enough_rows() or len(self.batch))
        n_usable = len(self.batch) if self.weights is None else int((self.weights > 0).sum())
        is_sampled = self.holdout.is_random and size <= LARGEST_SAMPLE * n_usable
        size = size * len(self.batch) // n_usable
        copies = self.batch.copies(self.config.settings.n_jobs, size if is_sampled else None)
        return copies.without_templates(self.targets)

    def _enough_rows(self) -> int | None:
        """How many rows to hold out, or None for all."""
        picked = self.holdout.picked
        # Picked rows do not count, and the few others may be in any fold.
        if self.config.settings.validate == "all" or (picked is not None and picked.mean() > 0.5):
            return None
        if self.config.settings.promises:
            return ENOUGH_FOR_A_PROMISE
        if not self.targets.multilabel:
            return ENOUGH_HELD_OUT
        return min(
            ENOUGH_HELD_OUT, max(FEWEST_HELD_OUT, ENOUGH_ANSWERS // len(self.targets.classes))
        )

    def fit(self, pipeline: Pipeline, cache: StageCache, splits: Splits) -> tuple[Array, Array]:
        """Fit on every row. Gives the held-out rows, each once, and their scores for each class."""
        folds, n_classes = splits.folds(), len(self.targets.classes)
        rows, scores = [np.empty(0, np.int64)], [np.empty((0, n_classes))]
        if folds is not None and self._scores_own_folds(pipeline, folds):
            return self._fit_folds(pipeline, cache, folds)
        for split in track([None, *splits.splits], "Training", 1 + len(splits.splits)):
            if split is None:
                self.fit_all(pipeline, cache, folds)
                continue
            with suppress(DataError):  # All the rows were enough to learn from, but these are not.
                scores.append(self.score_split(pipeline, *split))
                rows.append(split[1])
        _, firsts = np.unique(np.concatenate(rows), return_index=True)
        return np.concatenate(rows)[firsts], np.concatenate(scores)[firsts]

    def _scores_own_folds(self, pipeline: Pipeline, folds: Array) -> bool:
        """Whether the classifier's out-of-fold scores are honest.

        No earlier stage may have seen the labels, and no group or time may stay in every fold.
        """
        return (
            bool(pipeline.classifier.component.capabilities.fit_folds)
            and not pipeline.classifier.needs_one_vs_rest(self.targets)
            and (self.holdout.is_random or np.array_equal(folds, self._for_classifier(folds)))
            and pipeline.features.selector is None
            and not any(each.capabilities.uses_labels for each in pipeline.features.vectorizers)
        )

    def _for_classifier(self, folds: Array) -> Array:
        """Its folds may lose no class. Among several labels a row, one is then just never true."""
        return folds if self.targets.multilabel else keeping_every_class(folds, self.targets)

    def _fit_folds(
        self, pipeline: Pipeline, cache: StageCache, folds: Array
    ) -> tuple[Array, Array]:
        own, adapter = self.fit_all(pipeline, cache, folds), pipeline.classifier
        rows, n_classes = np.flatnonzero(folds != NEVER), len(self.targets.classes)
        is_scored = self._for_classifier(folds)[rows] != NEVER
        scores = np.empty((len(rows), n_classes))
        if count := int(is_scored.sum()):
            scores[is_scored] = as_columns(
                adapter.standardized(adapter.component, own, count, n_classes)
            )
        if len(lone := rows[~is_scored]):  # A model without their class could only be wrong.
            wrong = as_columns(pipeline.score_batch(self.batch.take(lone)).output)
            wrong[np.arange(len(lone)), self.targets.truth[lone]] = wrong.min(axis=1) - 1
            scores[~is_scored] = wrong
        return rows, scores

    def evidence(self, splits: Splits, rows: Array, scores: Array) -> HeldOutScores:
        scores, rows = scores[splits.evidence[rows]], rows[splits.evidence[rows]]
        weights = None if self.weights is None else self.weights[rows]
        targets, unseen = self.targets.take(rows), splits.unseen(self.targets)[rows]
        return HeldOutScores(scores, targets, weights, splits.clusters[rows], unseen)

    def fit_all(self, pipeline: Pipeline, cache: StageCache, folds: Array | None = None) -> Any:
        """Gives what the classifier's `fit_folds` gives, if it has that."""
        if not pipeline.classifier.component.capabilities.fit_folds:
            folds = None
        elif folds is None:  # It tunes itself on inner folds, as in nested cross-validation.
            plain = replace(
                self, holdout=self.holdout.take(np.arange(len(self.batch)), nested=True)
            )
            folds = plain.splits(pipeline).folds()
        if folds is not None:
            folds = self._for_classifier(folds)
        return fit_learners(
            pipeline, self.config, cache, self.batch, self.targets, self.weights, folds
        )

    def score_split(self, pipeline: Pipeline, kept: Array, held_out: Array) -> Array:
        fold, (targets, columns) = (
            pipeline.with_learners(self.config.learners()),
            self.targets.take(kept).present(),
        )
        check_enough(targets.classes, multilabel=targets.multilabel)
        weights, fold.classes = (
            None if self.weights is None else self.weights[kept],
            targets.classes,
        )
        holdout = self.holdout.take(kept, nested=True)
        CrossValidation(self.config, self.batch.take(kept), targets, weights, holdout).fit_all(
            fold, StageCache()
        )
        scores = as_columns(fold.score_batch(self.batch.take(held_out)).output)
        return with_absent_classes(scores, columns, len(self.targets.classes))


def with_absent_classes(scores: Array, columns: Array, n_classes: int) -> Array:
    """Scores for every class. One that only the held-out rows have gets the lowest."""
    table = np.repeat(scores.min(axis=1, keepdims=True) - 1, n_classes, axis=1)
    table[:, columns] = scores
    return table


def score_every_row(pipeline: Pipeline, data: TrainingSet, n_jobs: int | None = 1) -> HeldOutScores:
    """For rows that stand for later ones, which may well resemble the training rows."""
    known, truth = data.targets.aligned(pipeline.classes, pipeline.form)
    targets = Targets(np.array(known, object), truth, pipeline.form)
    scores = as_columns(pipeline.score(data.rows, n_jobs).output)
    return HeldOutScores(scores, targets, None, Copies.of_rows(data.rows, n_jobs).families())


def score_validation(pipeline: Pipeline, data: TrainingSet, n_jobs: int | None) -> HeldOutScores:
    """Score the rows that the caller set aside, unless they cannot be meant as that."""
    held_out = score_every_row(pipeline, data, n_jobs)
    if len(held_out.targets.classes) == len(pipeline.classes) + len(data.targets.classes):
        raise DataError(
            f"None of the validation rows' labels, such as {listed(data.targets.classes, 3)}, is "
            f"among those of the training rows, such as {listed(pipeline.classes, 3)}."
        )
    seen = pipeline.has_seen(pipeline.fingerprints_of(data.rows))
    if seen.all():
        raise DataError("Every validation row is also a training row. Give other rows.")
    note = f"The training data has copies of {counted(int(seen.sum()), 'validation row')}."
    if seen.any() and note not in pipeline.notes:
        pipeline.notes.append(Caution(note))
    return held_out
