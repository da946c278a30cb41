"""Writes a new plugin package from the files in `templates`, filling in `$name` and the like."""

import re
import shutil
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path
from string import Template

from shiwake._util.files import file_errors
from shiwake.errors import FileError, SettingsError
from shiwake.registry import HOOKS, OWN_PACKAGE, Registry

TEMPLATES = Path(__file__).with_name("templates")
LONGEST_PLUGIN_NAME = 40


def write_plugin(name: str, kind: str, registry: Registry) -> Path:
    """Write a package that offers one component, in a new folder of the component's name."""
    package, folder = _package_name(name), Path(name)
    module = package.replace("-", "_")
    if folder.is_symlink() or folder.exists():
        raise FileError(f"{folder} exists already. Move it away, or choose another name.")
    _refuse_taken(name, package, module, registry)
    values = {"name": name, "package": package, "module": module, "kind": kind}
    files = {
        "pyproject.toml": "pyproject.toml.in",
        "README.md": "README.md",
        f"src/{module}/__init__.py": f"{kind}.py",
        f"tests/test_{module}.py": f"{kind}_tests.py",
    }
    with file_errors("write", folder):
        folder.mkdir()
        try:
            for path, template in files.items():
                text = Template((TEMPLATES / template).read_text("utf-8"))
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_text(text.substitute(values), "utf-8")
        except BaseException:
            shutil.rmtree(folder)
            raise
    return folder


def _package_name(name: str) -> str:
    """The prefix keeps its module clear of keywords and the standard library."""
    if not re.fullmatch(r"[A-Za-z0-9]+([-_][A-Za-z0-9]+)*", name) or name[LONGEST_PLUGIN_NAME:]:
        raise SettingsError(
            f"{name!r} cannot name a package. Use up to {LONGEST_PLUGIN_NAME} ASCII letters and "
            "digits, with single hyphens or underscores between them, as in my-stemmer."
        )
    prefix = f"{OWN_PACKAGE}-"
    return prefix + name.lower().replace("_", "-").removeprefix(prefix)


def _refuse_taken(name: str, package: str, module: str, registry: Registry) -> None:
    conflicts = [
        f"{entry.provider} offers a {kind} called {name!r}"
        for kind in HOOKS
        if (entry := registry.entries(kind).get(name))
    ]
    if any(distributions(name=package)):
        conflicts.append(f"the package {package} is installed")
    if find_spec(module):
        conflicts.append(f"there is a module called {module}")
    if conflicts:
        raise SettingsError(f"That name is taken: {conflicts[0]}. Choose another.")
