"""A model's settings as TOML, which `TextClassifier.from_toml` reads back."""

import os
from collections.abc import Mapping
from typing import Any

from shiwake.config.factory import ComponentFactory, options_of
from shiwake.config.settings import RUNTIME_SETTINGS, STAGES
from shiwake.config.specs import as_builtin, list_specs, split_spec
from shiwake.contracts.presets import Spec
from shiwake.errors import SettingsError
from shiwake.model import TextClassifier
from shiwake.registry import HOOKS


def as_toml(model: TextClassifier) -> str:
    """Raises SettingsError rather than write what would be read as another model."""
    import tomli_w

    return tomli_w.dumps(_settings(model, model.settings.factory))


def _settings(model: TextClassifier, factory: ComponentFactory) -> dict[str, Any]:
    defaults, table = TextClassifier().get_params(deep=False), {}
    for name, value in model.get_params(deep=False).items():
        if name in RUNTIME_SETTINGS or value is defaults[name]:
            continue
        if name in STAGES:
            specs = [_spec(name.removesuffix("s"), each, factory) for each in list_specs(value)]
            value = specs[0] if len(specs) == 1 and name != "normalizers" else specs
        elif name == "fields" and isinstance(value, Mapping):
            value = {field: kind or {} for field, kind in value.items()}
        table[name] = _toml_value(name, value, factory)
    return table


def _spec(kind: str, spec: Spec, factory: ComponentFactory) -> Spec:
    """A name, or a table of options with the name among them unless it is left to the preset."""
    name, options = split_spec(spec)
    if not isinstance(name, str | None):
        component = factory.identify(kind, name)
        if component.provider is None:
            raise _no_objects(name)
        name, options = component.name, component.options | options
    options = {key: value for key, value in options.items() if key not in RUNTIME_SETTINGS}
    kept = {key: value for key, value in options.items() if value is not None}
    if name and kept != options:
        # TOML has no None, so it can be left out only where it is the default.
        defaults = options_of(factory.make(kind, (name, kept)).instance) or {}
        kept |= {key: None for key in options.keys() - kept if defaults.get(key) is not None}
    if name is None:
        return kept
    return {"name": name} | kept if kept else name


def _toml_value(name: object, value: Any, factory: ComponentFactory) -> Any:
    match as_builtin(value):
        case None:
            raise SettingsError(f"TOML has no way to say that {name} is None. Give it a value.")
        case str() | int() | float() as simple:
            return simple
        case os.PathLike():
            return os.fspath(value)
        case TextClassifier():
            return _settings(value, factory)
        case Mapping():
            return {str(key): _toml_value(key, item, factory) for key, item in value.items()}
        case list() | tuple():
            return [_toml_value(name, item, factory) for item in value]
    for kind in HOOKS:
        if factory.identify(kind, value).provider:
            return _toml_value(name, _spec(kind, value, factory), factory)
    raise _no_objects(value)


def _no_objects(value: object) -> SettingsError:
    return SettingsError(
        f"TOML cannot hold an object of type {type(value).__name__}. "
        "Give the component by its name, with options."
    )
