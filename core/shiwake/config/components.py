"""From the ways a user may give a component, to the component itself."""

import copy
import inspect
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from shiwake.contracts import protocols
from shiwake.errors import PluginError, SettingsError, ShiwakeError
from shiwake.registry import Entry, Registry, did_you_mean

Spec = Any
"""A name, a `(name, options)` pair, a table of options with a "name" among them, or an object."""

SUPPLIED = ("random_state", "n_jobs", "registry")

_CONTRACTS: dict[str, tuple[Any, str]] = {
    "tokenizer": (protocols.Tokenizer, "tokenize"),
    "normalizer": (protocols.Normalizer, "normalize_text or normalize_token"),
    "vectorizer": (protocols.Vectorizer, "fit and transform"),
    "selector": (protocols.Selector, "select"),
    "classifier": (protocols.Classifier, "fit and predict"),
    "language": (protocols.Language, "recognize"),
}


@dataclass(frozen=True, eq=False)
class Component:
    """A working object, with what it takes to make it again. No provider means unregistered."""

    kind: str
    name: str
    instance: Any
    options: dict[str, Any] = field(default_factory=dict)
    provider: str | None = None
    installed: bool = False

    def __str__(self) -> str:
        return f"{self.kind} {self.name!r}"

    def trait(self, name: str, default: Any) -> Any:
        """One of the optional attributes of its contract."""
        return getattr(self.instance, name, default)

    def serves(self, language: str) -> bool:
        languages = self.trait("languages", None)
        return languages is None or language in languages


@dataclass(frozen=True)
class ComponentFactory:
    """Makes components from a registry, giving the model's seed and jobs to those that ask."""

    registry: Registry
    random_state: int | None = 0
    n_jobs: int | None = None

    def make(self, kind: str, spec: Spec) -> Component:
        """A new component. An object that learns is copied, so that the user's stays unfitted."""
        name, options = split_spec(spec)
        if isinstance(name, str):
            component = self.build(self.registry.find(kind, name), options)
        elif options or kind in ("vectorizer", "classifier"):
            component = self.identify(kind, _unfitted_copy(name, options))
        else:
            component = self.identify(kind, name)
        contract, methods = _CONTRACTS[kind]
        if isinstance(component.instance, type) or not isinstance(component.instance, contract):
            raise PluginError(f"The {component} must be a name, or an instance that has {methods}.")
        return component

    def build(self, entry: Entry, options: dict[str, Any]) -> Component:
        if not callable(entry.factory):
            raise PluginError(
                f"{entry.provider} offers the {entry.kind} {entry.name!r} as an object. "
                "A hook must give its class, or a function that makes it."
            )
        options = {name: as_builtin(value) for name, value in options.items()}
        names, open_ended = parameters_of(entry.factory)
        if not open_ended and (unknown := options.keys() - names):
            raise SettingsError(
                f"The {entry.kind} {entry.name!r} has no option {min(unknown)!r}. "
                + did_you_mean(min(unknown), set(names) - set(SUPPLIED))
            )
        supplied = {name: getattr(self, name) for name in SUPPLIED if name in names}
        if self.n_jobs is None:
            supplied.pop("n_jobs", None)
        try:
            instance = entry.factory(**supplied | options)
        except ShiwakeError:
            raise
        except (TypeError, ValueError) as error:
            raise SettingsError(f"Cannot make the {entry.kind} {entry.name!r}: {error}") from error
        return Component(entry.kind, entry.name, instance, options, entry.provider, entry.installed)

    def languages(self) -> dict[str, Component]:
        """Those that plugins add come first: they can refine a built-in, such as English."""
        codes = reversed(self.registry.entries("language"))
        return {code: self.make("language", code) for code in codes}

    def identify(self, kind: str, instance: Any) -> Component:
        """Find the name and options of an object, if its class is registered."""
        for entry in self.registry.entries(kind).values():
            if entry.factory is type(instance) and (options := options_of(instance)) is not None:
                return Component(
                    kind, entry.name, instance, options, entry.provider, entry.installed
                )
        return Component(kind, getattr(instance, "__name__", type(instance).__name__), instance)


def as_builtin(value: Any) -> Any:
    """Python's own numbers for NumPy's, as a search over `np.arange` gives."""
    if type(value) in (list, tuple):
        return type(value)(map(as_builtin, value))
    return value.item() if isinstance(value, np.generic) else value


def is_pair(spec: Spec) -> bool:
    return (
        isinstance(spec, tuple | list)
        and len(spec) == 2
        and isinstance(spec[1], Mapping)
        and (isinstance(spec, tuple) or "name" not in spec[1])
    )


def split_spec(spec: Spec) -> tuple[Any, dict[str, Any]]:
    """A spec's name or object, which is None if it is left to the preset, and its options."""
    if is_pair(spec):
        return spec[0], dict(spec[1])
    if isinstance(spec, Mapping):
        options = dict(spec)
        return options.pop("name", None), options
    return spec, {}


def list_specs(specs: Spec) -> list[Spec]:
    """Several specs, from one or from a list of them."""
    return list(specs) if isinstance(specs, list | tuple) and not is_pair(specs) else [specs]


def parameters_of(function: Any) -> tuple[tuple[str, ...], bool]:
    """The names of a function's parameters, and whether it takes any other keyword too."""
    return (_inspect_once if isinstance(function, Hashable) else _inspect)(function)


def _inspect(function: Any) -> tuple[tuple[str, ...], bool]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # Some types written in C do not say.
        return (), True
    named = tuple(p.name for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL))
    return named, any(p.kind is p.VAR_KEYWORD for p in parameters)


_inspect_once = lru_cache(maxsize=256)(_inspect)


def options_of(instance: Any) -> dict[str, Any] | None:
    """The options that an object was made with, or None if it does not keep them."""
    if hasattr(instance, "get_params"):
        options = instance.get_params(deep=False)
        return {name: value for name, value in options.items() if name != "registry"}
    names = [name for name in parameters_of(type(instance))[0] if name != "registry"]
    if not all(hasattr(instance, name) for name in names):
        return None
    return {name: getattr(instance, name) for name in names}


def _unfitted_copy(instance: Any, options: dict[str, Any]) -> Any:
    clone = getattr(instance, "__sklearn_clone__", None)
    duplicate = clone() if clone and not isinstance(instance, type) else copy.deepcopy(instance)
    if options and hasattr(duplicate, "set_params"):
        try:
            return duplicate.set_params(**options)
        except ValueError as error:
            raise SettingsError(str(error)) from error
    for name, value in options.items():
        if not hasattr(duplicate, name):
            raise SettingsError(f"{type(instance).__name__} has no option {name!r}.")
        setattr(duplicate, name, value)
    return duplicate
