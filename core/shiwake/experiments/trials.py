"""Fitting and scoring the candidates that share their features, on one split of the rows."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pickle import PicklingError
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.cluster import current_cluster
from shiwake._util.parallel import count_workers, in_processes
from shiwake._util.progress import watch_progress
from shiwake.config.components import Component
from shiwake.data.batch import Batch
from shiwake.data.features import Block
from shiwake.data.labels import Targets, in_form
from shiwake.data.rows import Rows
from shiwake.data.schema import InputSchema
from shiwake.errors import ModelFileError, SettingsError
from shiwake.experiments.candidates import blaming, unfitted
from shiwake.experiments.evaluating import align_labels
from shiwake.model import TextClassifier
from shiwake.pipeline.calibration import Calibration
from shiwake.pipeline.learner import Learner, Scored
from shiwake.pipeline.pipeline import Pipeline
from shiwake.training.trainer import train
from shiwake.training.validation import can_change_labels

SECONDS_WORTH_WORKERS = 8
"""Each worker takes a few seconds to start and to import what the models need."""


@dataclass(frozen=True, eq=False)
class Split:
    """The positions of the rows to learn from and of those to score, with the labels of each.

    Attributes:
        calibrates: Whether models validate even where that only calibrates their confidence.
        weighs: Whether the size of each model's file is measured.
    """

    number: int
    training: Array
    scored: Array
    taught: Targets
    expected: Targets
    calibrates: bool = False
    weighs: bool = False

    @classmethod
    def end_to_end(cls, taught: Targets, expected: Targets, *, weighs: bool) -> "Split":
        """Test rows that follow the training rows. Their labels may not calibrate anything."""
        first, end = len(taught.truth), len(taught.truth) + len(expected.truth)
        training, scored = np.arange(first), np.arange(first, end)
        return cls(0, training, scored, taught, expected, calibrates=True, weighs=weighs)


@dataclass
class FoldResult:
    """What a model made of the scored rows of a split.

    Attributes:
        labels: Its classes, then any that it never learned. `truth` is in their terms.
        awaits_calibration: Whether the validation that it asked for was skipped.
    """

    name: str
    split: int
    scored: Scored
    calibration: Calibration
    labels: list[Any]
    truth: Array
    seconds: float
    size: int | None
    awaits_calibration: bool = False
    warnings: list[str] = field(default_factory=list)


class Features(NamedTuple):
    vectorizers: list[Component]
    training: list[Block]
    scored: list[Block]
    seconds: float


@dataclass
class Prepared(Learner):
    """A learner whose vectorizers have already given their features for the training rows."""

    training: list[Block] = field(default_factory=list)

    def learn_blocks(self, batch: Batch, targets: Targets, method: str = "fit") -> list[Block]:
        self.adopt(self.training)
        return self.training


@dataclass
class Trial:
    """The unit of work: only one trial's features are in a process's memory at a time."""

    split: Split
    schema: InputSchema
    batch: Batch
    analysis_seconds: float
    models: dict[str, TextClassifier] = field(default_factory=dict)
    costly: bool = False

    def run(self, n_jobs: int | None = None) -> list[FoldResult]:
        bench = Bench(
            self, self.batch.take(self.split.training), self.batch.take(self.split.scored)
        )
        outcomes = []
        for name, model in self.models.items():
            # A worker's warnings would otherwise go astray, and say nothing of their candidate.
            with (
                blaming(name),
                watch_progress(None),  # That of one fit would hide that of the whole experiment.
                warnings.catch_warnings(record=True) as said,
            ):
                outcomes.append(bench.try_out(name, unfitted(model, n_jobs)))
            outcomes[-1].warnings = [str(each.message) for each in said]
        return outcomes


@dataclass
class Bench:
    """A trial under way. Its first candidate makes the features, and the rest use them."""

    trial: Trial
    training: Batch
    scored: Batch
    features: Features | None = None

    def try_out(self, name: str, model: TextClassifier) -> FoldResult:
        split = self.trial.split
        if model.max_size is not None:  # It chooses its own features, by training again.
            return self._fit_alone(name, model)
        weights = split.taught.weigh(model.class_weight, None)
        config = model._blueprint(self.training.raw_texts, len(split.taught.classes))
        pipeline = model._pipeline = Pipeline.untrained(
            config, self.trial.schema, split.taught, weighted=weights is not None
        )
        own = pipeline.learner
        features = self.features = self.features or self._make_features(own)
        learner = pipeline.learner = Prepared(
            features.vectorizers, own.selector, own.predictor, training=features.training
        )
        validates = split.calibrates or can_change_labels(learner, split.taught)
        start = perf_counter()
        validate = validates and model.validate
        train(pipeline, config, self.training, split.taught, weights, validate, model.precision)
        if split.weighs:
            pipeline.remember(self.training)
        scored = learner.score(self.scored, pipeline.classes, features.scored)
        seconds = self.trial.analysis_seconds + features.seconds + perf_counter() - start
        outcome = _outcome(name, model, split, scored, seconds)
        outcome.awaits_calibration = bool(model.validate) and not validates
        return outcome

    def _make_features(self, learner: Learner) -> Features:
        start = perf_counter()
        training = learner.learn_blocks(self.training, self.trial.split.taught)
        scored = learner.blocks(self.scored)
        return Features(learner.vectorizers, training, scored, perf_counter() - start)

    def _fit_alone(self, name: str, model: TextClassifier) -> FoldResult:
        split, start = self.trial.split, perf_counter()
        model.fit(_rows(self.training), labels_of(split.taught))
        return score_as_it_is(name, model, _rows(self.scored), split, perf_counter() - start)


def score_as_it_is(
    name: str, model: TextClassifier, rows: Rows, split: Split, seconds_to_fit: float = 0
) -> FoldResult:
    start = perf_counter()
    scored = model.pipeline_.score(rows, model.n_jobs)
    return _outcome(name, model, split, scored, seconds_to_fit + perf_counter() - start)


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
        outcomes = trials[done].run()
        done, seconds = done + 1, seconds + perf_counter() - start
        yield outcomes


def _in_workers(trials: Sequence[Trial], n_jobs: int | None) -> Iterator[list[FoldResult]]:
    try:
        yield from in_processes(partial(Trial.run, n_jobs=1), trials, n_jobs)
    except PicklingError as error:
        raise SettingsError(
            "A candidate holds an object that cannot be sent to another process. Give n_jobs=1."
        ) from error


def labels_of(targets: Targets) -> Any:
    return in_form(targets.truth, targets.classes, targets.form)


def _outcome(
    name: str, model: TextClassifier, split: Split, scored: Scored, seconds: float
) -> FoldResult:
    labels, truth = align_labels(model, split.expected)
    size = _size(model) if split.weighs else None
    calibration = model.pipeline_.calibration
    return FoldResult(name, split.number, scored, calibration, labels, truth, seconds, size)


def _size(model: TextClassifier) -> int | None:
    try:
        return model._file_size(model.pipeline_)
    except ModelFileError:  # It holds an object that no file can.
        return None


def _rows(batch: Batch) -> Rows:
    return Rows.of(batch.raw_texts, batch.fields)
