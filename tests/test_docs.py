"""Every `python` and `sh` block in the README and the manual runs, a page at a time.

A page starts in an empty folder, and its Python blocks share their names. The line directly above
a block may be `<!-- not run -->`, or `<!-- file: NAME -->` to have it written to that file.
`<!-- server -->` leaves a command running on a free port, where later blocks find it.
`<!-- stand-in -->` runs `shiwake label`, and answers for the person with the sample's own labels.
What a page installs with pip goes into a folder of its own, which only that page imports from.
"""

import dataclasses
import os
import re
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path
from typing import get_args

import pytest

import shiwake
from shiwake.contracts.capabilities import CAPABILITIES, Capabilities
from shiwake.registry import HOOKS
from shiwake.testing.suites import SUITES

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(
    r"^(?: *<!-- (?P<mark>.*) -->\n)?(?P<fence> *`{3,})(?P<language>\w*).*\n"
    r"(?P<code>(?:.*\n)*?)(?P=fence)$",
    re.MULTILINE,
)


def steps(page):
    """Each block of a page, as a Python statement that does what the block stands for."""
    text = page.read_text(encoding="utf-8")
    for block in BLOCK.finditer(text):
        mark, code = block["mark"] or "", textwrap.dedent(block["code"])
        # Blank lines make the line numbers in an error those of the page.
        in_place = "\n" * text.count("\n", 0, block.start("code")) + code
        if mark == "not run":
            continue
        if mark.startswith("file: "):
            yield f"_write({mark.removeprefix('file: ')!r}, {code!r})"
        elif mark == "server":
            yield f"_address = _start({code!r})"
        elif mark == "stand-in":
            yield f"_answer(_start({code!r}))"
        elif block["language"] == "python":
            yield f"exec(compile({in_place!r}, {str(page)!r}, 'exec'))"
        elif block["language"] == "sh":
            yield f"_shell({in_place!r})"


PRELUDE = """
def _write(name, text):
    from pathlib import Path
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")

_address, _servers = "http://127.0.0.1:8000", []

def _start(command):
    import atexit, shlex, subprocess
    _servers.append(subprocess.Popen([*shlex.split(command), "--port=0"], stdout=subprocess.PIPE))
    atexit.register(_stop)
    return _servers[-1].stdout.readline().decode().strip().rstrip("/")

def _stop():
    while _servers:
        with _servers.pop() as server:
            server.terminate()

def _answer(address):
    import json, shiwake, urllib.request
    from shiwake.cli.demo import SAMPLE

    def ask(route, **body):
        url, headers = f"{address}/api/{route}", {"Content-Type": "application/json"}
        request = urllib.request.Request(url, json.dumps(body).encode(), headers)
        return json.load(urllib.request.urlopen(request))

    sample = shiwake.read(SAMPLE)
    labels = dict(zip(sample.texts, sample.labels))
    row = ask("next")["row"]
    while row:
        label = labels[row["text"].strip()]
        row = ask("answer", rows=[row["key"]], labels=[label], asked=row["asked"])["row"]
    _stop()

def _shell(code):
    import subprocess, sys
    code = code.replace("http://127.0.0.1:8000", _address)
    if subprocess.call(["bash", "-euo", "pipefail", "-c", code]):
        sys.exit("This block failed:\\n" + code.strip())
"""


