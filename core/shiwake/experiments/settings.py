"""A model's settings as TOML, which `TextClassifier.from_toml` reads back."""

import os
from collections.abc import Mapping
from typing import Any

from shiwake.classifier import TextClassifier
from shiwake.components import Workshop, is_pair, options_of, plain, split_spec
from shiwake.errors import SettingsError
from shiwake.registry import HOOKS

_NOT_OF_THE_MODEL = ("n_jobs", "registry")


def as_toml(model: TextClassifier) -> str:
    """Raises SettingsError rather than write what would be read as another model."""
    import tomli_w

    return tomli_w.dumps(_plain_data(model, model._workshop()))


def _plain_data(value: Any, workshop: Workshop) -> Any:
    value = plain(value)
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, TextClassifier):
        return _plain_data(_changed_settings(value), workshop)
    if isinstance(value, Mapping) and "name" not in value:
        return {str(k): _plain_data(v, workshop) for k, v in value.items() if v is not None}
    if isinstance(value, list | tuple) and not is_pair(value):
        return [_plain_data(item, workshop) for item in value]
    return _component(value, workshop)


def _changed_settings(model: TextClassifier) -> dict[str, Any]:
    if model.random_state is None:
        raise _no_none("random_state")
    defaults = TextClassifier().get_params(deep=False)
    return {
        name: value
        for name, value in model.get_params(deep=False).items()
        if name not in _NOT_OF_THE_MODEL and value is not defaults[name]
    }


def _component(spec: Any, workshop: Workshop) -> dict[str, Any]:
    """A table of its name, unless that is left to the preset, and its options."""
    name, options = split_spec(spec)
    if spec is None:
        raise _no_none("an item of a list")
    if name is not None and not isinstance(name, str):
        known = [each for kind in HOOKS if (each := workshop.identify(kind, name)).provider]
        if not known:
            raise SettingsError(
                f"TOML cannot hold an object of type {type(name).__name__}. "
                "Give the component by its name, with options."
            )
        own = {key: value for key, value in known[0].options.items() if key != "n_jobs"}
        name, options = known[0].name, own | options
    kept = {key: value for key, value in options.items() if value is not None}
    for kind in HOOKS if kept != options else ():
        if entry := workshop.registry.entries(kind).get(name):
            defaults = options_of(workshop.build(entry, kept).instance) or {}
            if lost := [
                key for key in options if key not in kept and defaults.get(key) is not None
            ]:
                raise _no_none(f"the option {lost[0]} of {name}")
    table = {key: _plain_data(value, workshop) for key, value in kept.items()}
    return table if name is None else {"name": name} | table


def _no_none(what: str) -> SettingsError:
    return SettingsError(f"TOML has no way to say that {what} is None. Give it a value.")
