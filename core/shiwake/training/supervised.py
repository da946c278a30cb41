"""Fitting the stages that learn from a batch: vectorizers, selector and classifier."""

from typing import Any

from shiwake._util.arrays import Array
from shiwake.config.component import VectorizerComponent
from shiwake.config.pipeline_config import PipelineConfig
from shiwake.data.batch import Batch
from shiwake.data.features import Block
from shiwake.data.labels import Targets
from shiwake.errors import DataError, SettingsError
from shiwake.pipeline.pipeline import Pipeline
from shiwake.training.cache import StageCache
from shiwake.training.selection import select_features


def check_compatible(pipeline: Pipeline, *, weighted: bool) -> None:
    """Refuse what cannot work, before any time is spent on it."""
    classifier = pipeline.classifier.component
    for vectorizer in pipeline.features.vectorizers:
        if vectorizer.capabilities.signed and classifier.capabilities.needs_nonnegative:
            raise _negative_features_error(pipeline, vectorizer)
    if weighted and not classifier.capabilities.sample_weight:
        raise SettingsError(f"The {classifier} cannot use row weights or class weights.")


def fit_learners(
    pipeline: Pipeline,
    config: PipelineConfig,
    cache: StageCache,
    batch: Batch,
    targets: Targets,
    weights: Array | None,
    folds: Array | None,
) -> Any:
    """`folds` are for a classifier that has `fit_folds`. Gives what that gives."""
    features = pipeline.features
    cache.fit_vectorizers(features, config, batch, targets.labels)
    blocks = cache.transform(features, batch)
    return fit_classifier(pipeline, config, batch, blocks, targets, weights, folds)


def fit_classifier(
    pipeline: Pipeline,
    config: PipelineConfig,
    batch: Batch,
    blocks: list[Block],
    targets: Targets,
    weights: Array | None,
    folds: Array | None,
) -> Any:
    """The rest of `fit_learners`, from the blocks that the pipeline's vectorizers gave."""
    features = pipeline.features
    if blocks and not any(block.width for block in blocks):
        raise DataError("No features are left: the texts are empty, or all was filtered out.")
    _record_widths(pipeline, blocks)
    if features.selector:
        features.selection = select_features(features.selector, blocks, targets, config.classifier)
    inputs = features.inputs(batch, blocks)
    return pipeline.classifier.fit(inputs, targets, weights, config.classifier, folds)


def partial_fit_learners(
    pipeline: Pipeline, batch: Batch, labels: Array, weights: Array | None
) -> None:
    pipeline.features.fit(batch, labels, "partial_fit")
    _record_widths(pipeline, blocks := pipeline.features.transform(batch))
    pipeline.classifier.partial_fit(pipeline.features.inputs(batch, blocks), labels, weights)


def _record_widths(pipeline: Pipeline, blocks: list[Block]) -> None:
    pipeline.features.widths = [block.width for block in blocks]
    if pipeline.classifier.component.capabilities.needs_nonnegative:
        for vectorizer, block in zip(pipeline.features.vectorizers, blocks, strict=True):
            if block.values.min(initial=0) < 0:
                raise _negative_features_error(pipeline, vectorizer)


def _negative_features_error(pipeline: Pipeline, vectorizer: VectorizerComponent) -> SettingsError:
    return SettingsError(
        f"The {pipeline.classifier.component} cannot learn from negative features, "
        f"which the {vectorizer} gives. Change one of them."
    )
