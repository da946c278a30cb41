"""The manual agrees with the code, and its links lead somewhere."""

import re
import runpy
from collections import Counter
from pathlib import Path

import pytest

import shiwake

ROOT = Path(__file__).parent.parent
REFERENCE = ROOT / "docs" / "reference"
PAGES = sorted(
    page
    for pattern in ("README*.md", "docs/**/*.md", "plugins/*/README*.md")
    for page in ROOT.glob(pattern)
)
GENERATOR = runpy.run_path(str(ROOT / "docs" / "generate.py"))


@pytest.mark.parametrize("name", GENERATOR["PAGES"])
def test_a_generated_page_is_fresh(name):
    is_fresh = (REFERENCE / name).read_text(encoding="utf-8") == GENERATOR["render"](name)
    assert is_fresh, f"docs/reference/{name} is stale. Run: python docs/generate.py"


def test_the_api_page_has_every_public_name():
    page = (REFERENCE / "api.md").read_text(encoding="utf-8")
    assert [name for name in shiwake.__all__ if not re.search(rf"(# |`){name}[\n`]", page)] == []


def test_the_index_has_every_page():
    pages = {page.name for page in REFERENCE.glob("*.md")} - {"README.md"}
    assert pages - set(links(REFERENCE / "README.md")) == set()


def test_the_architecture_has_every_package():
    page = (REFERENCE / "architecture.md").read_text(encoding="utf-8")
    packages = [file.parent.name for file in ROOT.glob("core/shiwake/*/__init__.py")]
    assert [name for name in packages if f"`{name}/`" not in page] == []


def prose(page):
    return re.sub(r"(?ms)^( *`{3,}).*?^\1$", "", page.read_text(encoding="utf-8"))


def links(page):
    return re.findall(r"\]\(((?!\w+:)[^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))


def anchors(page):
    """As GitHub makes them from the headings: a second "Use" is `use-1`."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    slugs = Counter(re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings)
    return {f"{slug}-{n}" if n else slug for slug, count in slugs.items() for n in range(count)}


def broken_links(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_relative_link_resolves(page):
    assert list(broken_links(page)) == []


def test_a_missing_file_or_heading_is_a_broken_link(tmp_path):
    page = tmp_path / "a.md"
    page.write_text(
        "# The `fit` (1)\n## Use\n## Use\n```sh\n# comment\n[x](in-code.md)\n```\n"
        "[x](a.md#the-fit-1) [x](#use-1) [x](https://example.com/b.md)\n"
        "[x](b.md) ![x](b.png) [x](#use-2) [x](a.md#comment)\n"
    )
    assert list(broken_links(page)) == ["b.md", "b.png", "#use-2", "a.md#comment"]
