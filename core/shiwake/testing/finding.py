"""Resolves the name of a component, a plugin or a package to the components to check."""

import inspect

from shiwake._util.packages import normalized_name, plugin_packages
from shiwake._util.signatures import parameters_of
from shiwake._util.wording import listed, option
from shiwake.config.factory import SUPPLIED
from shiwake.config.specs import split_spec
from shiwake.contracts.presets import Spec
from shiwake.contracts.protocols import PROTOCOLS
from shiwake.errors import SettingsError
from shiwake.registry import HOOKS, Entry, Registry, did_you_mean


def kinds_called(name: str, registry: Registry) -> list[str]:
    return [kind for kind in HOOKS if name in registry.entries(kind)]


def kind_of(component: Spec, kind: str | None, registry: Registry) -> str:
    """The kind that was named, or else the only one that fits."""
    given = split_spec(component)[0]
    if kind is not None:
        if kind not in HOOKS:
            raise SettingsError(f"There is no kind called {kind!r}. {did_you_mean(kind, HOOKS)}")
        return registry.find(kind, given).kind if isinstance(given, str) else kind
    if isinstance(given, str):
        kinds = kinds_called(given, registry)
        if not kinds:
            names = {name for kind in HOOKS for name in registry.entries(kind)}
            unknown = f"Nothing called {given!r} is installed. {did_you_mean(given, names)}"
            raise SettingsError(" ".join([unknown, *registry.problems]))
    elif inspect.isfunction(given):
        kinds = ["preset"]
    else:
        kinds = [kind for kind, (protocol, _) in PROTOCOLS.items() if isinstance(given, protocol)]
        kinds = ["reader"] if "reader" in kinds else kinds  # It may have a `recognize` too.
    if len(kinds) != 1:
        fits = f"could be of the kinds {listed(kinds)}" if kinds else "has the methods of no kind"
        raise SettingsError(f"{given!r} {fits}. Say which it is with {option('kind')}.")
    return kinds[0]


def offered_by(name: str, registry: Registry) -> tuple[list[tuple[str, Entry]], list[str]]:
    """The components of a package or plugin, by the names that reach them, and its problems."""
    offers = [pair for kind in HOOKS for pair in sorted(registry.entries(kind).items())]
    packages = plugin_packages(report=lambda _: None)  # The registry has reported them.
    providers = {x.name for x in packages if normalized_name(x.name) == normalized_name(name)}
    providers |= {name} & {entry.provider for _, entry in offers}
    if providers:
        problems = [each for each in registry.problems if providers & set(each.split())]
        return [(key, entry) for key, entry in offers if entry.provider in providers], problems
    own = Registry(discover=False)
    for package in packages:
        for point in package.entry_points:
            if name in (point.name, point.value.partition(":")[0].strip()):
                own.load(point.load, package.name, installed=True)
    names = {(e.kind, e.name, e.provider) for kind in HOOKS for e in own.entries(kind).values()}
    return [(key, e) for key, e in offers if (e.kind, e.name, e.provider) in names], own.problems


def needed_options(entry: Entry) -> list[str]:
    """The options that have no default."""
    defaults = parameters_of(entry.factory).defaults if entry.kind != "preset" else {}
    empty = inspect.Parameter.empty
    return [name for name, default in defaults.items() if default is empty and name not in SUPPLIED]
