"""The promised precision, and rows that were trained on, through the commands."""

import html
import json
from pathlib import Path

import pytest

import shiwake


@pytest.fixture
def first_half(folder):
    lines = Path("sample.csv").read_text("utf-8").splitlines(keepends=True)
    Path("half.csv").write_text("".join(lines[:101]), "utf-8")
    return "half.csv"


def test_train_says_what_it_will_accept_and_predict_abstains(run, predict):
    said = run("train", "sample.csv", "--preset=fast", "--precision=0.85", "-o", "sure").stdout
    promise = json.loads(run("info", "sure", "--json").stdout)["promise"]
    assert f"accepted {promise['accepted']:.1%} of the held-out rows" in said
    assert "precision of 85%" in run("info", "sure").stdout
    texts = ["--text=I was charged twice", "--text=Il pleut beaucoup"]
    assert [row["predicted"] for row in predict(*texts, model="sure")] == ["billing", None]
    assert all(row["predicted"] for row in predict(*texts, "--min-confidence=0", model="sure"))


@pytest.mark.parametrize("command", [["train"], ["tune", "--set=random_state=[0, 1]"]])
@pytest.mark.parametrize(
    "promise", ["--precision=0.99", "--precision=billing=0.99", "--recall=billing=0.99"]
)
def test_a_promise_out_of_reach_fails_and_replaces_nothing(run, command, promise):
    before = Path("model.shiwake").read_bytes()
    Path("model.toml").write_text("old")
    result = run(*command, "sample.csv", "--preset=fast", promise, "-o", "model.shiwake", status=1)
    _, said = result.output.splitlines()  # The first line says what was read.
    assert said.count("out of reach") == 1
    assert "Next: 50 rows " in said
    assert (Path("model.shiwake").read_bytes(), Path("model.toml").read_text()) == (before, "old")


def test_promises_for_single_labels_go_through_every_command(run, first_half):
    promises = ["--precision=0.45", "--precision=delivery=0.5", "--recall=billing=0.3"]
    tried = ["--preset=fast", "--set=random_state=[0, 1]"]
    said = [run("tune", "sample.csv", *tried, *promises, "-o", "tuned").stdout]
    said.append(run("train", first_half, "--config=tuned.toml", "-o", "again").stdout)
    said.append(run("info", "again").stdout)
    said.append(run("evaluate", "again", "sample.csv", "--report=page.html").stdout)
    said.append(html.unescape(Path("page.html").read_text("utf-8")))
    for text in said:
        assert "precision of 50% for 'delivery'" in text
        assert "recall of 30% for 'billing'" in text
    assert shiwake.load("again").precision == {"*": 0.45, "delivery": 0.5}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--recall=0.9"], "name the label"),
        (["--precision=billing=high"], "not a valid float"),
        (["--recall=billing=0.9", "--recall=billing=0.8"], "twice"),
    ],
)
def test_a_promise_that_cannot_be_read_is_refused(run, arguments, message):
    assert message in run("train", "sample.csv", *arguments, "-o", "x", status=2).stderr


def test_evaluate_shows_exact_thresholds_and_only_from_unseen_rows(run, first_half):
    run("train", first_half, "--preset=fast", "-o", "old")
    said = run("evaluate", "old", "sample.csv").stdout
    scores = json.loads(run("evaluate", "old", "sample.csv", "--json").stdout)
    shown = said.splitlines()[-6].split()[-1]
    assert float(shown) == scores["unseen"]["coverage"][0]["min_confidence"]
    assert "--min-confidence" not in run("evaluate", "old", first_half).stdout


def test_train_mentions_semantic_only_when_rows_are_few(run, write_csv):
    assert "--preset semantic" in run("train", "sample.csv", "-o", "x").stdout
    many = write_csv("many.csv", [["text", "label"], *([f"row {n}", n % 2] for n in range(200))])
    assert "semantic" not in run("train", many, "-o", "x").output


def test_evaluate_and_its_report_say_what_was_trained_on(run, first_half):
    run("train", first_half, "--preset=fast", "-o", "old")
    said = run("evaluate", "old", "sample.csv", "--report=page.html").stdout
    scores = json.loads(run("evaluate", "old", "sample.csv", "--json").stdout)
    sentence = f"On the other 100, accuracy is {scores['unseen']['accuracy']:.1%}"
    assert sentence in said
    assert sentence in Path("page.html").read_text("utf-8")
    assert "trained on all these rows" in run("evaluate", "old", first_half).stdout


def test_compare_takes_a_whole_export(run, first_half):
    run("train", first_half, "--classifier=knn", "-o", "old")
    run("train", first_half, "--preset=fast", "-o", "new")
    models = ["--model=old", "--model=new"]
    said = run("compare", "sample.csv", *models, "--report=page.html").stdout
    [changes] = json.loads(run("compare", "--test=sample.csv", *models, "--json").stdout)["changes"]
    assert "Left out 100 rows" in said
    assert f"new fixed {len(changes['fixed'])} rows and broke {len(changes['broke'])}." in said
    assert changes["fixed"][0]["text"][:40] in said
    assert "on all 100 rows compared" in Path("page.html").read_text("utf-8")


@pytest.mark.parametrize(("wrong", "verdict"), [(0, "kept"), (50, "missed, by more than chance")])
def test_evaluate_says_whether_the_promise_was_kept(wrong, verdict, run, write_csv, tickets):
    run("train", "sample.csv", "--preset=fast", "--precision=0.85", "-o", "sure")
    rows = [
        (f"{text} x", "other" if row < wrong else label)
        for row, (text, label) in enumerate(zip(*tickets, strict=True))
    ]
    said = run("evaluate", "sure", write_csv("new.csv", [("text", "label"), *rows])).stdout
    assert f"The promise was {verdict}." in said


def test_a_model_without_fingerprints_says_so(run):
    run("train", "sample.csv", "--preset=fast", "--max-size=15kB", "-o", "small")
    assert "does not remember" in run("evaluate", "small", "sample.csv").stderr


def test_suggest_never_replaces_a_sheet(run, write_csv):
    inbox = write_csv("inbox.csv", [["text"], ["late"], ["broken"]])
    before = Path(write_csv("sheet.csv", [["text", "label"], ["late", "delivery"]])).read_bytes()
    assert "--overwrite" in run("suggest", inbox, "-o", "sheet.csv", status=1).stderr
    assert Path("sheet.csv").read_bytes() == before


def test_suggest_finds_the_column_that_holds_the_models_labels(run, write_csv):
    inbox = write_csv("inbox.csv", [["body", "team"], ["late parcel", "delivery"], ["broken", ""]])
    sheet = json.loads(run("suggest", "model.shiwake", inbox).stdout)
    assert (sheet["body"], sheet["team"], "label" in sheet) == ("broken", None, False)
