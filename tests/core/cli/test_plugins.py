"""`plugins new` and `plugins check`, with packages that are really installed."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from uv import find_uv_bin

from shiwake.cli import main
from shiwake.cli.demo import SAMPLE

# A keyword, a standard module, capitals with a hyphen, and the longest name there can be.
NAMES = {
    "tokenizer": "class",
    "normalizer": "random",
    "vectorizer": "My-Prefixes",
    "classifier": "3_" + "x" * 38,
}


@pytest.fixture(scope="module")
def workshop(tmp_path_factory):
    """A folder with a new package of each kind, and a function that runs Python with them."""
    folder = tmp_path_factory.mktemp("new")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for kind, name in NAMES.items():
            assert CliRunner().invoke(main, ["plugins", "new", name, "--kind", kind]).exit_code == 0

    path = os.pathsep.join([str(folder / "site"), os.getenv("PYTHONPATH", "")]).rstrip(os.pathsep)

    def python(*arguments, status=0):
        process = subprocess.run(
            [sys.executable, "-m", *arguments],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": path},
            capture_output=True,
            encoding="utf-8",
        )
        assert process.returncode == status, process.stdout + process.stderr
        return process.stdout

    install = [find_uv_bin(), "pip", "install", "--python", sys.executable, "--target", "site"]
    subprocess.run([*install, *(f"./{name}" for name in NAMES.values())], cwd=folder, check=True)
    return folder, python


def test_new_packages_pass_their_own_tests(workshop):
    _, python = workshop
    assert "10 passed" in python("pytest", "-Werror", *(f"{name}/tests" for name in NAMES.values()))


def test_new_packages_pass_ruff(workshop):
    _, python = workshop
    python("ruff", "check", "--extend-select=B,E,I,UP", *NAMES.values())
    python("ruff", "format", "--check", *NAMES.values())


def test_a_model_of_new_components_learns_saves_and_predicts(workshop):
    _, python = workshop
    python("shiwake", "train", SAMPLE, "-omodel", *(f"--{k}={name}" for k, name in NAMES.items()))
    texts = "--text=My parcel is late", "--text=I forgot my password"
    lines = python("shiwake", "predict", "model", *texts).splitlines()
    assert [json.loads(line)["predicted"] for line in lines] == ["delivery", "account"]


def test_a_package_is_checked_by_its_name(workshop):
    _, python = workshop
    lines = python("shiwake", "plugins", "check", "Shiwake_Class").splitlines()
    assert lines[:2] == ["tokenizer class", "  passed  contract"]
    assert lines[-1] == f"{len(lines) - 2} passed, 0 failed, 0 skipped."


@pytest.mark.parametrize(
    ("addition", "line"),
    [
        ("RepeatNormalizer.normalize_token = lambda self, token: 5", "FAILED  contract: "),
        ("import not_there", "FAILED  loading: A plugin of shiwake-random failed to load"),
    ],
)
def test_a_broken_plugin_fails(workshop, addition, line):
    folder, python = workshop
    module = folder / "site" / "shiwake_random" / "__init__.py"
    sound = module.rename(module.with_suffix(".sound"))  # It may be a link into uv's cache.
    module.write_text(f"{sound.read_text()}\n{addition}\n")
    try:
        assert line in python("shiwake", "plugins", "check", "random", status=1)
    finally:
        sound.replace(module)


def test_a_component_takes_options_and_data(run, write_csv):
    rows = [[f"word{n}", "abc"[n % 3], "xy"[n % 2]] for n in range(12)]
    write_csv("rows.csv", [["text", "shop", "label"], *rows])
    result = run("plugins", "check", 'fields(columns={shop="category"})', "--data", "rows.csv")
    assert "0 failed, 0 skipped" in result.stdout


def test_a_plugin_is_checked_by_its_name_and_says_what_needs_options(run):
    result = run("plugins", "check", "ensembles", "--kind", "vectorizer", status=1)
    assert "Check it as 'opinions(columns=..., width=...)'" in result.stdout
    assert "Nothing that ensembles offers could be checked" in result.stderr


def test_a_shared_name_needs_its_kind(run):
    assert "--kind" in run("plugins", "check", "html", status=1).stderr
    assert run("plugins", "check", "html", "--kind", "reader").stdout.startswith("reader html\n")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        *[
            (name, "cannot name a package")
            for name in ("", "a b", "../a", "a.b", "語", "a-", "a\n")
        ],
        ("x" * 41, "up to 40"),
        ("tfidf", "shiwake offers a vectorizer called 'tfidf'"),
        ("plugins", "there is a module called shiwake_plugins"),
    ],
)
def test_a_name_that_cannot_work_is_refused(run, folder, name, message):
    before = set(folder.iterdir())
    assert message in run("plugins", "new", name, "--kind=tokenizer", status=1).stderr
    assert set(folder.iterdir()) == before


@pytest.mark.parametrize("make", [Path.mkdir, Path.touch, lambda path: path.symlink_to("nowhere")])
def test_nothing_is_overwritten(run, folder, make):
    make(folder / "mine")
    assert "exists already" in run("plugins", "new", "mine", "--kind=tokenizer", status=1).stderr
    assert not (folder / "mine" / "README.md").exists()


def test_a_failure_leaves_no_folder(run, folder, monkeypatch):
    def refuse(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_text", refuse)
    assert "No space left" in run("plugins", "new", "mine", "--kind=tokenizer", status=1).stderr
    assert not (folder / "mine").exists()
