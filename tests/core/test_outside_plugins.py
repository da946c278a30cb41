"""Components from outside the project: in training, in a saved model, and in the shell.

The default registry lasts as long as its process, so each test that adds to it has its own.
"""

import json
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import shiwake
from shiwake import TextClassifier

PACKAGE = Path(__file__).parent.parent / "fixtures" / "shiwake-outsider"
FRUIT = {"apple;apricot": "a", "avocado;x": "a", "banana;berry": "b", "blueberry;x": "b"}
SHIWAKE = "import shiwake.cli; shiwake.cli.main()"
REGISTER = "import shiwake, shiwake_outsider; shiwake.register(shiwake_outsider); "


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder into which pip has installed the package."""
    folder = tmp_path_factory.mktemp("site")
    install = ["install", "--quiet", "--no-deps", "--target", folder]
    subprocess.run([sys.executable, "-m", "pip", *install, PACKAGE], check=True)
    return folder


def test_with_a_registry_of_its_own(reloaded):
    registry = shiwake.Registry()
    registry.register(SimpleNamespace(**runpy.run_path(PACKAGE / "shiwake_outsider.py")))
    model = TextClassifier(
        tokenizer=("separated", {"separator": ";"}),
        normalizers=["shout"],
        vectorizer="initials",
        classifier="closest",
        registry=registry,
    ).fit(list(FRUIT), FRUIT.values())
    for each in (model, reloaded(model, registry=registry)):
        assert each.analyze("almond;x;bean") == ["ALMOND", "BEAN"]
        assert each.predict(["almond", "bean"]).tolist() == ["a", "b"]
    with pytest.raises(shiwake.SettingsError, match="no normalizer called 'shout'"):
        TextClassifier(normalizers=["shout"]).analyze("almond")


@pytest.mark.parametrize("way", ["installed", "registered"])
def test_in_the_shell_and_in_a_model_that_outlives_the_plugin(way, request, python, tmp_path):
    if way == "installed":
        program, path = SHIWAKE, request.getfixturevalue("site")
        provider, remedy = "shiwake-outsider", r"shiwake-outsider 1\.0, which is not installed"
    else:
        program, path = REGISTER + SHIWAKE, PACKAGE
        provider, remedy = "shiwake_outsider", r"shiwake_outsider\. Call shiwake\.register"

    def shell(*arguments):
        return python(program, *arguments, PYTHONPATH=str(path), COLUMNS="200")

    rows = [("text", "label"), *FRUIT.items()]
    (tmp_path / "fruit.csv").write_text("".join(f"{text},{label}\n" for text, label in rows))
    components = ["--normalizer=shout", "--vectorizer=initials", "--classifier=closest"]
    shell("train", "fruit.csv", "-ofruit", '--tokenizer=separated(separator=";")', *components)

    lines = shell("predict", "fruit", "--text=x;almond", "--text=x;bean").splitlines()
    assert [json.loads(line)["predicted"] for line in lines] == ["a", "b"]
    listed = [line.split()[0] for line in shell("plugins", "list").split("\n") if provider in line]
    assert listed == ["separated", "shout", "initials", "closest"]
    assert ("shiwake-outsider 1.0" in shell("info", "fruit")) == (way == "installed")
    with pytest.raises(shiwake.MissingDependencyError, match=remedy):
        shiwake.load(tmp_path / "fruit")


IN_WORKERS = """
    import json, os, warnings, shiwake
    from sklearn.model_selection import cross_val_score

    class Whereabouts:
        characters_per_second = 40  # So slow that a few texts are worth sharing out.

        def tokenize(self, text):
            return ["here" if os.getpid() == parent else text]

    class Plugin:
        @shiwake.hookimpl
        def shiwake_tokenizers(self):
            return {"whereabouts": Whereabouts, "words": Whereabouts}

        @shiwake.hookimpl
        def shiwake_presets(self):
            preset = shiwake.Preset({"und": "whereabouts"}, [], "count", "multinomial-nb")
            return {"mine": lambda survey: preset}

    parent = os.getpid()
    with warnings.catch_warnings(action="ignore"):
        shiwake.register(Plugin())
    texts, labels = ["wine", "tea"] * 20, [0, 1] * 20
    model = shiwake.TextClassifier("mine", n_jobs=2).fit(texts, labels)
    scores = {"tokenizing": model.score(texts, labels)}
    for way, model in {
        "by its preset": shiwake.TextClassifier("mine"),
        "by name": shiwake.TextClassifier("incremental", tokenizer="whereabouts"),
        "by full name": shiwake.TextClassifier("incremental", tokenizer="__main__.Plugin:words"),
    }.items():
        try:
            scores[way] = cross_val_score(model, texts, labels, cv=2, n_jobs=2).mean()
        except ValueError as error:
            scores[way] = str(error)[-200:]
    print(json.dumps(scores))
"""


def test_a_plugin_registered_at_run_time_works_in_workers(python):
    scores = json.loads(python(IN_WORKERS))
    assert scores == {"tokenizing": 1, "by its preset": 1, "by name": 1, "by full name": 1}
