"""Finds the installed packages that have plugins."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from importlib.metadata import Distribution, EntryPoint

GROUP = "shiwake"


class Package(NamedTuple):
    name: str
    version: str
    entry_points: list[EntryPoint]


def plugin_packages(report: Callable[[str], None]) -> list[Package]:
    """Read one by one, since `entry_points()` raises if any package at all has a malformed one."""
    from importlib.metadata import distributions

    packages: dict[str, Package] = {}
    for dist in distributions():
        try:
            if f"[{GROUP}]" in (dist.read_text("entry_points.txt") or ""):
                metadata, points = dist.metadata, dist.entry_points.select(group=GROUP)
                package = Package(metadata["Name"], metadata["Version"], list(points))
                # Of two copies, the first on the path is the one that is imported.
                packages.setdefault(normalized_name(package.name), package)
        except Exception as error:
            report(f"The entry points of {_name_or_folder(dist)} cannot be read: {error}")
    return list(packages.values())


def normalized_name(package: str) -> str:
    return package.lower().replace("_", "-")


def _name_or_folder(dist: Distribution) -> str:
    with suppress(Exception):  # Its metadata may be broken too.
        if name := dist.name:
            return name
    return f"a package in {dist.locate_file('')}"
