"""A model's settings, and what scikit-learn needs to clone and tune them.

Inheriting from scikit-learn's `BaseEstimator` would add a second to every start.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, Self

from shiwake._util.files import StrPath, read_toml
from shiwake.config.components import (
    ComponentFactory,
    Spec,
    as_builtin,
    list_specs,
    parameters_of,
    split_spec,
)
from shiwake.config.pipeline_config import PipelineConfig
from shiwake.contracts.presets import Survey
from shiwake.data.labels import ClassWeight
from shiwake.data.schema import InputSchema
from shiwake.errors import SettingsError
from shiwake.registry import HOOKS, Entry, Registry, default_registry, did_you_mean

STAGES = ("tokenizer", "normalizers", "vectorizer", "selector", "classifier")
DEFAULT_PRESET = "default"

_SIMPLE_SETTINGS: dict[str, tuple[Any, str]] = {
    "preset": (str | None, "a name"),
    "language": (str | None, 'a code such as "en"'),
    "fields": (list | tuple | Mapping | None, "a list of names, or a kind for each name"),
    "text_column": (str | list | tuple | None, "a name or a list of names"),
    "precision": (float | None, "a share such as 0.95"),
    "n_jobs": (int | None, "a whole number"),
    "random_state": (int | None, "a whole number"),
    "registry": (Registry | None, "a shiwake.Registry"),
}


class Estimator:
    def __init__(
        self,
        preset: str | None = None,
        *,
        tokenizer: Spec = None,
        normalizers: Spec = None,
        vectorizer: Spec = None,
        selector: Spec = None,
        classifier: Spec = None,
        fields: Sequence[str] | Mapping[str, str] | None = None,
        text_column: str | Sequence[str] | None = None,
        language: str | None = None,
        class_weight: ClassWeight = None,
        max_size: int | str | None = None,
        precision: float | None = None,
        validate: bool | Literal["all"] = True,
        n_jobs: int | None = None,
        random_state: int | None = 0,
        registry: Registry | None = None,
    ) -> None:
        self.preset = preset
        self.tokenizer = tokenizer
        self.normalizers = normalizers
        self.vectorizer = vectorizer
        self.selector = selector
        self.classifier = classifier
        self.fields = fields
        self.text_column = text_column
        self.language = language
        self.class_weight = class_weight
        self.max_size = max_size
        self.precision = precision
        self.validate = validate
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.registry = registry

    @classmethod
    def from_toml(cls, path: StrPath, **overrides: Any) -> Self:
        """An unfitted model with the settings in a TOML file, and any others on top of them."""
        return cls().set_params(**read_toml(path) | overrides)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings and, if `deep`, the options of components too, as in `classifier__C`."""
        params = {name: getattr(self, name) for name in parameters_of(Estimator)[0]}
        for stage in ("tokenizer", "vectorizer", "selector", "classifier") if deep else ():
            name, options = split_spec(params[stage])
            if hasattr(name, "get_params"):
                options = name.get_params() | options
            params |= {f"{stage}__{option}": value for option, value in options.items()}
        return params

    def set_params(self, **params: Any) -> Self:
        settings = parameters_of(Estimator)[0]
        # Whole components first, so that options given with them apply to them.
        for key in sorted(params, key=lambda key: "__" in key):
            setting, _, option = key.partition("__")
            if setting not in (STAGES if option else settings):
                raise SettingsError(
                    f"There is no setting {key!r}. {did_you_mean(setting, settings)}"
                )
            value = params[key]
            setattr(self, setting, self._with_option(setting, option, value) if option else value)
        return self

    def _with_option(self, stage: str, option: str, value: Any) -> Spec:
        specs = [split_spec(spec) for spec in list_specs(getattr(self, stage))]
        changed = [(name, options | {option: value}) for name, options in specs]
        return changed[0] if len(changed) == 1 else changed

    def _workshop(self) -> ComponentFactory:
        for name, (kind, description) in _SIMPLE_SETTINGS.items():
            if not isinstance(value := as_builtin(getattr(self, name)), kind):
                raise SettingsError(f"{name} must be {description}, not {value!r}.")
        if self.validate not in (True, False, "all"):
            raise SettingsError(f'validate must be true, false or "all", not {self.validate!r}.')
        if self.precision is not None and not 0 < self.precision < 1:
            raise SettingsError(f"precision must be a share such as 0.95, not {self.precision}.")
        if self.precision and not self.validate:
            raise SettingsError("precision is measured on held-out rows, so it needs validate.")
        seed, n_jobs = as_builtin(self.random_state), as_builtin(self.n_jobs)
        if n_jobs == 0:
            raise SettingsError("n_jobs cannot be 0. For every core, leave it out.")
        if not 0 <= (seed or 0) < 2**32:
            raise SettingsError(f"random_state must be from 0 to 2**32 - 1, not {seed}.")
        return ComponentFactory(self.registry or default_registry(), seed, n_jobs)

    def _blueprint(self, texts: list[str], classes: int) -> PipelineConfig:
        chosen = {name: getattr(self, name) for name in (*STAGES, "fields")}
        chosen = {name: spec for name, spec in chosen.items() if spec is not None}
        survey = Survey(texts, classes, self.language, chosen)
        return PipelineConfig(self.preset or DEFAULT_PRESET, survey, self._workshop())

    def _intake(self) -> InputSchema:
        names, columns = self._blueprint([], 0).learner().field_names, self.text_column
        if columns is not None:
            columns = (columns,) if isinstance(columns, str) else tuple(columns)
        return InputSchema(names, columns, needs_text=not names)

    def __repr__(self) -> str:
        defaults = Estimator().get_params(deep=False)
        changed = [
            f"{name}={value!r}"
            for name, value in self.get_params(deep=False).items()
            if value is not defaults[name]
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(multi_label=True),
            input_tags=InputTags(one_d_array=True, two_d_array=False, string=True),
        )

    def __getstate__(self) -> tuple[dict[str, Any], dict[tuple[str, str], Entry]]:
        """Take along the plugins that it may need, and that another process would not have."""
        local = {
            (kind, name): entry
            for kind in (HOOKS if self.registry is None else ())
            for name, entry in default_registry().entries(kind).items()
            if not entry.installed
        }
        names = set(_strings(list(self.get_params(deep=False).values())))
        if not any(kind == "preset" and name in names for kind, name in local):  # It can name any.
            local = {key: local[key] for key in local if key[1] in names or key[0] == "language"}
        return vars(self), local

    def __setstate__(self, state: tuple[dict[str, Any], dict[tuple[str, str], Entry]]) -> None:
        vars(self).update(state[0])
        for (kind, name), entry in state[1].items():
            default_registry().entries(kind).setdefault(name, entry)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from _strings(list(value.items()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _strings(item)
