"""The one way through: everything that a fitted model knows, and how it scores rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import NamedTuple, Self

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.cluster import current_cluster
from shiwake._util.parallel import in_processes, in_threads, split_texts
from shiwake._util.progress import track
from shiwake._util.wording import Caution, Detail
from shiwake.config.component import Learners
from shiwake.config.pipeline_config import PipelineConfig
from shiwake.contracts.capabilities import FieldDescription
from shiwake.data.batch import Batch
from shiwake.data.features import DENSE_LIMIT, Block
from shiwake.data.fingerprints import among, fingerprints_of, merged
from shiwake.data.labels import Form, Targets
from shiwake.data.levels import Hierarchy, has_levels
from shiwake.data.predictions import Assessment, Result, results_by_level, results_of
from shiwake.data.rows import Rows
from shiwake.data.schema import InputSchema
from shiwake.errors import DataError
from shiwake.evaluation.calibration import Calibration, SingleLabelCalibration, uncalibrated
from shiwake.evaluation.conflicts import NO_CONFLICTS, conflict_keys
from shiwake.evaluation.metrics import Evaluation
from shiwake.evaluation.promises import PrecisionThreshold, thresholds_of
from shiwake.pipeline.analysis import Analyzer
from shiwake.pipeline.classifier import ClassifierAdapter, as_columns
from shiwake.pipeline.features import FeatureUnion
from shiwake.pipeline.masking import safe_to_fingerprint
from shiwake.pipeline.recent_scores import RecentScores
from shiwake.pipeline.tokenizing import SLICE_CHARACTERS
from shiwake.pipeline.usual_confidence import UsualConfidence
from shiwake.pipeline.word_counts import WordCounts
from shiwake.registry import Registry

SMALLEST_SLICE, FEWEST_SLICES = 20_000, 6
"""They do not follow `n_jobs`, since the last bits of a score may depend on its slice's size."""

_NO_FINGERPRINTS = np.empty(0, np.int64)


class Scored(NamedTuple):
    """The classifier's scores for some rows, and how familiar each row is (0 to 1).

    Attributes:
        fingerprints: Those of the rows, or none at all if the calibration has no use for them.
    """

    output: Array
    familiarity: Array
    fingerprints: Array

    def assessed_by(self, calibration: Calibration) -> Assessment:
        return calibration.assess(as_columns(self.output), self.familiarity, self.fingerprints)


class HeldOut(NamedTuple):
    """The positions of training rows, and their out-of-fold predictions."""

    rows: Array
    assessment: Assessment


