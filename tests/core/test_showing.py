"""Results in DataFrames, JSON, notebooks and logs, and a text after each stage."""

import json
import logging

import pandas as pd
import pytest
from bs4 import BeautifulSoup

import shiwake
from shiwake import TextClassifier

MARKUP = "<img src=x> & $1"


@pytest.fixture(scope="module")
def made(english):
    labels = [MARKUP if label == "billing" else label for label in english[1]]
    texts, labels = [*english[0], f"{MARKUP} my parcel is late \ud800"], [*labels, MARKUP]
    model = TextClassifier("fast").fit(texts, labels)
    return {
        "model": model,
        "unfitted": TextClassifier(class_weight={MARKUP: 2}),
        "validation": model.validation_,
        "evaluation": shiwake.evaluate(model, texts, labels),
        "comparison": shiwake.compare({MARKUP: "fast", "bayes": "incremental"}, *english, folds=2),
        "audit": shiwake.audit(texts, labels, "fast"),
    }


@pytest.mark.parametrize(
    "name", ["model", "unfitted", "validation", "evaluation", "comparison", "audit"]
)
def test_a_notebook_shows_users_text_as_text(made, name):
    page = BeautifulSoup(made[name]._repr_html_().encode(), "html.parser", from_encoding="utf-8")
    assert MARKUP in page.get_text()
    assert not page.img
    assert "mathjax_ignore" in page.div["class"]


def test_a_notebook_shows_the_figures_and_what_flatters_them(made):
    assert f"{made['validation']['accuracy']:.1%}" in made["model"]._repr_html_()
    assert "trained on all these rows" in made["evaluation"]._repr_html_()


def test_results_go_into_data_frames(made):
    results = made["model"].classify_many(["my parcel is late", ""])
    frame = pd.DataFrame(results)
    assert frame.columns.tolist() == ["label", "labels", "confidence"]
    assert frame["labels"].tolist() == [["delivery"], []]
    assert frame["confidence"].tolist() == [results[0].confidence, 0]
    comparison = made["comparison"]
    frame = pd.DataFrame(comparison.to_records()).set_index("candidate")
    assert frame["f1"].to_dict() == {name: x.mean["f1"] for name, x in comparison.results.items()}
    assert pd.DataFrame(made["evaluation"]["classes"])["rows"].sum() == made["evaluation"]["rows"]


def test_results_go_into_json(made):
    result, reasons = made["model"].classify("late parcel"), made["model"].explain("late parcel")
    plain = [x.to_dict() for x in (result, reasons, made["audit"], made["comparison"])]
    plain.append(made["evaluation"])
    assert json.loads(json.dumps(plain, allow_nan=False)) == plain
    assert plain[0]["scores"] == result.scores
    assert plain[1]["spans"][0]["weight"] == reasons.spans[0].weight
    assert plain[2]["suspects"][0]["position"] == made["audit"][0].position


def test_progress_is_logged_at_debug(english, caplog):
    with caplog.at_level(logging.DEBUG, "shiwake"):
        shiwake.compare(["fast"], *english, folds=2)
    assert ("shiwake", logging.DEBUG, "Comparing: 2 of 2") in caplog.record_tuples
    assert {each.levelno for each in caplog.records} == {logging.DEBUG}


def test_a_trace_has_the_text_after_each_stage():
    model = TextClassifier("fast", normalizers=["nfkc", "fold", "porter"], vectorizer="count")
    text = "ＬＡＴＥ Parcels parcel"
    assert model.trace(text).features == []
    trace = model.fit(["late parcel", "refund"], ["a", "b"]).trace(text)
    assert trace.normalized == [("nfkc", "LATE Parcels parcel"), ("fold", "late parcels parcel")]
    assert trace.language == "en"
    assert trace.raw_tokens == ["late", "parcels", "parcel"]
    assert trace.tokens == ["late", "parcel", "parcel"]
    assert dict(trace.features) == {"late": 1, "parcel": 2}


def test_a_trace_has_only_the_features_that_were_selected():
    class Last:
        def select(self, features, labels, classifier):
            return [features.shape[1] - 1]

    model = TextClassifier("fast", vectorizer=["count", "one-hot"], selector=Last())
    model.fit(["tea", "wine"], ["a", "b"])
    assert model.trace("tea wine wine").features == [("one-hot-2__wine", 1)]
