"""The exports of `shiwake.plugin` agree with their reference page, and with `shiwake`."""

import re
import tomllib
from pathlib import Path

import pytest

import shiwake
import shiwake.plugin

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "plugin-helpers.md"


def test_the_page_names_every_plugin_helper_once_and_no_other():
    first_cells = re.findall(r"^\| (`.*?`) \|", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    names = [name for cell in first_cells for name in re.findall(r"`(\w+)[^`]*`", cell)]
    assert sorted(names) == sorted(shiwake.plugin.__all__)


def test_a_helper_that_shiwake_also_exports_is_the_same_object():
    shared = set(shiwake.__all__) & set(shiwake.plugin.__all__)
    assert "kernel" in shared  # The page's example of one.
    for name in shared:
        assert getattr(shiwake, name) is getattr(shiwake.plugin, name), name


@pytest.mark.parametrize(
    "check",
    [
        "assert 'TextClassifier' in dir(shiwake)",
        "from shiwake import *; assert load and DataError",
        "assert shiwake.plugin.kernel and not hasattr(shiwake, 'absent')",
        "from shiwake.model import load; assert shiwake.load is load",
        "import pickle; assert pickle.loads(b'cshiwake\\nTextClassifier\\n.')().preset is None",
    ],
)
def test_the_exports_are_there_however_they_are_first_asked_for(python, check):
    python(f"import shiwake; {check}")


def test_the_list_of_commands_loads_neither_a_command_nor_numpy(python):
    usage = "from shiwake.cli import main; main(['--help'], standalone_mode=False)"
    *lines, modules = python(f"import sys; {usage}; print(*sys.modules)").splitlines()
    assert "  predict   Classify new text." in lines
    assert not {"numpy", "shiwake.cli.predict"} & set(modules.split())


def test_the_version_is_the_projects():
    project = tomllib.loads((PAGE.parents[2] / "pyproject.toml").read_text(encoding="utf-8"))
    assert shiwake.__version__ == project["project"]["version"]


def test_the_exports_load_no_heavy_library(python):
    use = "from shiwake import *; TextVectorizer(); hasattr(TextClassifier(), 'classes_')"
    modules = python(f"import sys; {use}; print(*sys.modules)").split()
    assert not {"sklearn", "nltk", "janome", "numba", "pandas", "polars", "pyarrow"} & set(modules)