@dataclass
class Pipeline:
    """The stages of a model, with its labels and what validation showed.

    Attributes:
        notes: What the preset said of its choices.
        counts: The number of training rows in each class.
        fingerprints: Those of the training rows, sorted; or None if they were not kept.
        saved_with: The version of each package that wrote the file that it was loaded from.
        word_counts: With `usual_confidence`, what `drift` compares later rows with.
    """

    preset: str
    notes: list[str]
    schema: InputSchema
    analyzer: Analyzer
    features: FeatureUnion
    classifier: ClassifierAdapter
    form: Form = "single"
    classes: Array = field(default_factory=lambda: np.empty(0))
    counts: Array = field(default_factory=lambda: np.empty(0, np.int64))
    rows: int = 0
    calibration: Calibration = field(default_factory=lambda: SingleLabelCalibration.unfitted(1, 0))
    calibrated: bool = False
    validation: Evaluation | None = None
    promise: PrecisionThreshold | None = None
    fingerprints: Array | None = field(default_factory=lambda: np.empty(0, np.int64))
    held_out: HeldOut | None = None
    recent_scores: RecentScores | None = None
    saved_with: dict[str, str] = field(default_factory=dict)
    word_counts: WordCounts | None = None
    usual_confidence: UsualConfidence | None = None
    _hierarchy: Hierarchy | None = field(default=None, repr=False)

    @classmethod
    def unfitted(cls, config: PipelineConfig, schema: InputSchema) -> Self:
        learners = config.learners()
        features = FeatureUnion(learners.vectorizers, learners.selector)
        classifier = ClassifierAdapter(learners.classifier)
        analyzer = Analyzer.from_config(config, learners.classifier)
        notes = [*map(Detail, config.preset.notes), *map(Caution, config.tokenizers.notes())]
        return cls(config.preset_name, notes, schema, analyzer, features, classifier)

    def with_learners(self, learners: Learners) -> Self:
        """A copy that shares the analyzer, as a fold of cross-validation does."""
        features = FeatureUnion(learners.vectorizers, learners.selector)
        return replace(self, features=features, classifier=ClassifierAdapter(learners.classifier))

    @property
    def learners(self) -> Learners:
        return Learners(
            self.features.vectorizers, self.features.selector, self.classifier.component
        )

    @property
    def hierarchy(self) -> Hierarchy | None:
        """The tree of its labels, if they have levels."""
        if not has_levels(self.classes):
            return None
        if self._hierarchy is None or self._hierarchy.paths is not self.classes:
            self._hierarchy = Hierarchy(self.classes)
        return self._hierarchy

    def describe_fields(self) -> dict[str, FieldDescription]:
        """Those that its learners can describe."""
        found: dict[str, FieldDescription] = {}
        for learner in (self.classifier.component, *self.features.vectorizers):
            found |= (learner.capabilities.describe_fields or dict)()
        return {name: found[name] for name in self.schema.field_names if name in found}

    def remember(self, batch: Batch, registry: Registry) -> None:
        """Keep the fingerprints of rows that were learned from."""
        # The new rows may settle a conflict, or bring a label that moves the columns.
        self.calibration = replace(self.calibration, conflicts=NO_CONFLICTS)
        if self.fingerprints is not None:
            self.fingerprints = merged(
                self.fingerprints, batch.fingerprints[safe_to_fingerprint(batch, registry)]
            )

    def fingerprints_of(self, rows: Rows) -> Array:
        return fingerprints_of(self.analyzer.normalize(rows), rows.fields)

    def has_seen(self, fingerprints: Array) -> Array:
        if self.fingerprints is None:
            return np.zeros(len(fingerprints), bool)
        return among(fingerprints, self.fingerprints)

    def reset_calibration(self, targets: Targets) -> None:
        scale = float(self.classifier.component.capabilities.logit_scale)
        n_rows = self.rows or len(targets.truth)  # It may have learned from names alone.
        self.calibration, self.calibrated = uncalibrated(scale, targets, n_rows), False
        self.usual_confidence = None

    def score(self, rows: Rows, n_jobs: int | None) -> Scored:
        return Scored(*self._by_slices(self.score_batch, rows, n_jobs))

    def assess(self, rows: Rows, n_jobs: int | None) -> Assessment:
        return Assessment(*self._by_slices(self._assess_batch, rows, n_jobs))

    def classify(
        self, rows: Rows, min_confidence: float | None, n_jobs: int | None
    ) -> list[Result]:
        return self.results(self.assess(rows, n_jobs), min_confidence)

    def results(self, assessment: Assessment, min_confidence: float | None = None) -> list[Result]:
        thresholds = thresholds_of(self.promise, min_confidence)
        if hierarchy := self.hierarchy:
            return results_by_level(assessment, self.classes, thresholds, hierarchy)
        return results_of(assessment, self.classes, thresholds)

    def assess_and_recognize(self, rows: Rows, n_jobs: int | None) -> tuple[Assessment, Array]:
        """What `assess` and `has_seen` give, from one analysis of the rows."""
        *scored, seen = self._by_slices(self._score_and_recognize, rows, n_jobs)
        return Scored(*scored).assessed_by(self.calibration), seen

    def score_batch(self, batch: Batch, blocks: list[Block] | None = None) -> Scored:
        blocks = blocks or self.features.transform(batch)
        inputs = self.features.inputs(batch, blocks)
        if isinstance(inputs, Rows):
            familiarity = batch.not_blank() * self.classifier.familiarity(inputs)
        else:
            familiarity = reduce(np.add, [block.familiarity for block in blocks]) / len(blocks)
        output = self.classifier.scores(inputs, len(batch.texts), self.classes)
        if not len(conflicts := self.calibration.conflicts):
            return Scored(output, familiarity, _NO_FINGERPRINTS)
        keys = conflict_keys(batch, conflicts, templates=self.calibration.has_templates)
        return Scored(output, familiarity, keys)

    def _assess_batch(self, batch: Batch) -> Assessment:
        return self.score_batch(batch).assessed_by(self.calibration)

    def _slices(self, rows: Rows) -> list[tuple[int, int]]:
        """They are small where that lets threads share even a short job."""
        size = SLICE_CHARACTERS
        if len(rows) > 1 and (total := sum(map(len, rows))) > 2 * SMALLEST_SLICE:
            vectorizers = [each.capabilities.releases_gil for each in self.features.vectorizers]
            if vectorizers and all(vectorizers) and self.analyzer.releases_gil(rows):
                size = min(size, max(SMALLEST_SLICE, total // FEWEST_SLICES))
        return split_texts(rows, size)

    def _score_and_recognize(self, batch: Batch) -> Sequence[Array]:
        return *self.score_batch(batch), self.has_seen(batch.fingerprints)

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
        ranges = self._slices(rows)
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
