"""From what an author names, to the components to check."""

import inspect
from importlib.metadata import entry_points
from typing import Any

from shiwake._util.wording import listed, option
from shiwake.config.components import SUPPLIED, Spec, split_spec
from shiwake.contracts import protocols
from shiwake.errors import SettingsError
from shiwake.reading.formats import Reader
from shiwake.registry import HOOKS, Entry, Registry, did_you_mean

_PROTOCOLS: dict[str, Any] = {
    "tokenizer": protocols.Tokenizer,
    "normalizer": protocols.Normalizer,
    "vectorizer": protocols.Vectorizer,
    "selector": protocols.Selector,
    "classifier": protocols.Classifier,
    "language": protocols.Language,
    "reader": Reader,
}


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
        kinds = [kind for kind, protocol in _PROTOCOLS.items() if isinstance(given, protocol)]
        kinds = ["reader"] if "reader" in kinds else kinds  # It may have a `recognize` too.
    if len(kinds) != 1:
        fits = f"could be of the kinds {listed(kinds)}" if kinds else "has the methods of no kind"
        raise SettingsError(f"{given!r} {fits}. Say which it is with {option('kind')}.")
    return kinds[0]


def offered_by(name: str, registry: Registry) -> tuple[list[tuple[str, Entry]], list[str]]:
    """The components of a package or plugin, by the names that reach them, and its problems."""
    offers = [pair for kind in HOOKS for pair in sorted(registry.entries(kind).items())]
    points = [point for point in entry_points(group="shiwake") if point.dist]
    packages = {point.dist.name for point in points if point.dist}
    providers = {each for each in packages if _folded(each) == _folded(name)}
    providers |= {name} & {entry.provider for _, entry in offers}
    if providers:
        problems = [each for each in registry.problems if providers & set(each.split())]
        return [(key, entry) for key, entry in offers if entry.provider in providers], problems
    own = Registry(discover=False)
    for point in points:
        if point.dist and name in (point.name, point.module):
            own._load(point.load, point.dist.name, installed=True)
    names = {(e.kind, e.name, e.provider) for kind in HOOKS for e in own.entries(kind).values()}
    return [(key, e) for key, e in offers if (e.kind, e.name, e.provider) in names], own.problems


def needed_options(entry: Entry) -> list[str]:
    """The options that have no default."""
    try:
        parameters = inspect.signature(entry.factory).parameters.values()
    except (TypeError, ValueError):  # The checks say what is wrong with such a factory.
        return []
    return [
        each.name
        for each in parameters
        if each.default is each.empty
        and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        and each.name not in SUPPLIED
        and entry.kind != "preset"
    ]


def _folded(package: str) -> str:
    return package.lower().replace("_", "-")
