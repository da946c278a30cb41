"""A model's parameters as they were given."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self

from shiwake._util.files import StrPath, read_toml
from shiwake.config.estimator import Estimator
from shiwake.config.pipeline_config import PipelineConfig
from shiwake.config.settings import Settings
from shiwake.contracts.presets import Spec
from shiwake.data.labels import ClassWeight
from shiwake.registry import Registry


@dataclass(eq=False, repr=False)
class ModelParameters(Estimator):
    """The part of `TextClassifier` that does not depend on a fit. That class documents them."""

    preset: str | None = None
    _: KW_ONLY
    teacher: str | None = None
    tokenizer: Spec = None
    normalizers: Spec = None
    vectorizer: Spec = None
    selector: Spec = None
    classifier: Spec = None
    fields: Sequence[str] | Mapping[str, str] | None = None
    text_column: str | Sequence[str] | None = None
    language: str | None = None
    class_weight: ClassWeight = None
    max_size: int | str | None = None
    precision: float | Mapping[Any, float] | None = None
    recall: Mapping[Any, float] | None = None
    validate: bool | Literal["all"] = True
    n_jobs: int | None = None
    random_state: int | None = 0
    registry: Registry | None = None

    @classmethod
    def from_toml(cls, path: StrPath, **overrides: Any) -> Self:
        """An unfitted model with the settings in a TOML file, and any others on top of them."""
        return cls().set_params(**read_toml(path) | overrides)

    @property
    def settings(self) -> Settings:
        return Settings(**self.get_params(deep=False))

    @property
    def _config(self) -> PipelineConfig:
        return PipelineConfig(self.settings)

    @property
    def streams(self) -> bool:
        """Whether its settings are made for `fit_batches`, as those of "streaming" are."""
        learners = self._config.learners()
        return learners.classifier.capabilities.online and not learners.obstacle_to_partial_fit

    @property
    def costly(self) -> bool:
        """Whether its settings name a component that takes long, such as a network."""
        return self._config.learners().costly
