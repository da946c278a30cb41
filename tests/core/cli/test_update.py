from pathlib import Path

import numpy as np
import pytest

import shiwake

SHOPS = [("Do you have a shop in Osaka?", "shops"), ("Where is your nearest shop?", "shops")]
OLD = [("My parcel is late", "delivery"), ("I was charged twice", "billing")]


@pytest.fixture
def trained(run, write_csv):
    write_csv("old.csv", [("text", "label"), *OLD])
    write_csv("more.csv", [("text", "label"), *SHOPS])

    def trained(*options):
        run("train", "old.csv", "-o", "old.shiwake", *(options or ["--preset=incremental"]))
        return Path("old.shiwake").read_bytes()

    return trained


def test_an_incremental_model_becomes_the_one_of_all_the_rows(run, trained):
    trained()
    assert run("update", "old.shiwake", "more.csv").stdout.splitlines() == [
        "Learned 2 more rows, which makes 4.",
        "1 new label: 'shops'.",
        "Saved the model to old.shiwake",
    ]
    texts, labels = zip(*OLD, *SHOPS, strict=True)
    at_once = shiwake.TextClassifier("incremental").fit(texts, labels)
    updated = shiwake.load("old.shiwake")
    np.testing.assert_allclose(updated.decision_function(texts), at_once.decision_function(texts))


def test_a_streaming_model_learns_from_standard_input_into_another_file(run, trained, predict):
    before = trained("--preset=streaming", "--classifier=arow(bits=16)")
    run("update", "old.shiwake", "-", "-o", "new.shiwake", stdin=Path("more.csv").read_bytes())
    rows = predict("--text", SHOPS[0][0], "--text", OLD[0][0], model="new.shiwake")
    assert [row["predicted"] for row in rows] == ["shops", "delivery"]
    assert Path("old.shiwake").read_bytes() == before


def test_rows_that_were_learned_before_are_counted(run, trained):
    trained()
    assert "already learned 2 of" in run("update", "old.shiwake", "more.csv", "old.csv").stderr


def test_another_model_says_how_to_retrain_before_reading(run):
    assert "Train it anew" in run("update", "model.shiwake", "missing.csv", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["more.csv", "bad.csv"], 1, "bad.csv, line 2"),
        (["more.csv", "--label-separator=;"], 1, "one label a row"),
        (["more.csv", "-o", "more.csv"], 1, "overwrite"),
        (["more.csv", "-o", "-"], 2, "standard output"),
    ],
)
def test_a_mistake_leaves_the_model_as_it_was(run, trained, arguments, status, cause):
    before = trained()
    Path("bad.csv").write_text('text,label\n"open,a\n')
    assert cause in run("update", "old.shiwake", *arguments, status=status).stderr
    assert Path("old.shiwake").read_bytes() == before


def test_a_model_that_changes_meanwhile_is_not_replaced(run, trained, monkeypatch):
    trained()
    update = shiwake.TextClassifier.update

    def overtaken(model, batches):
        shiwake.load("old.shiwake").partial_fit(["rain"], ["weather"]).save("old.shiwake")
        return update(model, batches)

    monkeypatch.setattr(shiwake.TextClassifier, "update", overtaken)
    assert "changed meanwhile" in run("update", "old.shiwake", "more.csv", status=1).stderr
    assert "weather" in shiwake.load("old.shiwake").classes_


def test_info_says_why_an_updated_model_has_no_scores(run, write_csv):
    run("train", "sample.csv", "--preset=incremental", "-o", "old.shiwake")
    run("update", "old.shiwake", write_csv("more.csv", [("text", "label"), *SHOPS]))
    assert "updated since it was measured" in run("info", "old.shiwake").stdout
