"""Fitting and scoring the candidates that share their features, on one split of the rows."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pickle import PicklingError
from time import perf_counter
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.cluster import current_cluster
from shiwake._util.parallel import count_workers, in_processes
from shiwake._util.progress import watch_progress
from shiwake.config.pipeline_config import PipelineConfig
from shiwake.config.settings import Settings
from shiwake.data.labels import Targets
from shiwake.data.predictions import Assessment
from shiwake.data.rows import Rows
from shiwake.data.schema import InputSchema
from shiwake.data.training_set import TrainingSet
from shiwake.errors import ModelFileError, SettingsError
from shiwake.evaluation.calibration import Calibration
from shiwake.evaluation.holdout import Holdout
from shiwake.evaluation.promises import PrecisionThreshold
from shiwake.experiments.candidates import (
    Candidate,
    naming_candidate,
    unfitted,
    without_absent_labels,
)
from shiwake.experiments.foreign import ForeignEstimator
from shiwake.model import TextClassifier
from shiwake.pipeline.pipeline import Pipeline, Scored
from shiwake.storage import file_size
from shiwake.training.cache import StageCache
from shiwake.training.trainer import train

SECONDS_WORTH_WORKERS = 8
"""Each worker takes a few seconds to start and to import what the models need."""


@dataclass(frozen=True, eq=False)
class Split:
    """The positions of the training rows and of the test rows, with the labels of each.

    Attributes:
        calibrates: Whether models validate even where that only calibrates their confidence.
        measure_size: Whether the size of each model's file is measured.
        clusters: Equal for test rows that may be right or wrong together.
    """

    number: int
    train: Array
    test: Array
    train_targets: Targets
    test_targets: Targets
    calibrates: bool
    measure_size: bool
    clusters: Array

    @classmethod
    def end_to_end(
        cls, train: Targets, test: Targets, clusters: Array, *, measure_size: bool
    ) -> Split:
        """Test rows that follow the training rows. Their labels may not calibrate anything."""
        positions = np.split(np.arange(len(train.truth) + len(test.truth)), [len(train.truth)])
        return cls(0, positions[0], positions[1], train, test, True, measure_size, clusters)


@dataclass
class FoldResult:
    """A model's scores for the test rows of a split.

    Attributes:
        assessment: Its answers, by its own calibration.
        raw: The scores and that calibration, if the validation that it asked for was skipped.
        labels: Its classes, then any that it never learned. `truth` is in their terms.
    """

    name: str
    split: int
    assessment: Assessment
    labels: list[Any]
    truth: Array
    seconds: float
    size: int | None
    promise: PrecisionThreshold | None
    clusters: Array
    raw: tuple[Scored, Calibration] | None = None
    warnings: list[str] = field(default_factory=list)


@dataclass
class Trial:
    """The unit of work: only one trial's features are in a process's memory at a time.

    Attributes:
        cache: It holds the tokens already.
        tuned_by_validation: The candidates whose classifier uses held-out rows to tune itself.
    """

    split: Split
    schema: InputSchema
    training: TrainingSet
    test: Rows
    cache: StageCache
    holdout: Holdout
    models: dict[str, TextClassifier] = field(default_factory=dict)
    tuned_by_validation: set[str] = field(default_factory=set)
    costly: bool = False

    def run(self, n_jobs: int | None = None) -> list[FoldResult]:
        cache, results = self.cache.copy(), []
        for name, model in self.models.items():
            # A worker's warnings would otherwise go astray, and say nothing of their candidate.
            with (
                naming_candidate(name),
                watch_progress(None),  # That of one fit would hide that of the whole experiment.
                warnings.catch_warnings(record=True) as caught,
            ):
                results.append(self._fit_and_score(name, unfitted(model, n_jobs), cache))
            results[-1].warnings = [str(each.message) for each in caught]
        return results

    def _fit_and_score(self, name: str, model: TextClassifier, cache: StageCache) -> FoldResult:
        split, training = self.split, self.training
        settings = without_absent_labels(model, split.train_targets, split.test_targets).settings
        # Where validation would only calibrate, the pooled test rows of the folds do that.
        changes_labels = name in self.tuned_by_validation or training.targets.multilabel
        needed = (
            split.calibrates or changes_labels or settings.promises or settings.max_size is not None
        )
        skips_validation = bool(settings.validate) and not needed
        if skips_validation:
            settings = replace(settings, validate=False, precision=None)
        cache.seconds_saved.clear()
        start = perf_counter()
        holdout = self.holdout if settings.validate else None
        pipeline = train(settings, self.schema, training, holdout=holdout, cache=cache)
        config = PipelineConfig(settings, training.rows, training.n_classes)
        batch = cache.analyze(pipeline, config, self.test)
        scored = pipeline.score_batch(batch, cache.transform(pipeline.features, batch))
        seconds = perf_counter() - start + sum(cache.seconds_saved.values())
        result = _result(name, settings, pipeline, split, scored, seconds)
        return replace(result, raw=(scored, pipeline.calibration)) if skips_validation else result


def fit_foreign(name: str, model: ForeignEstimator, rows: Rows, split: Split) -> FoldResult:
    start = perf_counter()
    with naming_candidate(name):
        fitted = model.fitted(rows.take(split.train), split.train_targets)
        result = score_fitted(name, fitted, rows.take(split.test), split)
    return replace(result, seconds=perf_counter() - start)


def score_fitted(name: str, model: Candidate, rows: Rows, split: Split) -> FoldResult:
    start = perf_counter()
    if isinstance(model, ForeignEstimator):
        if not model.learned:
            model.check_knows(split.test_targets)
        answers = model.assess(rows, split.test_targets)
        seconds = perf_counter() - start
        return FoldResult(name, split.number, *answers, seconds, None, None, split.clusters)
    scored = model.pipeline_.score(rows, model.n_jobs)
    return _result(name, model.settings, model.pipeline_, split, scored, perf_counter() - start)


def run_all(trials: Sequence[Trial], n_jobs: int | None) -> Iterator[list[FoldResult]]:
    """Run trials here until they prove worth sending to workers, or send all if `n_jobs` asks."""
    if current_cluster():
        yield from _in_workers(trials, n_jobs)
        return
    yield from (trial.run() for trial in trials if trial.costly)
    trials = [trial for trial in trials if not trial.costly]
    done, seconds = 0, 0.0
    while done < len(trials):
        left = len(trials) - done
        worth_it = n_jobs is not None or seconds * left > SECONDS_WORTH_WORKERS * done
        if worth_it and min(left, count_workers(n_jobs)) > 1:
            yield from _in_workers(trials[done:], n_jobs)
            return
        start = perf_counter()
        results = trials[done].run()
        done, seconds = done + 1, seconds + perf_counter() - start
        yield results


def _in_workers(trials: Sequence[Trial], n_jobs: int | None) -> Iterator[list[FoldResult]]:
    try:
        yield from in_processes(partial(Trial.run, n_jobs=1), trials, n_jobs)
    except PicklingError as error:
        raise SettingsError(
            "A candidate holds an object that cannot be sent to another process. Give n_jobs=1."
        ) from error


def _result(
    name: str, settings: Settings, pipeline: Pipeline, split: Split, scored: Scored, seconds: float
) -> FoldResult:
    labels, truth = split.test_targets.aligned(pipeline.classes, pipeline.form)
    size = None
    if split.measure_size:
        with suppress(ModelFileError):  # It holds an object that no file can.
            size = file_size(settings, pipeline)
    return FoldResult(
        name,
        split.number,
        scored.assessed_by(pipeline.calibration),
        labels,
        truth,
        seconds,
        size,
        pipeline.promise,
        split.clusters,
    )
