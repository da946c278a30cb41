import json
from pathlib import Path

import pytest

import shiwake

BAYES = "--classifier", "multinomial-nb"
TUNE = "tune", "sample.csv", "-o", "best.shiwake", "--folds", "2"


@pytest.fixture
def new(write_csv):
    rows = [["Where is my parcel?", "delivery"], ["I want a refund now", "billing"]]
    return write_csv("new.csv", [["text", "label"], *rows])


def test_compare_mixes_candidates_and_agrees_with_python(run, tickets):
    Path("mine.toml").write_text('classifier = "complement-nb"')
    options = "--vectorizer count --vectorizer tfidf(min_df=2) --config mine.toml --preset fast"
    arguments = "--folds 2 --seed 3 --metric f1 --positive billing --json"
    shown = json.loads(
        run("compare", "sample.csv", *BAYES, *f"{options} {arguments}".split()).stdout
    )
    counts = "multinomial-nb + count"
    assert {*shown["results"]} == {"fast", "mine.toml", counts, "multinomial-nb + tfidf(min_df=2)"}
    candidates = {"a": {"classifier": "multinomial-nb", "vectorizer": "count"}}
    expected = shiwake.compare(candidates, *tickets, folds=2, random_state=3, positive="billing")
    assert shown["results"][counts]["mean"] == expected.results["a"].mean


def test_with_nothing_named_every_preset_is_tried(run, write_csv, english):
    write_csv("sample.csv", [["text", "label"], *zip(*english, strict=True)])
    for command in (("compare", "sample.csv", "--folds", "2"), TUNE):
        shown = run(*command).stdout
        assert all(name in shown for name in ("default", "fast", "classic", "(baseline)"))


def test_saved_models_are_scored_as_they_are_on_a_test_file(run, new):
    shown = run(
        "compare", "--model", "model.shiwake", "--test", new, "--json", "--report", "r.html"
    )
    expected = json.loads(run("evaluate", "model.shiwake", new, "--json").stdout)
    assert json.loads(shown.stdout)["results"]["model.shiwake"]["evaluation"] == expected
    assert "on all 2 rows compared" in Path("r.html").read_text()


def test_reports_show_the_best_on_rows_that_it_did_not_learn(run):
    run("compare", "sample.csv", *BAYES, "--folds", "4", "--report", "r.html")
    assert "on 50 rows of those compared" in Path("r.html").read_text()
    run(*TUNE, *BAYES, "--set", "classifier.alpha=[0.1, 1]", "--report", "r.html")
    page = Path("r.html").read_text().replace("<wbr>", "")
    assert "on 40 rows that played no part" in page
    assert "classifier__alpha=0.1" in page


def test_fields_without_text(run, write_csv):
    rows = [[n, n % 7, "low" if n < 20 else "high"] for n in range(40)]
    write_csv("sample.csv", [["size", "day", "label"], *rows])
    tree = "--classifier", "decision-tree"
    shown = run("compare", "sample.csv", *tree, "--field", "size", "--json", "--report", "r.html")
    assert json.loads(shown.stdout)["results"]["decision-tree"]["mean"]["accuracy"] > 0.9
    shown = run(*TUNE, *tree, "--set", 'fields=[["day"], ["size"]]', "--json")
    assert json.loads(shown.stdout)["settings"] == {"fields": ["size"]}
    run(*TUNE, *tree, "--field", "size", "--field", "day:category", "--set", "random_state=[1]")
    run("train", "sample.csv", "-o", "again.shiwake", "--config", "best.toml")
    assert run("info", "again.shiwake").stdout == run("info", "best.shiwake").stdout


def test_tune_saves_settings_that_train_the_same_model(run, new, predict):
    Path("grid.toml").write_text(
        '[[grid]]\nclassifier.name = ["linear-svm"]\nclassifier.C = [0.1, 1]\n'
        '[[grid]]\nclassifier = ["complement-nb"]\n'
    )
    ranges = "vectorizer.ngram_range=[[1, 1], [1, 2]]"
    shown = run(*TUNE, "--grid", "grid.toml", "--set", ranges, "--test", new, "--json").stdout
    assert len(json.loads(shown)["comparison"]["results"]) == 6
    assert json.loads(shown)["test"]["rows"] == 2
    run("train", "sample.csv", "-o", "model.shiwake", "--config", "best.toml")
    assert predict("sample.csv") == predict("sample.csv", model="best.shiwake")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["compare"], 2, "Give DATA"),
        (["compare", "--model", "model.shiwake"], 2, "Give DATA"),
        (["compare", "sample.csv", "--classifier", "svn"], 1, "svm"),
        ([*TUNE, "--preset", "fast"], 2, "Say what to try"),
        ([*TUNE, "--set", "classifier=[svm]"], 2, "in quotes"),
        ([*TUNE, "--set", "classifier.C=1"], 1, "list of values"),
        ([*TUNE, "--grid", "sample.csv"], 1, "not valid TOML"),
        ([*TUNE, "--grid", "best.toml"], 1, "would overwrite"),
        (["tune", "sample.csv", "-o", "best.toml"], 2, "of its own"),
        (
            ["tune", "sample.csv", "--test", "model.shiwake", "-o", "model.shiwake"],
            1,
            "would overwrite",
        ),
    ],
)
def test_mistakes_are_named(run, arguments, status, message):
    Path("best.toml").write_text("# mine")
    assert message in run(*arguments, status=status).stderr
    assert Path("best.toml").read_text() == "# mine"
    assert not Path("best.shiwake").exists()
