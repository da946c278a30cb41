"""Training on labelled rows that are all in memory, and on any unlabelled ones beside them."""

from shiwake.config.pipeline_config import PipelineConfig
from shiwake.data.labels import check_enough
from shiwake.data.rows import Rows
from shiwake.data.training_set import TrainingSet
from shiwake.errors import SettingsError
from shiwake.evaluation.holdout import Holdout
from shiwake.evaluation.splits import Splits
from shiwake.pipeline.masking import warn_of_details
from shiwake.pipeline.pipeline import Pipeline
from shiwake.training.cache import StageCache
from shiwake.training.cross_validation import CrossValidation
from shiwake.training.normalizers import fit_normalizers
from shiwake.training.run import TrainingRun
from shiwake.training.shrinking import parse_size
from shiwake.training.supervised import check_compatible
from shiwake.training.unlabelled.choosing import with_unlabelled


def fit_labelled(
    pipeline: Pipeline,
    config: PipelineConfig,
    cache: StageCache,
    data: TrainingSet,
    holdout: Holdout,
    unlabelled: Rows | None,
) -> Pipeline:
    settings, targets = config.settings, data.targets
    check_enough(targets.classes, multilabel=targets.multilabel)
    weights = targets.sample_weights(settings.class_weight, data.weights)
    check_compatible(pipeline, weighted=weights is not None)
    if settings.max_size is not None:  # A wrong size should not wait for a fit.
        parse_size(settings.max_size)
    if data.has_only_names and settings.promises and not holdout.validation:
        raise SettingsError("A precision or a recall is measured on labelled rows. There are none.")
    if settings.teacher:  # A wrong name, or a missing extra, should not wait for a fit.
        PipelineConfig(settings.of_teacher()).learners()
    validation = holdout.validation and TrainingSet.of(pipeline.schema, *holdout.validation)
    fit_normalizers(pipeline, config, cache, data, holdout)
    batch = cache.analyze(pipeline, config, data.rows)
    validator = CrossValidation(config, batch, targets, weights, holdout)
    splits = Splits.none(len(batch)) if validation else validator.splits(pipeline)
    run = TrainingRun(settings, data, validator, splits, validation)
    candidate = run.finished(run.supervised(run.with_data(pipeline, batch), cache))
    if unlabelled is not None:
        # The note on them takes room too.
        candidate = run.within_size(with_unlabelled(run, candidate, unlabelled))
    warn_of_details(candidate.fitted.model.analyzer, candidate.texts, settings.factory.registry)
    return candidate.fitted.model
