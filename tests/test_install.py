"""shiwake works when installed with no extras, in a fresh environment outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

ROOT = Path(__file__).parent.parent
UV = find_uv_bin()


def run(*command, status=0, **options):
    process = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert process.returncode == status, process.stderr
    return process


def copy_project(folder):
    """The project as it is now, whether or not that has been committed."""
    folder.mkdir()
    for name in ("core", "plugins"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".gitignore", "LICENSE", "README.md", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    return folder


def wheel(project):
    run(UV, "build", "--python", sys.executable, "--out-dir", project.parent, project)
    [built] = project.parent.glob("*.whl")
    return built


def git_url(project):
    # With none of the user's settings, nor of those that git gives a hook.
    environment = {"PATH": os.environ["PATH"], "HOME": str(project.parent)}
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], ["commit", "--message=Add everything"]):
        run(*git, *command, cwd=project, env=environment)
    return f"git+{project.as_uri()}"


@pytest.fixture(scope="module", params=[wheel, git_url])
def shiwake(request, tmp_path_factory):
    """Runs the installed command in a new home folder, which has no NLTK data."""
    folder = tmp_path_factory.mktemp("install")
    project, venv, home = copy_project(folder / "project"), folder / "venv", folder / "home"
    run(UV, "venv", "--python", sys.executable, venv)
    run(UV, "pip", "install", "--python", venv, request.param(project), cwd=folder)
    shutil.rmtree(project)
    home.mkdir()

    def shiwake(*arguments, status=0):
        command = venv / "bin" / "shiwake"
        return run(command, *arguments, status=status, cwd=home, env={"HOME": str(home)})

    shiwake.demo = shiwake("demo", "--save-sample", "sample.csv").stdout
    return shiwake


def test_the_demo_sorts_both_languages(shiwake):
    for message, label in [("You billed my card", "billing"), ("配達が遅れて", "delivery")]:
        [line] = (line for line in shiwake.demo.splitlines() if message in line)
        assert label in line


@pytest.mark.parametrize("preset", ["default", "classic"])
def test_it_trains_and_predicts(shiwake, preset):
    shiwake("train", "sample.csv", "--preset", preset, "-o", "model.shiwake")
    texts = ["--text=My parcel is late", "--text=パスワードを忘れました"]
    lines = shiwake("predict", "model.shiwake", *texts).stdout.splitlines()
    assert [json.loads(line)["predicted"] for line in lines] == ["delivery", "account"]


def test_nothing_has_pip_fetch_shiwake_by_name():
    """It is not on PyPI, where anyone could publish under its name or a plugin's."""
    command = r"""pip install (-\S+ )*['"]?(shiwake|\{)"""
    dependency = r'(?m)^dependencies = \[[^]]*"shiwake'
    files = [ROOT / "README.md"]
    for folder in ("core", "docs", "plugins"):
        files += [
            x for x in (ROOT / folder).rglob("*") if x.suffix in (".in", ".md", ".py", ".toml")
        ]
    pattern = re.compile(f"{dependency}|{command}")
    assert [file for file in files if pattern.search(file.read_text("utf-8"))] == []


def test_wordnet_says_how_to_get_its_data(shiwake):
    message = shiwake("train", "sample.csv", "--normalizer=wordnet", "-o", "x", status=1).stderr
    assert 'pip install ".[wordnet]"' in " ".join(message.split())
    assert "Traceback" not in message


@pytest.mark.parametrize("setting", ["--preset=semantic", "--classifier=transformer"])
def test_networks_say_how_to_get_their_extra(shiwake, setting):
    message = shiwake("train", "sample.csv", setting, "-o", "x", status=1).stderr
    assert 'pip install ".[transformers]"' in " ".join(message.split())
    assert "Traceback" not in message
