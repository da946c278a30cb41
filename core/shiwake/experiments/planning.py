"""Grouping candidates by the stages that they share, and tokenizing once for each analyzer."""

from collections.abc import Hashable, Mapping, Sequence

from shiwake.config.pipeline_config import PipelineConfig
from shiwake.data.training_set import TrainingSet
from shiwake.experiments.candidates import CandidateData, naming_candidate
from shiwake.experiments.trials import Split, Trial
from shiwake.model import TextClassifier
from shiwake.pipeline.pipeline import Pipeline
from shiwake.training.cache import StageCache
from shiwake.training.normalizers import fit_normalizers
from shiwake.training.supervised import check_compatible


def plan(
    models: Mapping[str, TextClassifier], data: CandidateData, splits: Sequence[Split]
) -> list[Trial]:
    """A trial for each split and each set of features, with the candidates that use them."""
    caches: dict[Hashable, StageCache] = {}
    trials: dict[Hashable, Trial] = {}
    views = {
        (schema, split): (
            TrainingSet(rows.take(split.train), split.train_targets),
            rows.take(split.test),
        )
        for schema, rows in data.views.items()
        for split in splits
    }
    for name, model in models.items():
        schema, rows = data.schemas[name], data.rows(name)
        for split in splits:
            training, test = views[schema, split]
            holdout = data.holdout.take(split.train, nested=True)
            with naming_candidate(name):
                # Presets adapt to the training rows, so each split may resolve differently.
                config = PipelineConfig(model.settings, training.rows, training.n_classes)
                pipeline = Pipeline.unfitted(config, schema)
                check_compatible(pipeline, weighted=model.class_weight is not None)
                cache = caches.setdefault((config.analyzer_key, tuple(rows)), StageCache(rows))
                fit_normalizers(pipeline, config, cache, training, holdout)
                cache.tokenize(pipeline, config, training.rows)
            # With no features to share, a candidate may as well have a worker to itself.
            features = config.vectorizers_key if pipeline.features.vectorizers else name
            key = split, schema, config.analyzer_key, features
            trial = trials.setdefault(key, Trial(split, schema, training, test, cache, holdout))
            trial.models[name] = model
            trial.costly |= pipeline.learners.costly
            if pipeline.classifier.component.capabilities.fit_folds:
                trial.tuned_by_validation.add(name)
    return list(trials.values())
