"""The labelled and the unlabelled rows together, as one preset's features."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from shiwake._util.arrays import Array
from shiwake.config.pipeline_config import PipelineConfig
from shiwake.data.batch import Batch
from shiwake.data.features import Block
from shiwake.data.labels import Targets, check_enough
from shiwake.pipeline.classifier import as_columns
from shiwake.pipeline.pipeline import Pipeline
from shiwake.training.cache import StageCache
from shiwake.training.cross_validation import with_absent_classes
from shiwake.training.supervised import fit_classifier, fit_learners


class Examples(NamedTuple):
    """Positions in a pool, with a label and a weight for each. Some labels may be guessed."""

    rows: Array
    targets: Targets
    weights: Array


@dataclass(frozen=True)
class Pool:
    """It fits a model to any of its rows. `pipeline` has the analyzer that made `batch`."""

    pipeline: Pipeline
    config: PipelineConfig
    batch: Batch

    @cached_property
    def shared(self) -> tuple[Pipeline, list[Block]] | None:
        """Vectorizers that ignore labels are fitted once, to every row. These are their blocks."""
        pipeline = self.pipeline.with_learners(self.config.learners())
        features = pipeline.features
        if not features.vectorizers or any(
            x.capabilities.uses_labels for x in features.vectorizers
        ):
            return None
        features.fit(
            self.batch, np.zeros(len(self.batch), np.int64), n_jobs=self.config.settings.n_jobs
        )
        return pipeline, features.transform(self.batch)

    def fit(self, examples: Examples) -> Pipeline:
        model = self.pipeline.with_learners(self.config.learners())
        targets, _ = examples.targets.present()
        check_enough(targets.classes, multilabel=targets.multilabel)
        model.form, model.classes = targets.form, targets.classes
        weights = (
            examples.weights if model.classifier.component.capabilities.sample_weight else None
        )
        batch = self.batch.take(examples.rows)
        if self.shared is None:
            fit_learners(model, self.config, StageCache(), batch, targets, weights, None)
        else:
            vectorized, blocks = self.shared
            model.features = replace(model.features, vectorizers=vectorized.features.vectorizers)
            blocks = [block.take(examples.rows) for block in blocks]
            fit_classifier(model, self.config, batch, blocks, targets, weights, None)
        return model

    def scores(self, model: Pipeline, examples: Examples, rows: Array | None = None) -> Array:
        """The scores, for every class, that a model of these examples gives some rows, or all."""
        batch, blocks = self.batch, self.shared and self.shared[1]
        if rows is not None:
            batch, blocks = batch.take(rows), blocks and [block.take(rows) for block in blocks]
        scores = as_columns(model.score_batch(batch, blocks).output)
        return with_absent_classes(
            scores, examples.targets.present()[1], len(examples.targets.classes)
        )
