"""A model's settings, and what scikit-learn needs to clone and tune them.

Inheriting from scikit-learn's `BaseEstimator` would add a second to every start.
"""

import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from shiwake.blueprint import Blueprint
from shiwake.components import Spec, Workshop, list_specs, parameters_of, split_spec
from shiwake.errors import SettingsError
from shiwake.files import StrPath, file_errors
from shiwake.labels import ClassWeight
from shiwake.presets import Survey
from shiwake.registry import HOOKS, Entry, Registry, default_registry, suggest

STAGES = ("tokenizer", "normalizers", "vectorizer", "classifier")
DEFAULT_PRESET = "default"


class Estimator:
    def __init__(
        self,
        preset: str | None = None,
        *,
        tokenizer: Spec = None,
        normalizers: Spec = None,
        vectorizer: Spec = None,
        classifier: Spec = None,
        language: str | None = None,
        class_weight: ClassWeight = None,
        max_size: int | str | None = None,
        validate: bool = True,
        n_jobs: int | None = None,
        random_state: int | None = 0,
        registry: Registry | None = None,
    ) -> None:
        self.preset = preset
        self.tokenizer = tokenizer
        self.normalizers = normalizers
        self.vectorizer = vectorizer
        self.classifier = classifier
        self.language = language
        self.class_weight = class_weight
        self.max_size = max_size
        self.validate = validate
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.registry = registry

    @classmethod
    def from_toml(cls, path: StrPath, **overrides: Any) -> Self:
        """An unfitted model with the settings in a TOML file, and any others on top of them."""
        try:
            with file_errors("read", path):
                settings = tomllib.loads(Path(path).read_text("utf-8-sig"))
        except (tomllib.TOMLDecodeError, UnicodeError) as error:
            raise SettingsError(f"{path} is not valid TOML in UTF-8: {error}") from error
        return cls().set_params(**settings | overrides)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings and, if `deep`, the options of components too, as in `classifier__C`."""
        params = {name: getattr(self, name) for name in parameters_of(Estimator)[0]}
        for stage in ("tokenizer", "vectorizer", "classifier") if deep else ():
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
                raise SettingsError(f"There is no setting {key!r}. {suggest(setting, settings)}")
            value = params[key]
            setattr(self, setting, self._with_option(setting, option, value) if option else value)
        return self

    def _with_option(self, stage: str, option: str, value: Any) -> Spec:
        specs = [split_spec(spec) for spec in list_specs(getattr(self, stage))]
        changed = [(name, options | {option: value}) for name, options in specs]
        return changed[0] if len(changed) == 1 else changed

    def _workshop(self) -> Workshop:
        if not isinstance(self.n_jobs, int | None) or self.n_jobs == 0:
            raise SettingsError(f"n_jobs must be a whole number other than 0, not {self.n_jobs!r}.")
        seed = self.random_state
        if seed is not None and not (hasattr(seed, "__index__") and 0 <= seed < 2**32):
            raise SettingsError(f"random_state must be from 0 to 2**32 - 1, or None, not {seed!r}.")
        return Workshop(self.registry or default_registry(), seed, self.n_jobs)

    def _blueprint(self, texts: list[str], classes: int) -> Blueprint:
        chosen = {stage: spec for stage in STAGES if (spec := getattr(self, stage)) is not None}
        survey = Survey(texts, classes, self.language, chosen)
        return Blueprint(self.preset or DEFAULT_PRESET, survey, self._workshop())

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

    def __getstate__(self) -> tuple[dict[str, Any], list[Entry]]:
        """Take along the plugins that it names and that another process would not have."""
        names = set(_strings([self.preset, self.language, [getattr(self, s) for s in STAGES]]))
        entries = [
            entry
            for kind in (HOOKS if names and self.registry is None else ())
            for name, entry in default_registry().entries(kind).items()
            if name in names and not entry.installed
        ]
        return vars(self), entries

    def __setstate__(self, state: tuple[dict[str, Any], list[Entry]]) -> None:
        vars(self).update(state[0])
        for entry in state[1]:
            if entry.name not in default_registry().entries(entry.kind):
                default_registry().add(entry)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from _strings(list(value.items()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _strings(item)
