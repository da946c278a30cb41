"""Finds plugins, and keeps the components that they offer by kind and name."""

import threading
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from types import ModuleType
from typing import Any

import pluggy

from shiwake.contracts import hookspecs
from shiwake.errors import SettingsError, ShiwakeWarning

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
        provider: The package that offers it or, if none does, the plugin's import path.
        installed: Whether it came by an entry point, so that other processes have it too.
    """

    kind: str
    name: str
    factory: Callable[..., Any]
    provider: str
    installed: bool

    @property
    def summary(self) -> str:
        factory = getattr(self.factory, "func", self.factory)  # A partial's docstring is no help.
        return (
            (self.factory.__dict__.get("__doc__") or factory.__doc__ or "").strip().split("\n")[0]
        )


class Registry:
    """The components that models can name.

    A faulty plugin never stops the others: each fault is warned of, and kept in `problems`.
    When two providers claim a name, the first keeps it and the other is `provider:name`.

    Args:
        discover: Whether to load the installed plugins, the built-in ones among them.
    """

    def __init__(self, *, discover: bool = True) -> None:
        self.problems: list[str] = []
        self._entries: dict[str, dict[str, Entry]] = {kind: {} for kind in HOOKS}
        if discover:
            self._discover()

    def __deepcopy__(self, memo: object) -> "Registry":
        # scikit-learn's clone copies parameters, but a registry is something to share.
        return self

    def register(self, plugin: object) -> None:
        """Add a plugin: an object or module with hooks. Adding it again refreshes it."""
        if isinstance(plugin, type):
            plugin = plugin()
        if isinstance(plugin, ModuleType):
            provider = plugin.__name__
        else:
            provider = f"{type(plugin).__module__}.{type(plugin).__qualname__}"
        self._load(lambda: plugin, provider, installed=False)

    def add(self, entry: Entry) -> None:
        entries = self._entries[entry.kind]
        holder = entries.get(entry.name)
        if holder is None or holder.provider == entry.provider:
            entries[entry.name] = entry
        elif holder.factory != entry.factory:
            alias = f"{entry.provider}:{entry.name}"
            entries[alias] = entry
            self._report(
                f"Both {holder.provider} and {entry.provider} offer a {entry.kind} called "
                f"{entry.name!r}. That name means the first; the second is {alias!r}."
            )

    def entries(self, kind: str) -> dict[str, Entry]:
        """The components of one kind, by the names that reach them."""
        return self._entries[kind]

    def find(self, kind: str, name: str) -> Entry:
        entries = self._entries[kind]
        if name in entries:
            return entries[name]
        raise SettingsError(
            " ".join(
                [
                    f"There is no {kind} called {name!r}.",
                    did_you_mean(name, entries),
                    *self.problems,
                ]
            )
        )

    def _discover(self) -> None:
        from importlib.metadata import entry_points

        points = entry_points(group="shiwake")
        packages = {dist: dist.name for dist in {point.dist for point in points} if dist}
        found = [(packages[point.dist], point) for point in points if point.dist]
        # Built-ins go first, so that no package can take their names.
        found.sort(key=lambda pair: (pair[0] != OWN_PACKAGE, pair[0], pair[1].name))
        for package, point in found:
            self._load(point.load, package, installed=True)

    def _load(self, load: Callable[[], object], provider: str, *, installed: bool) -> None:
        # A manager for each plugin pins every component, and every fault, on its provider.
        manager = pluggy.PluginManager("shiwake")
        manager.add_hookspecs(hookspecs)
        try:
            plugin = load()
            manager.register(plugin() if isinstance(plugin, type) else plugin)
            offers = [
                Entry(kind, name, factory, provider, installed)
                for kind, hook in HOOKS.items()
                for offer in getattr(manager.hook, hook)()
                for name, factory in offer.items()
            ]
        except (Exception, SystemExit) as error:
            self._report(f"A plugin of {provider} failed to load: {type(error).__name__}: {error}.")
            return
        for entry in offers:
            self.add(entry)
        for name in sorted(vars(manager.hook).keys() - HOOKS.values()):
            self._report(
                f"{provider} has an unknown hook, {name}. {did_you_mean(name, HOOKS.values())}"
            )
        for hook in HOOKS.values():
            if hasattr(plugin, hook) and not getattr(manager.hook, hook).get_hookimpls():
                self._report(f"{provider} has {hook} without @shiwake.hookimpl above it.")

    def _report(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)
            warnings.warn(problem, ShiwakeWarning, stacklevel=2)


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


def register(plugin: object) -> None:
    """Add a plugin to the default registry, for the life of this process."""
    default_registry().register(plugin)
