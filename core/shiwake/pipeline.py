"""The one way through: everything that a fitted model knows, and how it is learned and used."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from shiwake.analysis import SLICE_CHARACTERS, Analyzer
from shiwake.arrays import Array
from shiwake.batch import Batch
from shiwake.blueprint import Blueprint
from shiwake.calibration import (
    FEWEST_ROWS,
    Assessment,
    Calibration,
    uncalibrated,
)
from shiwake.cluster import current_cluster
from shiwake.errors import DataError, SettingsError
from shiwake.features import DENSE_LIMIT
from shiwake.fingerprints import among, fingerprints_of, merged
from shiwake.folds import (
    ENOUGH_FOR_A_PROMISE,
    ENOUGH_HELD_OUT,
    NEVER,
    assign_enough_folds,
    assign_folds,
)
from shiwake.labels import Form, Targets, sorted_classes
from shiwake.learner import Learner, Scored
from shiwake.metrics import Evaluation, measure
from shiwake.parallel import in_processes, in_threads, split_texts
from shiwake.predictor import as_columns
from shiwake.progress import track
from shiwake.promise import Promise, make_promise
from shiwake.rows import Intake, Rows
from shiwake.validation import fit_with_folds


class HeldOut(NamedTuple):
    """The positions of training rows, and what models that had not seen them made of them."""

    rows: Array
    assessment: Assessment


@dataclass
class Pipeline:
    """The stages of a model, with its labels and what validation showed.

    Attributes:
        counts: The number of training rows in each class.
        notes: What the preset said of its choices.
        fingerprints: Those of the training rows, sorted; or None if they were not kept.
    """

    preset: str
    notes: list[str]
    intake: Intake
    analyzer: Analyzer
    learner: Learner
    form: Form
    classes: Array
    counts: Array
    rows: int
    calibration: Calibration
    calibrated: bool = False
    validation: Evaluation | None = None
    promise: Promise | None = None
    fingerprints: Array | None = field(default_factory=lambda: np.empty(0, np.int64))
    held_out: HeldOut | None = None

    @classmethod
    def untrained(
        cls, blueprint: Blueprint, intake: Intake, targets: Targets, *, weighted: bool
    ) -> "Pipeline":
        learner = blueprint.learner()
        learner.check(weighted=weighted)
        return cls(
            blueprint.preset_name,
            list(blueprint.preset.notes),
            intake,
            blueprint.analyzer(learner),
            learner,
            targets.form,
            targets.classes,
            np.zeros(len(targets.classes), np.int64),
            0,
            _uncalibrated(learner, targets, len(targets.truth)),
        )

    def analyze_for_training(self, rows: Rows, n_jobs: int | None) -> Batch:
        return self.analyzer.analyze(rows, n_jobs, learn=self.learner.learns_routing)

    def fit(
        self,
        blueprint: Blueprint,
        batch: Batch,
        targets: Targets,
        weights: Array | None,
        validate: bool | Literal["all"],
        precision: float | None,
    ) -> None:
        folds = np.full(len(batch), NEVER)
        if validate:
            folds = self._folds(blueprint, batch, targets, validate == "all", precision is not None)
        if weights is not None:
            folds[weights == 0] = NEVER
        held_out, scores = fit_with_folds(self.learner, blueprint, batch, targets, weights, folds)
        self.learner.name_features()
        self.counts, self.rows = targets.counts(), len(batch)
        self.forget_calibration(targets)
        its_weights = None if weights is None else weights[held_out]
        truth = targets.truth[held_out]
        assessment = self.calibrate(scores, truth, its_weights)
        if precision is not None:
            self.make_promise(precision, truth, assessment, batch.fingerprints[held_out])
        self.held_out = HeldOut(held_out, assessment) if validate == "all" and len(scores) else None

    def calibrate(self, scores: Array, truth: Array, weights: Array | None) -> Assessment:
        """Learn what the scores of held-out rows have to teach, and say how those rows fared."""
        self.calibrated = len(truth) >= FEWEST_ROWS and bool((truth != truth[0]).any())
        if self.calibrated:
            self.calibration = self.calibration.fit(scores, truth, weights)
        assessment = self.calibration.assess(scores, np.ones(len(truth)))
        self.validation = measure(truth, assessment, self.classes.tolist()) if len(truth) else None
        return assessment

    def make_promise(
        self, precision: float, truth: Array, assessment: Assessment, fingerprints: Array
    ) -> None:
        """Copies of a row are right or wrong together, so only the first is evidence."""
        _, firsts = np.unique(fingerprints, return_index=True)
        self.promise = make_promise(
            float(precision), truth[firsts], assessment.take(firsts), self.classes.tolist()
        )

    def _folds(
        self, blueprint: Blueprint, batch: Batch, targets: Targets, every: bool, promising: bool
    ) -> Array:
        rows, seed = batch.fingerprints.tolist(), blueprint.workshop.random_state
        if every:
            return assign_folds(rows, targets, seed)
        enough = ENOUGH_FOR_A_PROMISE if promising else ENOUGH_HELD_OUT
        one_will_do = self.learner.classifier.trait("costly", False)
        return assign_enough_folds(rows, targets, seed, 1 if one_will_do else enough)

    def remember(self, batch: Batch) -> None:
        """Keep the fingerprints of rows that were learned from."""
        if self.fingerprints is not None:
            self.fingerprints = merged(self.fingerprints, batch.fingerprints)

    def fingerprints_of(self, rows: Rows) -> Array:
        return fingerprints_of(self.analyzer.normalize(rows), rows.fields)

    def has_seen(self, fingerprints: Array) -> Array:
        if self.fingerprints is None:
            return np.zeros(len(fingerprints), bool)
        return among(fingerprints, self.fingerprints)

    def check_can_learn_more(self) -> None:
        if obstacle := self.learner.obstacle_to_partial_fit:
            raise SettingsError(
                f"This model cannot learn a few rows at a time, because of its {obstacle}. "
                "Train it anew on all the rows, as in `shiwake train OLD NEW -o MODEL`. "
                'Models of preset="incremental" or "streaming" can go on learning.'
            )

    def forget_validation(self) -> None:
        """What it showed was true of the model before it learned more."""
        self.validation = self.promise = self.held_out = None

    def forget_calibration(self, targets: Targets) -> None:
        self.calibration, self.calibrated = _uncalibrated(self.learner, targets, self.rows), False

    def learn_more(
        self, rows: Rows, targets: Targets, weights: Array | None, n_jobs: int | None
    ) -> None:
        self.check_can_learn_more()
        if targets.multilabel or self.form != "single":
            raise DataError(
                "Learning a few rows at a time takes one label a row. For lists of labels, "
                "train on all the rows at once, with another preset if they are many."
            )
        self.learner.check(weighted=weights is not None)
        classes = sorted_classes([*self.classes.tolist(), *targets.classes.tolist()])
        batch = self.analyzer.analyze(rows, n_jobs)
        inputs = self.learner.inputs(
            batch, self.learner.learn_blocks(batch, targets, "partial_fit")
        )
        self.learner.predictor.teach("partial_fit", inputs, targets.labels, weights=weights)
        self.remember(batch)
        counts = np.zeros(len(classes), np.int64)
        counts[np.searchsorted(classes, self.classes)] += self.counts
        counts[np.searchsorted(classes, targets.classes)] += targets.counts()
        self.classes, self.counts, self.rows = classes, counts, self.rows + len(rows)
        if not self.calibrated:
            self.forget_calibration(targets)

    def score(self, rows: Rows, n_jobs: int | None) -> Scored:
        return Scored(*self._by_slices(self._score, rows, n_jobs))

    def assess(self, rows: Rows, n_jobs: int | None) -> Assessment:
        output, familiarity = self._by_slices(self._score, rows, n_jobs)
        return self.calibration.assess(as_columns(output), familiarity)

    def examine(self, rows: Rows, n_jobs: int | None) -> tuple[Assessment, Array]:
        """What `assess` and `has_seen` give, from one analysis of the rows."""
        output, familiarity, seen = self._by_slices(self._score_and_recall, rows, n_jobs)
        return self.calibration.assess(as_columns(output), familiarity), seen

    def _score(self, batch: Batch) -> Sequence[Array]:
        return self.learner.score(batch, self.classes)

    def _score_and_recall(self, batch: Batch) -> Sequence[Array]:
        return *self._score(batch), self.has_seen(batch.fingerprints)

    def _by_slices(
        self, work: Callable[[Batch], Sequence[Array]], rows: Rows, n_jobs: int | None
    ) -> Sequence[Array]:
        """The arrays that `work` gives for all the rows, which are analysed a slice at a time."""
        if not rows:  # Few components take no rows, yet only they know the shape of their scores.
            return [array[:0] for array in self._by_slices(work, self.intake.probe(), n_jobs)]
        if len(rows) * len(self.classes) > DENSE_LIMIT:
            raise DataError(
                f"The scores of {len(rows):,} rows for {len(self.classes):,} labels are past the "
                f"limit of {DENSE_LIMIT:,} numbers. Classify fewer rows at a time."
            )
        ranges = split_texts(rows, SLICE_CHARACTERS)
        if len(ranges) == 1:
            return work(self.analyzer.analyze(rows, n_jobs))
        slices = [rows.take(range(*each)) for each in ranges]
        if current_cluster():
            parts = in_processes(partial(self._by_slices, work, n_jobs=1), slices, n_jobs)
        else:  # This thread analyses the next slice while others score the last.
            batches = map(partial(self.analyzer.analyze, n_jobs=n_jobs, memo={}), slices)
            parts = in_threads(work, batches, len(slices), n_jobs)
        return list(
            map(np.concatenate, zip(*track(parts, "Classifying", len(slices)), strict=True))
        )


def _uncalibrated(learner: Learner, targets: Targets, rows: int) -> Calibration:
    return uncalibrated(float(learner.classifier.trait("logit_scale", 1)), targets, rows)
