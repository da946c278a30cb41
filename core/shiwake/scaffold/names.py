"""The names of a new component, its package and its module."""

import re
from dataclasses import dataclass
from importlib.metadata import distributions
from importlib.util import find_spec

from shiwake.errors import SettingsError
from shiwake.registry import HOOKS, OWN_PACKAGE, Registry

LONGEST = 40


@dataclass(frozen=True)
class Names:
    """The prefix keeps a module clear of keywords and the standard library, whatever its name."""

    name: str
    package: str
    module: str

    @classmethod
    def of(cls, name: str) -> "Names":
        if not re.fullmatch(r"[A-Za-z0-9]+([-_][A-Za-z0-9]+)*", name) or len(name) > LONGEST:
            raise SettingsError(
                f"{name!r} cannot name a package. Use up to {LONGEST} ASCII letters and digits, "
                "with single hyphens or underscores between them, as in my-stemmer."
            )
        stem = name.lower().replace("_", "-").removeprefix(f"{OWN_PACKAGE}-")
        package = f"{OWN_PACKAGE}-{stem}"
        return cls(name, package, package.replace("-", "_"))

    def refuse_taken(self, registry: Registry) -> None:
        holders = [
            f"{entry.provider} offers a {kind} called {self.name!r}"
            for kind in HOOKS
            if (entry := registry.entries(kind).get(self.name))
        ]
        if any(distributions(name=self.package)):
            holders.append(f"the package {self.package} is installed")
        if find_spec(self.module):
            holders.append(f"there is a module called {self.module}")
        if holders:
            raise SettingsError(f"That name is taken: {holders[0]}. Choose another.")
