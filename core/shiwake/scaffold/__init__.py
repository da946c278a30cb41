"""Writes a new plugin package from the files in `templates`, filling in `$name` and the like."""

import shutil
from pathlib import Path
from string import Template

from shiwake._util.files import file_errors
from shiwake.errors import FileError
from shiwake.registry import Registry
from shiwake.scaffold.names import Names

TEMPLATES = Path(__file__).with_name("templates")


def write_plugin(name: str, kind: str, registry: Registry) -> Path:
    """Write a package that offers one component, in a new folder of the component's name."""
    names, folder = Names.of(name), Path(name)
    if folder.is_symlink() or folder.exists():
        raise FileError(f"{folder} exists already. Move it away, or choose another name.")
    names.refuse_taken(registry)
    files = {
        "pyproject.toml": "pyproject.toml.in",
        "README.md": "README.md",
        f"src/{names.module}/__init__.py": f"{kind}.py",
        f"tests/test_{names.module}.py": f"{kind}_tests.py",
    }
    with file_errors("write", folder):
        folder.mkdir()
        try:
            for path, template in files.items():
                text = Template((TEMPLATES / template).read_text("utf-8"))
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_text(text.substitute(vars(names), kind=kind), "utf-8")
        except BaseException:
            shutil.rmtree(folder)
            raise
    return folder
