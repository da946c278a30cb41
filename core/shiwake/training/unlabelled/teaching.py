"""Fitting a student to a teacher's guesses, in every fold. Without a teacher, it teaches itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.parallel import in_threads
from shiwake._util.progress import track, watch_progress
from shiwake.config.pipeline_config import PipelineConfig
from shiwake.config.settings import Settings
from shiwake.data.neighbours import neighbour_graph
from shiwake.data.rows import Rows
from shiwake.data.training_set import TrainingSet
from shiwake.errors import DataError
from shiwake.evaluation.holdout import Holdout
from shiwake.evaluation.splits import TrainTest
from shiwake.pipeline.pipeline import Pipeline
from shiwake.training.cache import StageCache
from shiwake.training.cross_validation import Fitted
from shiwake.training.normalizers import fit_normalizers
from shiwake.training.supervised import check_compatible
from shiwake.training.unlabelled.guessing import Guesser, Round
from shiwake.training.unlabelled.pool import Examples, Pool

OWN_ROUNDS = Round(0.55, 0.15), Round(0.9, 0.15)
TEACHER_ROUNDS = *OWN_ROUNDS, Round(1, 0.5)
"""A student learns from the guesses of the last round."""


@dataclass(frozen=True)
class Teaching:
    """What a student is to learn from. The labelled rows come first in its pool.

    Attributes:
        examples: With the guesses, for all the rows and then for each of `held_out`.
        teacher: How the teacher itself did, if it is another preset.
    """

    student: Pool
    examples: list[Examples]
    held_out: list[Array]
    teacher: Fitted | None

    @classmethod
    def of(
        cls,
        untaught: Pipeline,
        settings: Settings,
        data: TrainingSet,
        unlabelled: Rows,
        holdout: Holdout,
        splits: list[TrainTest],
    ) -> Self:
        """No fold's guesses owe anything to the labels that it holds out."""
        rows = Rows.concatenate([data.rows, unlabelled])
        student = teacher = _pool(untaught, settings, data, rows, holdout)
        if settings.teacher:
            teacher = _pool(untaught, settings.of_teacher(), data, rows, holdout)
        graph = neighbour_graph(teacher.shared[1], settings.n_jobs) if teacher.shared else None
        guesser = Guesser(teacher, graph, np.arange(len(data.rows), len(rows)), data.has_only_names)
        weights = data.targets.sample_weights(settings.class_weight, data.weights)
        weights = np.ones(len(data.rows)) if weights is None else weights
        rounds = TEACHER_ROUNDS if settings.teacher else OWN_ROUNDS

        def guess(split: TrainTest) -> tuple[Examples, Fitted] | None:
            kept, held_out = split
            known = Examples(kept, data.targets.take(kept), weights[kept])
            try:
                examples, model, learned = guesser.guess(known, rounds)
            except DataError:
                if not len(held_out):
                    raise
                return None  # All the rows were enough to learn from, but this fold's are not.
            return examples, _scored(teacher, model, learned, held_out)

        everything = np.arange(len(data.rows)), np.empty(0, np.int64)
        splits = [everything, *splits]
        results = _in_parallel(guess, splits, teacher, "Guessing labels")
        found = [
            (held, *result) for (_, held), result in zip(splits, results, strict=True) if result
        ]
        held_out, examples, fits = map(list, zip(*found, strict=True))
        return cls(student, examples, held_out, _joined(fits) if settings.teacher else None)

    def fit(self, student: Pool) -> Fitted:
        def fit_one(index: int) -> Fitted:
            examples = self.examples[index]
            return _scored(student, student.fit(examples), examples, self.held_out[index])

        return _joined(_in_parallel(fit_one, list(range(len(self.examples))), student, "Training"))


def _pool(
    untaught: Pipeline, settings: Settings, data: TrainingSet, rows: Rows, holdout: Holdout
) -> Pool:
    config, cache = PipelineConfig(settings, rows, data.n_classes), StageCache()
    pipeline = Pipeline.unfitted(config, untaught.schema)
    check_compatible(pipeline, weighted=False)
    fit_normalizers(pipeline, config, cache, data, holdout, rows)
    return Pool(pipeline, config, cache.analyze(pipeline, config, rows))


def _scored(pool: Pool, model: Pipeline, examples: Examples, rows: Array) -> Fitted:
    if not len(rows):
        return Fitted(model, rows, np.empty((0, len(examples.targets.classes))))
    return Fitted(model, rows, pool.scores(model, examples, rows))


def _joined(fits: list[Fitted]) -> Fitted:
    models, rows, scores = zip(*fits, strict=True)
    held_out, firsts = np.unique(np.concatenate(rows), return_index=True)
    return Fitted(models[0], held_out, np.concatenate(scores)[firsts])


def _in_parallel[T, R](
    work: Callable[[T], R], items: list[T], pool: Pool, activity: str
) -> list[R]:
    def quietly(item: T) -> R:
        with watch_progress(None):
            return work(item)

    # Only those that share their features are known to be small enough to fit side by side.
    n_jobs = pool.config.settings.n_jobs if pool.shared else 1
    return list(track(in_threads(quietly, items, len(items), n_jobs), activity, len(items)))
