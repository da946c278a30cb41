"""The exports of `shiwake.plugin` agree with their reference page, and with `shiwake`."""

import re
from pathlib import Path

import shiwake
import shiwake.plugin

PAGE = Path(__file__).parents[2] / "docs" / "plugin-helpers.md"


def test_the_page_names_every_plugin_helper_once_and_no_other():
    first_cells = re.findall(r"^\| (`.*?`) \|", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    names = [name for cell in first_cells for name in re.findall(r"`(\w+)[^`]*`", cell)]
    assert sorted(names) == sorted(shiwake.plugin.__all__)


def test_a_helper_that_shiwake_also_exports_is_the_same_object():
    shared = set(shiwake.__all__) & set(shiwake.plugin.__all__)
    assert "kernel" in shared  # The page's example of one.
    for name in shared:
        assert getattr(shiwake, name) is getattr(shiwake.plugin, name), name
