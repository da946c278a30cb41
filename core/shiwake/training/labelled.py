"""Training on labelled rows that are all in memory, and on any unlabelled ones beside them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.wording import counted, listed
from shiwake.config.pipeline_config import PipelineConfig
from shiwake.config.settings import Settings
from shiwake.data.batch import Batch
from shiwake.data.labels import check_enough
from shiwake.data.rows import Rows
from shiwake.data.training_set import TrainingSet
from shiwake.errors import SettingsError
from shiwake.evaluation.holdout import Holdout, Splits
from shiwake.explaining.feature_names import name_features
from shiwake.pipeline.masking import warn_of_details
from shiwake.pipeline.pipeline import HeldOut, Pipeline
from shiwake.training.cache import StageCache
from shiwake.training.calibrating import HeldOutScores, calibrate
from shiwake.training.cross_validation import CrossValidation, Fitted, score_validation
from shiwake.training.normalizers import fit_normalizers
from shiwake.training.shrinking import parse_size, shrink
from shiwake.training.singletons import with_singletons
from shiwake.training.supervised import check_compatible
from shiwake.training.unlabelled.choosing import judge, usable_rows
from shiwake.training.unlabelled.teaching import Teaching
from shiwake.training.vectorizers import choose_vectorizers


class Candidate(NamedTuple):
    """A model that is not yet calibrated.

    Attributes:
        batch: The labelled rows, as its analyzer gives them.
        refit: Fits it again, with a limit on the features of each vectorizer.
    """

    fitted: Fitted
    batch: Batch
    refit: Callable[[Pipeline, list[int | None]], Fitted]


def fit_labelled(
    pipeline: Pipeline,
    config: PipelineConfig,
    cache: StageCache,
    data: TrainingSet,
    holdout: Holdout,
    unlabelled: Rows | None,
) -> Pipeline:
    settings, targets = config.settings, data.targets
    check_enough(targets.classes, multilabel=targets.multilabel)
    weights = targets.sample_weights(settings.class_weight, data.weights)
    check_compatible(pipeline, weighted=weights is not None)
    limit = None if settings.max_size is None else parse_size(settings.max_size)
    if data.has_only_names and settings.promises and not holdout.validation:
        raise SettingsError("A precision or a recall is measured on labelled rows. There are none.")
    if settings.teacher:  # A wrong name, or a missing extra, should not wait for a fit.
        PipelineConfig(settings.of_teacher()).learners()
    validation = holdout.validation and TrainingSet.of(pipeline.schema, *holdout.validation)
    fit_normalizers(pipeline, config, cache, data, holdout)
    batch = cache.analyze(pipeline, config, data.rows)
    warn_of_details(pipeline.analyzer, batch.texts, settings.factory.registry)
    validator = CrossValidation(config, batch, targets, weights, holdout)
    splits = Splits.none(len(batch)) if validation else validator.splits(pipeline)
    run = _Run(settings, data, validator, splits, validation)
    candidate = run.supervised(run.with_data(pipeline, batch), cache)
    if unlabelled is not None:
        candidate = run.better(candidate, usable_rows(unlabelled, data.rows, settings.random_state))

    def refit(larger: Pipeline, max_features: list[int | None]) -> Pipeline:
        return run.calibrated(candidate.refit(larger, max_features), candidate.batch)

    pipeline = run.calibrated(candidate.fitted, candidate.batch)
    return pipeline if limit is None else shrink(pipeline, settings, limit, refit)


@dataclass(frozen=True)
class _Run:
    """What every candidate is fitted to and measured on."""

    settings: Settings
    data: TrainingSet
    validator: CrossValidation
    splits: Splits
    validation: TrainingSet | None

    def with_data(self, pipeline: Pipeline, batch: Batch) -> Pipeline:
        """The pipeline, with what it keeps of the labelled rows."""
        targets, n_rows = self.data.targets, len(batch) - self.data.n_names
        pipeline.form, pipeline.classes = targets.form, targets.classes
        pipeline.counts, pipeline.rows = targets.take(np.arange(n_rows)).counts(), n_rows
        pipeline.remember(batch, self.settings.factory.registry)
        pipeline.notes += self._notes
        return pipeline

    @cached_property
    def _notes(self) -> list[str]:
        if self.data.has_only_names:
            return ["It learned from the categories' names, and from no labelled row."]
        notes = []
        if self.data.n_names:
            labelled = self.data.targets.take(np.arange(len(self.data.rows) - self.data.n_names))
            new = self.data.targets.classes[labelled.counts() == 0]
            only = (
                f" Only those teach {listed(new, 5)}, so the accuracy does not cover that."
                * bool(len(new))
            )
            notes.append(f"It learned from the categories' names too.{only}")
        if self.settings.validate:
            copies = self.validator.copies
            count = copies.count(len(self.data.rows) - self.data.n_names)
            notes += self.validator.holdout.describe(count, estimated=copies.sample is not None)
        return notes

    def supervised(self, pipeline: Pipeline, cache: StageCache) -> Candidate:
        validator = self.validator
        batch, targets, weights = validator.batch, validator.targets, validator.weights
        if (
            config := choose_vectorizers(pipeline, validator.config, batch, targets, weights)
        ).cheaper:
            pipeline = pipeline.with_learners(config.learners())

        def fit(pipeline: Pipeline, config: PipelineConfig, cache: StageCache) -> Fitted:
            own = replace(validator, config=config)
            if not self.validation:
                return Fitted(pipeline, *own.fit(pipeline, cache, self.splits))
            own.fit_all(pipeline, cache)
            return Fitted(pipeline, np.empty(0, np.int64), np.empty(0))

        def refit(larger: Pipeline, max_features: list[int | None]) -> Fitted:
            smaller = replace(config, max_features=max_features)
            return fit(larger.with_learners(smaller.learners()), smaller, StageCache())

        return Candidate(fit(pipeline, config, cache), batch, refit)

    def better(self, supervised: Candidate, unlabelled: Rows) -> Candidate:
        """The same, or one that also learned from the unlabelled rows if that is more accurate."""
        untaught, settings = supervised.fitted.model, self.settings
        rows = f"The {counted(len(unlabelled), 'unlabelled row')}"
        is_measured = bool(self.validation) or self.splits.evidence.any()
        if not unlabelled:
            untaught.notes.append("Every unlabelled row is blank or a copy of a labelled one.")
            return supervised
        if not (
            is_measured or settings.teacher or self.data.has_only_names or not settings.validate
        ):
            untaught.notes.append(f"{rows} were left out: too few rows have labels to show a gain.")
            return supervised
        holdout, splits = self.validator.holdout, self.splits.splits
        teaching = Teaching.of(untaught, settings, self.data, unlabelled, holdout, splits)
        student = teaching.student
        warn_of_details(student.pipeline.analyzer, student.batch.texts, settings.factory.registry)
        batch = student.batch.take(np.arange(len(self.data.rows)))
        self.with_data(student.pipeline, batch)
        fitted = teaching.fit(student)
        helps, note = True, f"{rows} were used, with no held-out rows to show whether that helps."
        if is_measured:
            fits = [fitted, supervised.fitted, *filter(None, [teaching.teacher])]
            helps, note = judge(self._right(fits), settings.teacher, rows)
        (fitted.model if helps else untaught).notes.append(note)

        def refit(larger: Pipeline, max_features: list[int | None]) -> Fitted:
            smaller = replace(student.config, max_features=max_features)
            return teaching.fit(replace(student, pipeline=larger, config=smaller))

        return Candidate(fitted, batch, refit) if helps else supervised

    def _right(self, fits: list[Fitted]) -> list[Array]:
        """For each model, whether its best label is right, on the rows that all of them scored."""
        shared = reduce(np.intersect1d, [each.rows for each in fits])
        held_out = [self._evidence(each, np.isin(each.rows, shared)) for each in fits]
        return [each.targets.has(each.scores.argmax(axis=1)) for each in held_out]

    def _evidence(self, fitted: Fitted, which: Array | slice = slice(None)) -> HeldOutScores:
        if self.validation:
            return score_validation(fitted.model, self.validation, self.settings.n_jobs)
        return self.validator.evidence(self.splits, fitted.rows[which], fitted.scores[which])

    def calibrated(self, fitted: Fitted, batch: Batch) -> Pipeline:
        (pipeline, rows, scores), targets = fitted, self.data.targets
        held_out = self._evidence(fitted)
        if not self.validation:
            held_out = with_singletons(
                held_out, pipeline, replace(self.validator, batch=batch), self.splits
            )
        name_features(pipeline)
        pipeline.reset_calibration(targets)
        calibrate(pipeline, held_out, self.settings, (batch, targets, self.validator.weights))
        if self.settings.validate == "all" and len(rows):
            assessment = pipeline.calibration.assess(scores, np.ones(len(rows)))
            pipeline.held_out = HeldOut(rows, assessment)
        return pipeline
