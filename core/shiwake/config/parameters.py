"""A model's parameters as they were given, under scikit-learn's conventions."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Literal, Self

from shiwake._util.files import StrPath, read_toml
from shiwake._util.signatures import parameters_of
from shiwake.config.pipeline_config import PipelineConfig
from shiwake.config.scikit_learn import params_of
from shiwake.config.settings import STAGES, Settings
from shiwake.config.specs import overlay, split_spec
from shiwake.contracts.presets import Spec
from shiwake.data.labels import ClassWeight
from shiwake.errors import SettingsError
from shiwake.registry import Entry, Registry, default_registry, did_you_mean


# Inheriting from scikit-learn's BaseEstimator would add a second to every start.
@dataclass(eq=False, repr=False)
class ModelParameters:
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
        """Its parameters, checked."""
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

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings and, if `deep`, the options of components too, as in `classifier__C`."""
        params = {name: getattr(self, name) for name in _DEFAULTS}
        for stage in STAGES if deep else ():
            given, options = split_spec(params[stage])
            options = (params_of(given, deep=True) or {}) | options
            params |= {f"{stage}__{option}": value for option, value in options.items()}
        return params

    def set_params(self, **params: Any) -> Self:
        # Whole components first, so that options given with them apply to them.
        for key in sorted(params, key=lambda key: "__" in key):
            (setting, _, option), value = key.partition("__"), params[key]
            if setting not in (STAGES if option else _DEFAULTS) or key.endswith("__"):
                raise SettingsError(
                    f"There is no setting {key!r}. {did_you_mean(setting, _DEFAULTS)}"
                )
            if option and getattr(self, setting) in ([], ()):
                raise SettingsError(f"{setting} is an empty list, so {key!r} applies to nothing.")
            if option:
                has_option = partial(self._has_option, setting.removesuffix("s"))
                specs = overlay((None, {option: value}), getattr(self, setting), has_option)
                value = specs[0] if len(specs) == 1 else specs
            setattr(self, setting, value)
        return self

    def _has_option(self, kind: str, given: Any, option: str) -> bool:
        return self.settings.factory.has_option(kind, given, option)

    def __repr__(self) -> str:
        params = self.get_params(deep=False).items()
        changed = [f"{name}={value!r}" for name, value in params if value is not _DEFAULTS[name]]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __getstate__(self) -> tuple[dict[str, Any], list[Entry]]:
        """Take along the plugins that it may need, and that another process would not have."""
        params = self.get_params(deep=False)
        return vars(self), [] if self.registry else default_registry().local_entries(params)

    def __setstate__(self, state: tuple[dict[str, Any], list[Entry]]) -> None:
        vars(self).update(state[0])
        if state[1] and state[1] != default_registry().local_entries(self.get_params(deep=False)):
            self.registry = default_registry().with_local_entries(state[1])


_DEFAULTS = parameters_of(ModelParameters).defaults
