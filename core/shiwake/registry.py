"""Finds plugins, and keeps the components that they offer by kind and name."""

import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from types import ModuleType
from typing import Any, NamedTuple

import pluggy

from shiwake._util.packages import plugin_packages
from shiwake._util.wording import listed
from shiwake.contracts import hookspecs
from shiwake.errors import PluginError, SettingsError, ShiwakeWarning

OWN_PACKAGE = "shiwake"
HOOKS = {
    name.removeprefix("shiwake_").removesuffix("s"): name
    for name in vars(hookspecs)
    if name.startswith("shiwake_")
}
"""Each kind of component, such as "tokenizer", with the hook that offers it."""


@dataclass(frozen=True)
class Entry:
    """One component on offer.

    Attributes:
        provider: The package that offers it or, if none does, the plugin's name.
        installed: Whether it came by an entry point, so that other processes have it too.
        priority: -1 if its hook is marked `tryfirst`, 1 if `trylast`, and otherwise 0.
    """

    kind: str
    name: str
    factory: Callable[..., Any]
    provider: str
    installed: bool
    priority: int = 0

    @property
    def summary(self) -> str:
        factory = getattr(self.factory, "func", self.factory)  # A partial's docstring is no help.
        return (
            (self.factory.__dict__.get("__doc__") or factory.__doc__ or "").strip().split("\n")[0]
        )


class Offer(NamedTuple):
    plugin: object
    entry: Entry


class Registry:
    """The components that models can name.

    A faulty plugin never stops the others: each fault is warned of, and kept in `problems`.
    When two providers claim a name, the first keeps it and the other is `provider:name`.
    `versions` has the version of each package, as it was when its plugins were imported.

    Args:
        discover: Whether to load the installed plugins, the built-in ones among them.
    """

    def __init__(self, *, discover: bool = True) -> None:
        self.problems: list[str] = []
        self.versions: dict[str, str] = {}
        self._offers: list[Offer] = []
        self._index()
        if discover:
            self._discover()

    def __deepcopy__(self, memo: object) -> Registry:
        # scikit-learn's clone copies parameters, but a registry is something to share.
        return self

    def __getstate__(self) -> dict[str, Any]:
        # A plugin is often a module, which cannot be pickled.
        return vars(self) | {"_offers": [Offer(None, entry) for _, entry in self._offers]}

    def register(self, plugin: object, name: str | None = None) -> str:
        """Add an object or module with hooks, and give its name: by default, its import path.

        It replaces any plugin of the name that is given, and its own earlier components.
        """
        provider = name or _name_of(plugin)
        if not _hooks_of(plugin):
            raise PluginError(f"{provider} {next(_hook_faults(plugin))}")
        if name and any(entry.installed and entry.provider == name for _, entry in self._offers):
            raise PluginError(f"{name!r} is an installed package. Give the plugin another name.")
        self.load(lambda: plugin, provider, installed=False, replacing=bool(name))
        return provider

    def unregister(self, plugin: object = None, name: str | None = None) -> None:
        """Remove a plugin, or all that a name or a package offers. Fitted models keep working."""
        if name or isinstance(plugin, str):
            kept = [offer for offer in self._offers if offer.entry.provider != (name or plugin)]
        else:
            kept = [offer for offer in self._offers if plugin is None or offer.plugin is not plugin]
        if len(kept) == len(self._offers):
            names = listed(sorted({entry.provider for _, entry in kept}))
            raise PluginError(f"No plugin {name or plugin!r} is registered. There are {names}.")
        self._offers = kept
        self._index()

    def add(self, *entries: Entry, plugin: object = None) -> None:
        self._offers += [Offer(plugin, entry) for entry in entries]
        self._index()

    def entries(self, kind: str) -> dict[str, Entry]:
        """The components of one kind, by the names that reach them, in order of priority."""
        return self._entries[kind]

    def find(self, kind: str, name: str) -> Entry:
        entries = self._entries[kind]
        if name in entries:
            return entries[name]
        for entry in entries.values():
            if name == f"{entry.provider}:{entry.name}":
                return entry
        unknown = f"There is no {kind} called {name!r}. {did_you_mean(name, entries)}"
        raise SettingsError(" ".join([unknown, *self.problems]))

    def local_entries(self, settings: object) -> list[Entry]:
        """Those that were registered at run time, and that a model's settings may need."""
        local = [entry for _, entry in self._offers if not entry.installed]
        names = {name.rpartition(":")[2] for name in _strings_in(settings)}
        if any(entry.kind == "preset" and entry.name in names for entry in local):
            return local  # A preset can name any component.
        return [e for e in local if e.name in names or e.kind == "language" or e.priority < 0]

    def with_local_entries(self, entries: list[Entry]) -> Registry:
        """A copy that has these in place of what was registered here at run time."""
        copy = Registry(discover=False)
        copy.versions = dict(self.versions)
        copy.add(*(entry for _, entry in self._offers if entry.installed), *entries)
        return copy

    @contextmanager
    def isolating(self, description: str) -> Iterator[None]:
        """Where every component of a kind is tried, one that fails is reported and passed over."""
        try:
            yield
        except Exception as error:
            self._report(f"The {description} was left out: {error}")

    def load(
        self,
        find_plugin: Callable[[], object],
        provider: str,
        *,
        installed: bool,
        replacing: bool = False,
    ) -> None:
        # A manager for each plugin pins every component, and every fault, on its provider.
        manager = pluggy.PluginManager("shiwake")
        manager.add_hookspecs(hookspecs)
        try:
            plugin = find_plugin()
            manager.register(plugin() if isinstance(plugin, type) else plugin)
            entries = [
                Entry(kind, name, factory, provider, installed, _priority(hook))
                for kind in HOOKS
                for hook in [getattr(manager.hook, HOOKS[kind])]
                for offered in hook()
                for name, factory in offered.items()
            ]
        except (Exception, SystemExit) as error:
            self._report(f"A plugin of {provider} failed to load: {type(error).__name__}: {error}.")
            return
        names = {(provider, entry.kind, entry.name) for entry in entries}
        self._offers = [
            Offer(other, old)
            for other, old in self._offers
            if (old.provider, old.kind, old.name) not in names
            and not (replacing and old.provider == provider)
        ]
        self.add(*entries, plugin=plugin)
        for fault in _hook_faults(plugin):
            self._report(f"{provider} {fault}")
        for entry in entries:
            first = self._entries[entry.kind][entry.name]
            if first.factory != entry.factory and first.priority == entry.priority:
                self._report(
                    f"Both {first.provider} and {provider} offer a {entry.kind} called "
                    f"{entry.name!r}. That name means the first; "
                    f"the second is '{provider}:{entry.name}'."
                )

    def _discover(self) -> None:
        packages = plugin_packages(self._report)
        # Built-ins go first, so that no package takes their names by accident.
        for package in sorted(packages, key=lambda each: (each.name != OWN_PACKAGE, each.name)):
            self.versions[package.name] = package.version
            for point in sorted(package.entry_points, key=lambda each: each.name):
                self.load(point.load, package.name, installed=True)

    def _index(self) -> None:
        index: dict[str, dict[str, Entry]] = {kind: {} for kind in HOOKS}
        for _, entry in sorted(self._offers, key=lambda offer: offer.entry.priority):
            if index[entry.kind].setdefault(entry.name, entry).factory != entry.factory:
                index[entry.kind][f"{entry.provider}:{entry.name}"] = entry
        self._entries = index

    def _report(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)
            warnings.warn(problem, ShiwakeWarning, stacklevel=2)


