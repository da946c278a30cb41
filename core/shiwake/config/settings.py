"""A model's settings, checked. `TextClassifier` documents them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from shiwake.config.factory import ComponentFactory
from shiwake.config.specs import as_builtin
from shiwake.contracts.presets import Spec
from shiwake.data.labels import ClassWeight
from shiwake.errors import SettingsError
from shiwake.registry import Registry, default_registry

STAGES = ("tokenizer", "normalizers", "vectorizer", "selector", "classifier")
RUNTIME_SETTINGS = ("n_jobs", "registry")
"""These describe the process and the machine, not the model, so no file holds them."""

_TYPES: dict[str, tuple[Any, str]] = {
    "preset": (str | None, "a name"),
    "language": (str | None, 'a code such as "en"'),
    "fields": (list | tuple | Mapping | None, "a list of names, or a kind for each name"),
    "text_column": (str | list | tuple | None, "a name or a list of names"),
    "precision": (float | None, "a share such as 0.95"),
    "n_jobs": (int | None, "a whole number"),
    "random_state": (int | None, "a whole number"),
    "registry": (Registry | None, "a shiwake.Registry"),
}


@dataclass(frozen=True)
class Settings:
    preset: str | None
    tokenizer: Spec
    normalizers: Spec
    vectorizer: Spec
    selector: Spec
    classifier: Spec
    fields: Sequence[str] | Mapping[str, str] | None
    text_column: str | Sequence[str] | None
    language: str | None
    class_weight: ClassWeight
    max_size: int | str | None
    precision: float | None
    validate: bool | Literal["all"]
    n_jobs: int | None
    random_state: int | None
    registry: Registry | None

    def __post_init__(self) -> None:
        for name, (expected, description) in _TYPES.items():
            if not isinstance(value := as_builtin(getattr(self, name)), expected):
                raise SettingsError(f"{name} must be {description}, not {value!r}.")
            object.__setattr__(self, name, value)
        if self.validate not in (True, False, "all"):
            raise SettingsError(f'validate must be true, false or "all", not {self.validate!r}.')
        if self.precision is not None and not 0 < self.precision < 1:
            raise SettingsError(f"precision must be a share such as 0.95, not {self.precision}.")
        if self.precision and not self.validate:
            raise SettingsError("precision is measured on held-out rows, so it needs validate.")
        if self.n_jobs == 0:
            raise SettingsError("n_jobs cannot be 0. For every core, leave it out.")
        if not 0 <= (seed := self.random_state or 0) < 2**32:
            raise SettingsError(f"random_state must be from 0 to 2**32 - 1, not {seed}.")

    @property
    def factory(self) -> ComponentFactory:
        return ComponentFactory(self.registry or default_registry(), self.random_state, self.n_jobs)
