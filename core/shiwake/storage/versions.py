"""The versions of the packages that saved a model, against those that load it."""

import warnings
from collections.abc import Iterable, Mapping

from shiwake.errors import ShiwakeWarning
from shiwake.registry import OWN_PACKAGE, Registry


def versions_of(packages: Iterable[str], registry: Registry) -> dict[str, str]:
    """That of shiwake first, and then those of the packages."""
    from importlib.metadata import version

    known = {name: registry.versions[name] for name in sorted(registry.versions.keys() & packages)}
    return {OWN_PACKAGE: version(OWN_PACKAGE)} | known


def warn_of_other_versions(saved_with: Mapping[str, str], registry: Registry) -> None:
    """Only shiwake itself promises the same answers in every release."""
    for name, then in saved_with.items():
        if name != OWN_PACKAGE and (now := registry.versions.get(name, then)) != then:
            warnings.warn(
                f"This model was saved with {name} {then}, and {now} is in use. Its answers may "
                "differ. Evaluate it on labelled rows, or train it again.",
                ShiwakeWarning,
                stacklevel=2,
            )


def format_remedy(package: str, version: str | None, registry: Registry) -> str:
    """Where a missing component is. It gives no command, since anyone may own a name on PyPI."""
    if package == OWN_PACKAGE:
        return "a later shiwake. Upgrade shiwake."
    needed = f"the package {package} {version or ''}".strip()
    if installed := registry.versions.get(package):
        return f"{needed}. Version {installed} is installed, but does not offer it."
    return (
        f"{needed}, which is not installed. Get it from whoever made the model: "
        "a package of that name on PyPI may be a stranger's."
    )
