"""The one way through: everything that a fitted model knows, and how it is used."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.cluster import current_cluster
from shiwake._util.parallel import in_processes, in_threads, split_texts
from shiwake._util.progress import track
from shiwake.config.pipeline_config import PipelineConfig
from shiwake.data.batch import Batch
from shiwake.data.features import DENSE_LIMIT
from shiwake.data.fingerprints import among, fingerprints_of, merged
from shiwake.data.labels import Form, Targets
from shiwake.data.rows import Rows
from shiwake.data.schema import InputSchema
from shiwake.errors import DataError
from shiwake.evaluation.metrics import Evaluation
from shiwake.evaluation.thresholds import PrecisionThreshold
from shiwake.pipeline.analysis import SLICE_CHARACTERS, Analyzer
from shiwake.pipeline.calibration import Assessment, Calibration, uncalibrated
from shiwake.pipeline.classifier import as_columns
from shiwake.pipeline.learner import Learner, Scored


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
    schema: InputSchema
    analyzer: Analyzer
    learner: Learner
    form: Form
    classes: Array
    counts: Array
    rows: int
    calibration: Calibration
    calibrated: bool = False
    validation: Evaluation | None = None
    promise: PrecisionThreshold | None = None
    fingerprints: Array | None = field(default_factory=lambda: np.empty(0, np.int64))
    held_out: HeldOut | None = None

    @classmethod
    def untrained(
        cls, config: PipelineConfig, schema: InputSchema, targets: Targets, *, weighted: bool
    ) -> "Pipeline":
        learner = config.learner()
        learner.check(weighted=weighted)
        return cls(
            config.preset_name,
            list(config.preset.notes),
            schema,
            config.analyzer(learner),
            learner,
            targets.form,
            targets.classes,
            np.zeros(len(targets.classes), np.int64),
            0,
            _uncalibrated(learner, targets, len(targets.truth)),
        )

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

    def forget_validation(self) -> None:
        """What it showed was true of the model before it learned more."""
        self.validation = self.promise = self.held_out = None

    def forget_calibration(self, targets: Targets) -> None:
        self.calibration, self.calibrated = _uncalibrated(self.learner, targets, self.rows), False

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
            return [array[:0] for array in self._by_slices(work, self.schema.probe(), n_jobs)]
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
        parts = track(parts, "Classifying", len(slices))
        return [np.concatenate(arrays) for arrays in zip(*parts, strict=True)]


def _uncalibrated(learner: Learner, targets: Targets, rows: int) -> Calibration:
    return uncalibrated(float(learner.classifier.trait("logit_scale", 1)), targets, rows)
