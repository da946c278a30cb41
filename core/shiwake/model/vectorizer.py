"""A preset's features, for any other learner."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from shiwake._util.arrays import Array
from shiwake.config.estimator import Estimator, accepts_x_and_y
from shiwake.config.parameters import ModelParameters
from shiwake.config.pipeline_config import PipelineConfig
from shiwake.config.scikit_learn import text_vectorizer_tags
from shiwake.config.settings import Settings
from shiwake.contracts.presets import Spec
from shiwake.data.features import join
from shiwake.data.labels import Targets
from shiwake.data.rows import Rows
from shiwake.data.schema import InputSchema
from shiwake.data.training_set import TrainingSet
from shiwake.errors import DataError, NotFittedError, SettingsError
from shiwake.evaluation.holdout import Holdout
from shiwake.explaining.feature_names import names_in_block
from shiwake.pipeline.pipeline import Pipeline
from shiwake.registry import Registry
from shiwake.training.cache import StageCache
from shiwake.training.normalizers import fit_normalizers


@dataclass(eq=False, repr=False)
class TextVectorizer(Estimator):
    """Turns texts into a preset's features. It works as a scikit-learn transformer.

    Its parameters, and the forms in which it takes texts, are those of `TextClassifier`.
    """

    preset: str | None = None
    _: KW_ONLY
    tokenizer: Spec = None
    normalizers: Spec = None
    vectorizer: Spec = None
    fields: Sequence[str] | Mapping[str, str] | None = None
    text_column: str | Sequence[str] | None = None
    language: str | None = None
    n_jobs: int | None = None
    random_state: int | None = 0
    registry: Registry | None = None

    def __post_init__(self) -> None:
        self._pipeline: Pipeline | None = None

    @property
    def settings(self) -> Settings:
        return ModelParameters(**self.get_params(deep=False)).settings

    @accepts_x_and_y
    def fit(self, texts: Any, labels: Any = None) -> Self:
        """Learn the vocabulary. A preset suits its choices to the labels, if they are given."""
        self.fit_transform(texts, labels)
        return self

    @accepts_x_and_y
    def fit_transform(self, texts: Any, labels: Any = None) -> Any:
        settings, cache, data = self.settings, StageCache(), None
        schema = PipelineConfig(settings).schema()
        if not (rows := _rows(schema, texts)):
            raise DataError("There are no rows.")
        schema.refuse_label(getattr(labels, "name", None))
        with suppress(DataError):  # There are none, or they are the targets of a regression.
            data = TrainingSet(rows, Targets.of(labels, len(rows)))
        config = PipelineConfig(settings, rows, data.n_classes if data else 0)
        pipeline = Pipeline.unfitted(config, schema.fitted(rows))
        features = pipeline.features
        if not features.vectorizers:
            raise SettingsError(f"The preset {pipeline.preset!r} has no vectorizer.")
        for each in features.vectorizers:
            # scikit-learn's own, which take texts, do not say that they need none.
            if each.capabilities.uses_labels and each.capabilities.takes != "texts" and not data:
                raise DataError(f"The {each} learns from labels. Give fit a label for each text.")
        fit_normalizers(pipeline, config, cache, data or rows, Holdout())
        batch = cache.analyze(pipeline, config, rows)
        features.fit(
            batch,
            data.targets.labels if data else np.zeros(len(rows), np.int64),
            n_jobs=settings.n_jobs,
        )
        blocks = features.transform(batch)
        features.widths = [block.width for block in blocks]
        if not any(features.widths):
            raise DataError("No features are left: the texts are empty, or all was filtered out.")
        self._pipeline = pipeline
        return join(blocks)

    @accepts_x_and_y
    def transform(self, texts: Any) -> Any:
        """(n_texts, n_features): a CSR matrix, or an array if every vectorizer gives one."""
        pipeline = self._fitted()
        batch = pipeline.analyzer.analyze(_rows(pipeline.schema, texts), self.n_jobs)
        return join(pipeline.features.transform(batch))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The name of each column. `input_features` is ignored, as by scikit-learn's own."""
        features = self._fitted().features
        blocks = (names_in_block(features, i, range(n)) for i, n in enumerate(features.widths))
        return np.array([name for names in blocks for name in names], object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """As scikit-learn's pipelines call it. Only its default is possible."""
        if transform not in (None, "default"):
            raise SettingsError(
                f"The features are a sparse matrix, and cannot be given as {transform!r}. "
                'Use set_output(transform="default").'
            )
        return self

    def _fitted(self) -> Pipeline:
        if self._pipeline is None:
            raise NotFittedError("This vectorizer has not learned anything yet. Call fit first.")
        return self._pipeline

    def __sklearn_is_fitted__(self) -> bool:
        return self._pipeline is not None

    def __sklearn_tags__(self) -> Any:
        return text_vectorizer_tags()


def _rows(schema: InputSchema, texts: Any) -> Rows:
    if isinstance(texts, str):
        raise DataError("Expected a list of texts, not one string. For one, give [text].")
    return schema.rows(texts)