def _name_of(plugin: object) -> str:
    if isinstance(plugin, ModuleType):
        return plugin.__name__
    its_class = plugin if isinstance(plugin, type) else type(plugin)
    return f"{its_class.__module__}.{its_class.__qualname__}"


def _hooks_of(plugin: object) -> set[str]:
    parse = pluggy.PluginManager("shiwake").parse_hookimpl_opts
    marked = ((name, parse(plugin, name)) for name in dir(plugin))
    return {options["specname"] or name for name, options in marked if options}


def _hook_faults(plugin: object) -> Iterator[str]:
    hooks = _hooks_of(plugin)
    for name in sorted(hooks - set(HOOKS.values())):
        yield f"has an unknown hook, {name}. {did_you_mean(name, HOOKS.values())}"
    unmarked = [name for name in HOOKS.values() if hasattr(plugin, name) and name not in hooks]
    yield from (f"has {name} without @shiwake.hookimpl above it." for name in unmarked)
    if not (hooks or unmarked):
        yield (
            "has no hooks. A plugin offers its components from a function such as "
            "shiwake_tokenizers, with @shiwake.hookimpl above it."
        )


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.items() if isinstance(value, Mapping) else value:
            yield from _strings_in(item)


def _priority(hook: pluggy.HookCaller) -> int:
    return min(each.trylast - each.tryfirst for each in hook.get_hookimpls())


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """A sentence or two that help someone who gave an unknown name."""
    choices = sorted(choices)
    guess = "".join(f"Did you mean {match!r}? " for match in get_close_matches(name, choices, 1))
    return f"{guess}The choices are: {', '.join(choices) or 'none'}."


_default: Registry | None = None
_making_default = threading.RLock()


def default_registry() -> Registry:
    """The registry that is used when none is passed. Plugins are found on the first call."""
    global _default
    with _making_default:
        if _default is None:
            _default = Registry()
        return _default


def register(plugin: object, name: str | None = None) -> str:
    """Add a plugin to the default registry, for the life of this process. Gives its name."""
    return default_registry().register(plugin, name)


def unregister(plugin: object = None, name: str | None = None) -> None:
    """Remove a plugin from the default registry."""
    default_registry().unregister(plugin, name)
