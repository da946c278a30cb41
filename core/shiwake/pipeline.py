"""The one way through: everything that a fitted model knows, and how it is learned and used."""

from dataclasses import dataclass

import numpy as np

from shiwake.analysis import SLICE_CHARACTERS, Analyzer, Memo
from shiwake.arrays import Array
from shiwake.batch import Batch
from shiwake.blueprint import Blueprint
from shiwake.calibration import (
    FEWEST_ROWS,
    Assessment,
    Calibration,
    MultiLabelCalibration,
    SingleLabelCalibration,
)
from shiwake.errors import DataError, SettingsError
from shiwake.labels import Form, Targets, sorted_classes
from shiwake.learner import Learner, Scored, as_columns, teach
from shiwake.metrics import Evaluation, measure
from shiwake.parallel import in_threads, split_texts
from shiwake.reporting import track
from shiwake.validation import NEVER, assign_folds, fit_with_folds


@dataclass
class Pipeline:
    """The stages of a model, with its labels and what validation showed.

    Attributes:
        counts: The number of training rows in each class.
        notes: What the preset said of its choices.
    """

    preset: str
    notes: list[str]
    analyzer: Analyzer
    learner: Learner
    form: Form
    classes: Array
    counts: Array
    rows: int
    calibration: Calibration
    calibrated: bool = False
    validation: Evaluation | None = None

    @classmethod
    def untrained(cls, blueprint: Blueprint, targets: Targets, *, weighted: bool) -> "Pipeline":
        learner = blueprint.learner()
        learner.check(weighted=weighted)
        return cls(
            blueprint.preset_name,
            list(blueprint.preset.notes),
            blueprint.analyzer(learner),
            learner,
            targets.form,
            targets.classes,
            np.zeros(len(targets.classes), np.int64),
            0,
            _uncalibrated(learner, targets, len(targets.truth)),
        )

    def analyze_for_training(self, texts: list[str], n_jobs: int | None) -> Batch:
        # A model that may go on learning must route as it would have, one document at a time.
        learn_routing = self.learner.obstacle_to_partial_fit is not None
        return self.analyzer.analyze(texts, n_jobs, learn=learn_routing)

    def fit(
        self,
        blueprint: Blueprint,
        batch: Batch,
        targets: Targets,
        weights: Array | None,
        *,
        validate: bool,
    ) -> None:
        folds = np.full(len(batch), NEVER)
        if validate:
            folds = assign_folds(batch.texts, targets, blueprint.workshop.random_state)
        if weights is not None:
            folds[weights == 0] = NEVER
        held_out, scores = fit_with_folds(self.learner, blueprint, batch, targets, weights, folds)
        self.counts, self.rows = targets.counts(), len(batch)
        truth = targets.truth[held_out]
        self.calibration = _uncalibrated(self.learner, targets, self.rows)
        if len(truth) >= FEWEST_ROWS:
            self.calibration, self.calibrated = self.calibration.fit(scores, truth), True
        if len(truth):
            assessment = self.calibration.assess(scores, np.ones(len(truth)))
            self.validation = measure(truth, assessment, self.classes.tolist())

    def partial_fit(
        self, texts: list[str], targets: Targets, weights: Array | None, n_jobs: int | None
    ) -> None:
        if obstacle := self.learner.obstacle_to_partial_fit:
            raise SettingsError(
                f"This model cannot learn a few rows at a time, because of its {obstacle}. "
                'Use preset="incremental", or call fit with all the rows.'
            )
        if targets.multilabel or self.form != "single":
            raise DataError("partial_fit takes one label a row. For lists of labels, call fit.")
        self.learner.check(weighted=weights is not None)
        classes = sorted_classes([*self.classes.tolist(), *targets.classes.tolist()])
        batch = self.analyzer.analyze(texts, n_jobs)
        features = self.learner.learn_features(batch, targets, "partial_fit")
        teach(self.learner.classifier, "partial_fit", features, targets.labels, weights)
        counts = np.zeros(len(classes), np.int64)
        counts[np.searchsorted(classes, self.classes)] += self.counts
        counts[np.searchsorted(classes, targets.classes)] += targets.counts()
        self.classes, self.counts, self.rows = classes, counts, self.rows + len(texts)
        # What validation showed was true of the model before these rows.
        self.calibration = _uncalibrated(self.learner, targets, self.rows)
        self.calibrated, self.validation = False, None

    def score(self, texts: list[str], n_jobs: int | None) -> Scored:
        if not texts:  # Few components take no rows, yet only they know the shape of their scores.
            return Scored(*(array[:0] for array in self.score([""], n_jobs)))
        slices = split_texts(texts, SLICE_CHARACTERS)
        if len(slices) == 1:
            return self.learner.score(self.analyzer.analyze(texts, n_jobs), self.classes)
        # This thread analyses the next slice while others score the last.
        memo: Memo = {}
        batches = (self.analyzer.analyze(each, n_jobs, memo=memo) for each in slices)
        parts = in_threads(
            lambda batch: self.learner.score(batch, self.classes), batches, len(slices), n_jobs
        )
        outputs, familiarities = zip(*track(parts, "Classifying", len(slices)), strict=True)
        return Scored(np.concatenate(outputs), np.concatenate(familiarities))

    def assess(self, texts: list[str], n_jobs: int | None) -> Assessment:
        output, familiarity = self.score(texts, n_jobs)
        return self.calibration.assess(as_columns(output), familiarity)


def _uncalibrated(learner: Learner, targets: Targets, rows: int) -> Calibration:
    scale = float(learner.classifier.trait("logit_scale", 1))
    if targets.multilabel:
        return MultiLabelCalibration.unfitted(scale, targets.truth)
    return SingleLabelCalibration.unfitted(scale, rows)
