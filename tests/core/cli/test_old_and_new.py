"""The promised precision, and rows that were trained on, through the commands."""

import json
from pathlib import Path

import pytest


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


def test_train_points_to_audit_when_the_precision_is_out_of_reach(run):
    said = run("train", "sample.csv", "--preset=fast", "--precision=0.99", "-o", "x").stderr
    assert "out of reach" in said
    assert "shiwake audit" in said


def test_train_mentions_semantic_only_when_rows_are_few(run, write_csv):
    assert "--preset semantic" in run("train", "sample.csv", "-o", "x").stderr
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
    assert "Scored on 100 rows." in Path("page.html").read_text("utf-8")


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
    assert "exists" in run("suggest", inbox, "-o", "sheet.csv", status=1).stderr
    assert Path("sheet.csv").read_bytes() == before


def test_suggest_finds_the_column_that_holds_the_models_labels(run, write_csv):
    inbox = write_csv("inbox.csv", [["body", "team"], ["late parcel", "delivery"], ["broken", ""]])
    sheet = json.loads(run("suggest", "model.shiwake", inbox).stdout)
    assert (sheet["body"], sheet["team"], "label" in sheet) == ("broken", None, False)
