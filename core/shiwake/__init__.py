"""Learns to sort documents into categories. Helpers for plugins are in `shiwake.plugin`."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from shiwake._exports import *  # noqa: F403 (it has an `__all__`)

    __version__: str
else:
    # Nothing is loaded until a name is used, so that `shiwake --help` does not wait for NumPy.

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        # The exports themselves ask for submodules while they load.
        if name.isidentifier() and find_spec(f"{__name__}.{name}"):
            return import_module(f"{__name__}.{name}")
        if name not in __dir__():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        exports = import_module(f"{__name__}._exports")
        for name in [*exports.__all__, "__all__"]:
            globals().setdefault(name, getattr(exports, name))
        return list(globals())
