"""A model's settings, checked. `TextClassifier` documents them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from shiwake.config.factory import ComponentFactory
from shiwake.config.language_codes import language_of
from shiwake.config.specs import as_builtin
from shiwake.contracts.presets import Spec
from shiwake.data.labels import ClassWeight
from shiwake.errors import SettingsError
from shiwake.registry import Registry, default_registry

STAGES = ("tokenizer", "normalizers", "vectorizer", "selector", "classifier")
RUNTIME_SETTINGS = ("n_jobs", "registry")
"""These describe the process and the machine, not the model, so no file holds them."""
UNSAVED_SETTINGS = (*RUNTIME_SETTINGS, "teacher")
OVERALL = "*"
"""Among the labels of `precision`, it stands for all the answers together."""

_TYPES: dict[str, tuple[Any, str]] = {
    "preset": (str | None, "a name"),
    "teacher": (str | None, "the name of a preset"),
    "language": (str | None, 'a code such as "en"'),
    "fields": (list | tuple | Mapping | None, "a list of names, or a kind for each name"),
    "text_column": (str | list | tuple | None, "a name or a list of names"),
    "precision": (float | Mapping | None, "a share such as 0.95, or a share for each label"),
    "recall": (Mapping | None, 'a share for each label, such as {"fraud": 0.9}'),
    "n_jobs": (int | None, "a whole number"),
    "random_state": (int | None, "a whole number"),
    "registry": (Registry | None, "a shiwake.Registry"),
}


@dataclass(frozen=True)
class Settings:
    preset: str | None
    teacher: str | None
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
    precision: float | Mapping[Any, float] | None
    recall: Mapping[Any, float] | None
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
        for name in ("precision", "recall"):
            object.__setattr__(self, name, _checked_shares(name, getattr(self, name)))
            if getattr(self, name) and not self.validate:
                raise SettingsError(f"{name} is measured on held-out rows, so it needs validate.")
        if self.n_jobs == 0:
            raise SettingsError("n_jobs cannot be 0. For every core, leave it out.")
        if not 0 <= (seed := self.random_state or 0) < 2**32:
            raise SettingsError(f"random_state must be from 0 to 2**32 - 1, not {seed}.")

    def of_teacher(self) -> Settings:
        """The teacher's preset as it is, with none of the components that were chosen for this."""
        stages: dict[str, Any] = dict.fromkeys(STAGES)
        return replace(self, preset=self.teacher, teacher=None, **stages)

    @property
    def promises(self) -> bool:
        return bool(self.precision or self.recall)

    @property
    def precisions(self) -> tuple[float | None, dict[Any, float]]:
        """The overall precision, and those of single labels."""
        if not isinstance(self.precision, Mapping):
            return self.precision, {}
        by_label = dict(self.precision)
        return by_label.pop(OVERALL, None), by_label

    @property
    def factory(self) -> ComponentFactory:
        registry = self.registry or default_registry()
        language = language_of(self.language, registry) if self.language else None
        return ComponentFactory(registry, self.random_state, self.n_jobs, language)


def _checked_shares(name: str, value: Any) -> Any:
    """A share, a plain dict of them by label, or None."""
    if isinstance(value, Mapping):
        return {as_builtin(label): _checked_share(name, x) for label, x in value.items()} or None
    return None if value is None else _checked_share(name, value)


def _checked_share(name: str, value: Any) -> float:
    if not (isinstance(share := as_builtin(value), float) and 0 < share < 1):
        raise SettingsError(f"{name} must be a share such as 0.95, not {share!r}.")
    return share
