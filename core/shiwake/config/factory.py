"""Constructing components. Every one is made here, whether it was given by name or as an object."""

import copy
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Any

from shiwake._util.signatures import parameters_of
from shiwake.config import scikit_learn
from shiwake.config.component import FUNCTION_ADAPTERS, Component
from shiwake.config.specs import as_builtin, overlay, split_spec
from shiwake.contracts.capabilities import NormalizerCapabilities
from shiwake.contracts.presets import Spec
from shiwake.contracts.protocols import PROTOCOLS
from shiwake.errors import MissingDependencyError, PluginError, SettingsError, ShiwakeError
from shiwake.registry import Entry, Registry, did_you_mean

SUPPLIED = ("random_state", "n_jobs", "registry")
"""A constructor's parameters of these names get the model's values, unless the user set them."""
LEARNING_KINDS = ("vectorizer", "selector", "classifier")


@dataclass(frozen=True)
class ComponentFactory:
    registry: Registry
    random_state: int | None = 0
    n_jobs: int | None = None
    language: str | None = None

    def make(self, kind: str, spec: Spec) -> Component[Any]:
        """A new component. An object that learns is copied, so that the user's stays unfitted."""
        given, options = split_spec(spec)
        if isinstance(given, str):
            entry = self.registry.find(kind, given)
            other_languages = NormalizerCapabilities.of(entry.factory).other_languages
            if self.language in other_languages and options.get("language") is None:
                options["language"] = self.language
            return self.build(entry, options)
        if given is None and options:
            raise SettingsError(
                f"No {kind} is named for the option {min(options)!r}. "
                f"Give the two together, as in ('NAME', {options})."
            )
        unset = {name: value for name, value in self._unset(given).items() if name not in options}
        if options or unset or kind in ("vectorizer", "classifier"):
            given = _copy_with(given, options)
        component = self.identify(kind, given)
        component.options = {key: v for key, v in component.options.items() if key not in unset}
        if component.provider and unset and not hasattr(given, "registry"):
            # Its constructor may already have used the seed.
            return self.make(kind, (f"{component.provider}:{component.name}", component.options))
        _set_options(given, unset)
        return _checked(component)

    def build(self, entry: Entry, options: dict[str, Any]) -> Component[Any]:
        what = f"{entry.kind} {entry.name!r}"
        if not callable(entry.factory):
            raise PluginError(
                f"{entry.provider} offers the {what} as an object. "
                "A hook must give its class, or a function that makes it."
            )
        options = {name: as_builtin(value) for name, value in options.items()}
        names, takes_any_keyword = parameters_of(entry.factory)
        if not takes_any_keyword and (unknown := options.keys() - names):
            hint = did_you_mean(min(unknown), names.keys() - SUPPLIED)
            raise SettingsError(
                f"The {what} has no option {min(unknown)!r}. {hint} If it is another "
                f"{entry.kind}'s, give the two together, as in ('NAME', {{{min(unknown)!r}: ...}})."
            )
        try:
            instance = entry.factory(**self._supplied(entry.factory) | options)
        except ShiwakeError:
            raise
        except ImportError as error:
            raise MissingDependencyError(
                f"The {what} of {entry.provider} needs a library: {error}"
            ) from error
        except (TypeError, ValueError) as error:
            unbound = isinstance(error, TypeError) and not isinstance(entry.factory, type)
            hint = (
                " A hook offers a plain function as `lambda: function`."
                if unbound and not options
                else ""
            )
            raise SettingsError(f"Cannot make the {what}: {error}{hint}") from error
        if scikit_learn.is_estimator(instance):
            instance = _copy_with(instance, self._unset(instance))
        return _checked(
            Component(entry.kind, entry.name, instance, options, entry.provider, entry.installed)
        )

    def language_entries(self, requested: Collection[str] = ()) -> dict[str, Entry]:
        """Those marked `on_request` are left out, unless their codes are `requested`."""
        return {
            code: entry
            for code, entry in self.registry.entries("language").items()
            if code == entry.name
            and (code in requested or not getattr(entry.factory, "on_request", False))
        }

    def languages(self, requested: Collection[str] = ()) -> dict[str, Component[Any]]:
        """In the order of asking. Later plugins come first, so that they can refine a built-in."""
        registry, languages = self.registry, {}
        entries = self.language_entries(requested).values()
        for entry in sorted(entries, key=lambda entry: -entry.priority)[::-1]:
            with registry.isolating(f"language {entry.name!r} of {entry.provider}"):
                (language := self.build(entry, {})).instance.recognize("text")
                languages[entry.name] = language
        return languages

    def identify(self, kind: str, instance: Any) -> Component[Any]:
        """Find the name and options of an object, if its class is registered."""
        for entry in self.registry.entries(kind).values():
            if entry.factory is type(instance) and (options := options_of(instance)) is not None:
                return Component(
                    kind, entry.name, instance, options, entry.provider, entry.installed
                )
        return Component(kind, getattr(instance, "__name__", type(instance).__name__), instance)

    def has_option(self, kind: str, given: Any, option: str) -> bool:
        return option in self._parameters(kind, given)

    def options(self, kind: str, given: Any) -> set[str]:
        """The names of the options that a user would set."""
        return set(self._parameters(kind, given)).difference(SUPPLIED)

    def _parameters(self, kind: str, given: Any) -> Collection[str]:
        """`given` is a component's name, or the object."""
        factory = self.registry.find(kind, given).factory if isinstance(given, str) else type(given)
        if isinstance(given, str) and parameters_of(factory).takes_any_keyword:
            factory = type(self.make(kind, given).instance)
        return parameters_of(factory).defaults

    def _supplied(self, factory: Any) -> dict[str, Any]:
        names = parameters_of(factory).defaults.keys() & SUPPLIED
        return {name: getattr(self, name) for name in names if name != "n_jobs" or self.n_jobs}

    def _unset(self, instance: Any) -> dict[str, Any]:
        """The model's values, for the supplied parameters that an object left at their defaults."""
        if scikit_learn.is_estimator(instance):
            return dict.fromkeys(scikit_learn.unset_seeds(instance), self.random_state)
        defaults = parameters_of(type(instance)).defaults
        return {
            name: value
            for name, value in self._supplied(type(instance)).items()
            if hasattr(instance, name) and getattr(instance, name) == defaults[name] != value
        }