def run(page, folder):
    prefix = folder.with_name(f"{folder.name}-prefix")  # Where a page's pip installs.
    site = Path(sysconfig.get_path("purelib", vars={"base": prefix}))
    site.mkdir(parents=True)
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    imports = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
    settings = {"PATH": path, "PIP_PREFIX": str(prefix), "PYTHONPATH": imports}
    return subprocess.run(
        [sys.executable, "-c", "\n".join([PRELUDE, *steps(page)])],
        cwd=folder,
        env=os.environ | settings | {"no_proxy": f"127.0.0.1,{os.environ.get('no_proxy', '')}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_example_runs(page, tmp_path):
    process = run(page, tmp_path)
    assert process.returncode == 0, process.stderr


def test_blocks_run_in_order_as_marked_until_one_fails(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "<!-- file: sub/a.toml -->\n```toml\na = 1\n```\n"
        "<!-- not run -->\n```sh\nfalse\n```\n"
        "```text\nfalse\n```\n"
        "```python\nname = 'b.toml'\n```\n"
        "```sh\ncp sub/a.toml b.toml\n```\n"
        "```python\nprint(open(name).read(), end='')\n```\n"
        "```sh\nfalse\necho too far\n```\n"
    )
    process = run(page, tmp_path)
    assert (process.returncode, process.stdout) == (1, "a = 1\n")


def test_the_guide_is_short():
    pages = [page.read_text(encoding="utf-8") for page in ROOT.glob("docs/guide/*.md")]
    assert 0 < sum(len(page.split()) for page in pages) <= 7_000


def section(heading):
    """The part of the hook reference under a heading."""
    text = (ROOT / "docs" / "reference" / "hooks.md").read_text(encoding="utf-8")
    return text.split(f"\n## {heading}\n")[1].split("\n## ")[0]


def documented(heading):
    """The names in the first column of a section's tables."""
    cells = re.findall(r"^\| (`.*?`) \|", section(heading), re.MULTILINE)
    return {name for cell in cells for name in re.findall(r"`(\w+)[^`]*`", cell)}


def methods(protocol):
    return {name for name in vars(protocol) if not name.startswith("_")}


def field_names(dataclass):
    return {field.name for field in dataclasses.fields(dataclass)}


@pytest.mark.parametrize("kind", HOOKS)
def test_the_hook_reference_has_every_method_and_capability_and_no_other(kind):
    contract = getattr(shiwake, kind.title())
    if dataclasses.is_dataclass(contract):
        expected = field_names(contract)
    else:
        expected = set().union(*map(methods, get_args(contract) or [contract]))
        expected |= field_names(CAPABILITIES.get(kind, Capabilities))
    notes = {"notes"} if kind in ("vectorizer", "classifier") else set()
    assert documented(HOOKS[kind]) == expected | notes


def test_the_hook_reference_has_the_methods_of_saving():
    assert documented("Saving") == methods(shiwake.Stateful)


def test_the_hook_reference_has_every_check():
    checks = {each.name for suite in SUITES.values() for each in [suite.first, *suite.others]}
    assert set(re.findall(r"^\| `([^=`]*)` \|", section("Checks"), re.MULTILINE)) == checks


def test_every_table_of_the_benchmarks_has_been_measured():
    page = (ROOT / "docs" / "reference" / "benchmarks.md").read_text(encoding="utf-8")
    assert re.findall(r"<!-- ([\w -]+) -->\s*<!-- /", page) == []


def test_the_python_examples_pass_mypy(tmp_path):
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        lines = [""] * text.count("\n")  # So that the line numbers in an error are the page's.
        for block in BLOCK.finditer(text):
            if block["language"] == "python" and not block["mark"]:
                code = textwrap.dedent(block["code"]).splitlines()
                first = text.count("\n", 0, block.start("code"))
                lines[first : first + len(code)] = code
        name = re.sub(r"\W", "_", str(page.relative_to(ROOT)))
        (tmp_path / f"{name}.py").write_text("\n".join(lines), encoding="utf-8")
    files = [*tmp_path.glob("*.py"), *ROOT.glob("docs/**/*.py")]
    # As a user's code is checked: it need not have annotations, nor its other libraries types.
    (tmp_path / "mypy.ini").write_text(
        "[mypy]\ncheck_untyped_defs = True\nfollow_imports = silent\n"
        "disable_error_code = import-untyped\n"
        "[mypy-distributed.*,sentence_transformers.*,torch.*,transformers.*,numba.*]\n"
        "follow_imports = skip\n"
    )
    process = subprocess.run(
        [sys.executable, "-m", "mypy", *files],
        cwd=tmp_path,
        env=os.environ | {"MYPYPATH": os.pathsep.join(str(ROOT / x) for x in ("core", "plugins"))},
        capture_output=True,
        encoding="utf-8",
    )
    assert process.returncode == 0, process.stdout + process.stderr
