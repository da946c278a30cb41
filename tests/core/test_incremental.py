"""`partial_fit` learns a few rows at a time what `fit` learns at once."""

import pytest
from numpy.testing import assert_allclose

import shiwake
from shiwake import TextClassifier

NEW = ["my parcel is late again", "返品希望", "パスワードを忘れました", "unheard of", ""]


def assert_same(model, expected):
    assert model.classes_.tolist() == expected.classes_.tolist()
    assert model.describe()["labels"] == expected.describe()["labels"]
    assert_allclose(model.decision_function(NEW), expected.decision_function(NEW), rtol=1e-9)
    assert_allclose(model.familiarity(NEW), expected.familiarity(NEW))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"classifier": "complement-nb", "vectorizer": "one-hot"},
        {"vectorizer": ("count", {"ngram_range": (1, 3)})},
        {"vectorizer": [("hashing", {"n_features": 512}), "count"]},
    ],
    ids=str,
)
def test_one_document_at_a_time_equals_one_fit(tickets, settings):
    # It starts with a row that is all stop words, and ends with a label that sorts first.
    texts, labels = (
        ["it is", *tickets[0][:60], "请给我退钱"],
        ["faults", *tickets[1][:60], "abroad"],
    )
    model = TextClassifier("incremental", **settings)
    for text, label in zip(texts, labels, strict=True):
        model.partial_fit([text], [label])
    assert_same(model, TextClassifier("incremental", **settings).fit(texts, labels))


def test_a_saved_model_goes_on_learning(tickets, reloaded):
    texts, labels = tickets
    model = reloaded(TextClassifier("incremental").fit(texts[:50], labels[:50]))
    model.partial_fit(texts[50:], labels[50:])
    assert_same(model, TextClassifier("incremental").fit(texts, labels))


def test_a_model_that_has_seen_one_label_gives_it(reloaded):
    model = reloaded(TextClassifier("incremental").partial_fit(["red wine"], ["wine"]))
    assert model.classify("wine").label == "wine"
    assert model.predict_proba(["wine"]).tolist() == [[1]]


@pytest.mark.parametrize("labels", [[1], [["tea", "green"]], ["tea", "tea"]], ids=str)
def test_refused_rows_leave_the_model_as_it_was(english, labels):
    model = TextClassifier("incremental").fit(*english)
    with pytest.raises(shiwake.DataError):
        model.partial_fit(["unheard of"], labels)
    assert_same(model, TextClassifier("incremental").fit(*english))


@pytest.mark.parametrize(
    ("settings", "obstacle"),
    [
        ({"preset": "classic"}, "vectorizer 'tfidf'"),
        ({"classifier": "nbsvm"}, "classifier 'nbsvm'"),
        ({"vectorizer": ("count", {"min_df": 2})}, "vectorizer 'count'"),
        ({"vectorizer": ["one-hot", "count"]}, "vectorizer 'one-hot'"),
    ],
)
def test_a_pipeline_that_cannot_says_why_and_what_to_use(english, settings, obstacle):
    model = TextClassifier("incremental").set_params(**settings)
    with pytest.raises(shiwake.SettingsError, match=f'{obstacle}.*preset="incremental"'):
        model.partial_fit(*english)
    assert not hasattr(model, "classes_")