def options_of(instance: Any) -> dict[str, Any] | None:
    """The options that an object was made with, or None if it does not keep them."""
    if (params := scikit_learn.params_of(instance, deep=False)) is not None:
        return {name: value for name, value in params.items() if name != "registry"}
    names = [name for name in parameters_of(type(instance)).defaults if name != "registry"]
    if not all(hasattr(instance, name) for name in names):
        return None
    return {name: getattr(instance, name) for name in names}


def _checked(component: Component[Any]) -> Component[Any]:
    """It must keep its kind's protocol. A plain function is adapted to it."""
    (protocol, methods), instance = PROTOCOLS[component.kind], component.instance
    if not isinstance(instance, type) or instance is list:  # That splits text into characters.
        if isinstance(instance, protocol):
            return component
        if callable(instance) and component.kind in FUNCTION_ADAPTERS:
            component.instance = FUNCTION_ADAPTERS[component.kind](component.instance)
            return component
    if component.provider:
        raise PluginError(f"The {component} of {component.provider} must have {methods}.")
    hint = f" Did you mean {component.name}()?" if isinstance(instance, type) else ""
    raise PluginError(f"The {component} must be a name, or an instance that has {methods}.{hint}")


def _copy_with(instance: Any, options: dict[str, Any]) -> Any:
    clone = scikit_learn.clone if scikit_learn.is_estimator(instance) else copy.deepcopy
    _set_options(duplicate := clone(instance), options)
    return duplicate


def _set_options(instance: Any, options: dict[str, Any]) -> None:
    if not options or scikit_learn.set_params(instance, options):
        return
    for name, value in options.items():
        if not hasattr(instance, name):
            raise SettingsError(f"{type(instance).__name__} has no option {name!r}.")
        object.__setattr__(instance, name, value)  # It is our own copy, even if it is frozen.


def one_spec(factory: ComponentFactory, kind: str, chosen: Spec, proposed: Spec) -> Spec:
    """The user's choice on top of the preset's, for a stage that has only one component."""
    specs = overlay(chosen, proposed, partial(factory.has_option, kind))
    if len(specs) != 1:
        raise SettingsError(f"Give one {kind}, not a list of {len(specs)}.")
    return specs[0]
