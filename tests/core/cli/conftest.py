import csv
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import shiwake
from shiwake.cli import main
from shiwake.cli.demo import SAMPLE


@pytest.fixture(scope="session")
def saved_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("cli") / "model.shiwake"
    data = shiwake.read(SAMPLE)
    shiwake.TextClassifier(preset="fast").fit(data.texts, data.labels).save(path)
    return path


@pytest.fixture
def folder(tmp_path, monkeypatch, saved_model):
    """A working folder that holds sample.csv, and model.shiwake trained on it."""
    shutil.copy(SAMPLE, tmp_path)
    shutil.copy(saved_model, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    return tmp_path


@pytest.fixture
def run(folder):
    """Runs a command, and checks its exit status."""

    def run(*arguments, status=0, stdin=None):
        result = CliRunner().invoke(main, arguments, input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def predict(run):
    """Gives the rows that `predict` prints."""

    def predict(*arguments, model="model.shiwake", **options):
        lines = run("predict", model, *arguments, **options).stdout.splitlines()
        return [json.loads(line) for line in lines]

    return predict


@pytest.fixture
def write_csv(folder):
    def write_csv(name, rows):
        with Path(name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        return name

    return write_csv
