"""Fitting, measuring and calibrating the candidate models of one set of labelled rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.wording import listed
from shiwake.config.pipeline_config import PipelineConfig
from shiwake.config.settings import Settings
from shiwake.data.batch import Batch
from shiwake.data.training_set import TrainingSet
from shiwake.evaluation.picked import describe_picked, to_measure_on
from shiwake.evaluation.splits import Splits
from shiwake.explaining.feature_names import name_features
from shiwake.pipeline.pipeline import HeldOut, Pipeline
from shiwake.training.cache import StageCache
from shiwake.training.calibrating import HeldOutScores, calibrate
from shiwake.training.cross_validation import CrossValidation, Fitted, score_validation
from shiwake.training.shrinking import parse_size, shrink
from shiwake.training.vectorizers import choose_vectorizers


class Candidate(NamedTuple):
    """A model that may become the result of training.

    Attributes:
        batch: The labelled rows, as its analyzer gives them.
        texts: All that it learned from, with a label or without, normalized.
        refit: Fits it again, with a limit on the features of each vectorizer.
    """

    fitted: Fitted
    batch: Batch
    texts: list[str]
    refit: Callable[[Pipeline, list[int | None]], Fitted]


@dataclass(frozen=True)
class TrainingRun:
    """What every candidate is fitted to and measured on."""

    settings: Settings
    data: TrainingSet
    validator: CrossValidation
    splits: Splits
    validation: TrainingSet | None

    def with_data(self, pipeline: Pipeline, batch: Batch) -> Pipeline:
        """The pipeline, with what it keeps of the labelled rows."""
        pipeline.form, pipeline.classes = self.data.targets.form, self.data.targets.classes
        pipeline.counts, pipeline.rows = self.data.labelled_counts(), self.data.n_labelled
        pipeline.remember(batch, self.settings.factory.registry)
        pipeline.notes += self._notes
        return pipeline

    @cached_property
    def _notes(self) -> list[str]:
        if self.data.has_only_names:
            return ["It started from the categories' names, with no labelled row."]
        notes = []
        if self.data.n_names:
            new = self.data.targets.classes[self.data.labelled_counts() == 0].tolist()
            only = f" Only those teach {listed(new, 5)}." if new else ""
            notes.append(f"It learned from the categories' names too.{only}")
        if self.settings.validate:
            copies = self.validator.copies
            count = copies.count(self.data.n_labelled)
            notes += self.validator.holdout.describe(count, estimated=copies.sample is not None)
            notes += describe_picked(self.validator.holdout.picked, self._measured)
        return notes

    @cached_property
    def _measured(self) -> Array:
        """The positions of the held-out rows that the model's scores are of."""
        rows, picked = np.flatnonzero(self.splits.evidence), self.validator.holdout.picked
        return rows[to_measure_on(picked, rows, promises=bool(self.settings.promises))]

    @property
    def is_measured(self) -> bool:
        return bool(self.validation or self.splits.evidence.any())

    def supervised(self, pipeline: Pipeline, cache: StageCache) -> Candidate:
        validator = self.validator
        batch, targets, weights = validator.batch, validator.targets, validator.weights
        config = choose_vectorizers(pipeline, validator.config, batch, targets, weights)
        if config.cheaper:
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

        return Candidate(fit(pipeline, config, cache), batch, batch.texts, refit)

    def are_right(self, fits: list[Fitted]) -> list[Array]:
        """For each model, whether its best label is right, on the rows that all of them scored."""
        shared = reduce(np.intersect1d, [each.rows for each in fits])
        held_out = [self._evidence(each, np.isin(each.rows, shared)) for each in fits]
        return [each.targets.has(each.scores.argmax(axis=1)) for each in held_out]

    def _evidence(self, fitted: Fitted, which: Array | slice = slice(None)) -> HeldOutScores:
        if self.validation:
            return score_validation(fitted.model, self.validation, self.settings.n_jobs)
        return self.validator.evidence(self.splits, fitted.rows[which], fitted.scores[which])

    def finished(self, candidate: Candidate) -> Candidate:
        """Calibrated, and within any `max_size`."""
        self._calibrated(candidate.fitted, candidate.batch)
        return self.within_size(candidate)

    def within_size(self, candidate: Candidate) -> Candidate:
        """For a candidate that is calibrated, as a smaller one in its place will be."""
        if self.settings.max_size is None:
            return candidate

        def refit(larger: Pipeline, max_features: list[int | None]) -> Fitted:
            return self._calibrated(candidate.refit(larger, max_features), candidate.batch)

        limit = parse_size(self.settings.max_size)
        return candidate._replace(fitted=shrink(candidate.fitted, self.settings, limit, refit))

    def _calibrated(self, fitted: Fitted, batch: Batch) -> Fitted:
        (pipeline, rows, scores), targets = fitted, self.data.targets
        held_out = self._evidence(fitted, np.isin(rows, self._measured))
        name_features(pipeline)
        pipeline.reset_calibration(targets)
        calibrate(pipeline, held_out, self.settings, (batch, targets, self.validator.weights))
        if self.validator.holdout.picked is not None and (usual := pipeline.usual_confidence):
            shares = held_out.targets.counts() / usual.rows
            pipeline.usual_confidence = replace(usual, label_shares=shares)
        if self.settings.validate == "all" and len(rows):
            assessment = pipeline.calibration.assess(scores, np.ones(len(rows)))
            pipeline.held_out = HeldOut(rows, assessment)
        return fitted
