"""What `TextClassifier` takes, what it gives back, and what it refuses."""

import json

import numpy as np
import pandas as pd
import pytest

import shiwake
from shiwake import TextClassifier

TEXTS = ["red wine", "white wine", "green tea", "black tea"]
LABELS = ["wine", "wine", "tea", "tea"]


@pytest.fixture(scope="module")
def model(english):
    return TextClassifier("fast").fit(*english)


def test_every_way_of_asking_gives_the_same_answer(model):
    text = "The courier has lost my parcel"
    result, [probabilities] = model.classify(text), model.predict_proba([text])
    assert model.classes_.tolist() == ["account", "billing", "delivery", "faults"]
    assert result.label == "delivery"
    assert result.labels == model.predict([text]).tolist() == ["delivery"]
    assert result.scores == dict(zip(model.classes_, probabilities, strict=True))
    assert list(result.scores.values()) == sorted(probabilities, reverse=True)
    assert 0.5 < result.confidence <= result.scores["delivery"]
    assert model.classes_[model.decision_function([text]).argmax()] == "delivery"
    assert model.classify_many([text]) == [result]


@pytest.mark.parametrize("classifier", ["nbsvm", "multinomial-nb", "logistic-regression"])
@pytest.mark.parametrize(
    ("low", "high"),
    [("10", "9"), ("", "a"), ("a", "a\0"), (9, 10), (-1, 2**63), (0.5, 1.5), (False, True)],
)
def test_labels_come_back_sorted_and_as_they_were_given(classifier, low, high, reloaded):
    model = TextClassifier("fast", classifier=classifier).fit(TEXTS, [high, high, low, low])
    for each in (model, reloaded(model)):
        assert repr(each.classes_.tolist()) == repr([low, high])
        assert repr(each.predict(["tea", "wine"]).tolist()) == repr([low, high])
        assert repr(each.classify("wine").label) == repr(high)


@pytest.mark.parametrize(
    "column",
    [
        tuple,
        iter,
        np.array,
        pd.Categorical,
        pd.DataFrame,
        lambda values: pd.Series(values, index=[3, 2, 1, 0]),
    ],
)
def test_rows_may_come_in_any_kind_of_column(column):
    model = TextClassifier("fast").fit(column(TEXTS), column(LABELS))
    assert model.predict(column(TEXTS)).tolist() == LABELS
    assert model.score(column(TEXTS), column(LABELS)) == 1


@pytest.mark.parametrize("method", ["predict", "predict_proba", "decision_function"])
def test_no_texts_give_no_rows_of_the_usual_shape(method):
    answer = getattr(TextClassifier("fast").fit(TEXTS, LABELS), method)
    assert answer([]).shape == (0, *answer(TEXTS).shape[1:])


def test_score_is_the_weighted_share_of_right_answers():
    model = TextClassifier("fast").fit(TEXTS, LABELS)
    texts, labels = ["wine", "tea", "tea"], ["wine", "wine", "coffee"]
    assert model.score(texts, labels) == pytest.approx(1 / 3)
    assert model.score(texts, labels, sample_weight=[6, 1, 1]) == 0.75


def test_fit_forgets_what_was_learned():
    model = TextClassifier("fast").fit(TEXTS, LABELS).fit(["up", "up up", "down"], [1, 1, 0])
    assert model.classes_.tolist() == [0, 1]
    assert model.classify("tea").label is None


def test_a_fit_that_fails_leaves_the_model_as_it_was():
    model = TextClassifier("fast").fit(TEXTS, LABELS)
    with pytest.raises(shiwake.DataError, match="No features"):
        model.fit(["", " "], ["a", "b"])
    assert model.predict(TEXTS).tolist() == LABELS


def test_analyze_needs_no_fit():
    assert TextClassifier("classic").analyze("The PARCELS were not found") == [
        "parcel",
        "not",
        "found",
    ]


def test_the_description_is_plain_data(model, english):
    description = model.describe()
    assert json.loads(json.dumps(description)) == description
    assert description["rows"] == len(english[0])
    assert {"label": "billing", "rows": english[1].count("billing")} in description["labels"]


@pytest.mark.parametrize(
    ("texts", "labels", "cause"),
    [
        ([], [], "no rows"),
        (TEXTS, LABELS[:3], "4 texts but 3 labels"),
        (TEXTS, ["tea"] * 4, "every row has the label 'tea'"),
        (TEXTS, "abab", "labels must be a list"),
        (TEXTS, None, "labels must be a list"),
        (set(TEXTS), LABELS, "texts must be a list"),
        (["wine", b"tea"], ["a", "b"], "position 1 is of type bytes"),
        (["wine", "tea"], ["a", None], "position 1 is missing"),
        (["wine", "tea"], pd.Series([1, None], dtype="Int64"), "position 1 is missing"),
        (["wine", "tea"], ["a", 1], "strings and some are numbers"),
        (["wine", "tea"], ["a", ["b"]], "Some rows have a list"),
        (["wine", "tea"], [{"a": 1}, {"b": 2}], "these are dict"),
    ],
)
def test_unusable_rows_are_refused_with_the_cause(texts, labels, cause):
    with pytest.raises(ValueError, match=cause) as caught:
        TextClassifier("fast").fit(texts, labels)
    assert isinstance(caught.value, shiwake.ShiwakeError)


@pytest.mark.parametrize("method", ["predict", "predict_proba", "decision_function"])
def test_one_string_is_never_taken_for_a_list_of_characters(model, method):
    with pytest.raises(shiwake.DataError, match="classify"):
        getattr(model, method)("one string")


def test_classify_takes_only_a_string(model):
    with pytest.raises(shiwake.DataError, match="list, not a string"):
        model.classify(["one string"])


def test_a_text_past_the_limit_is_refused(model):
    with pytest.raises(shiwake.DataError, match="limit is 10,000,000"):
        model.classify("a" * 10_000_001)


def test_an_unfitted_model_says_so(tmp_path):
    model = TextClassifier()
    assert not hasattr(model, "classes_")
    for use in (model.predict, model.classify_many):
        with pytest.raises(shiwake.NotFittedError, match="Call fit"):
            use(TEXTS)
    with pytest.raises(shiwake.NotFittedError):
        model.save(tmp_path / "model.shiwake")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("error", "built_in"),
    [
        (shiwake.DataError, ValueError),
        (shiwake.SettingsError, ValueError),
        (shiwake.NotFittedError, ValueError),
        (shiwake.ModelFileError, ValueError),
        (shiwake.PluginError, TypeError),
        (shiwake.MissingDependencyError, ImportError),
        (shiwake.FileError, OSError),
        (shiwake.MissingFileError, FileNotFoundError),
    ],
)
def test_each_error_is_ours_and_a_built_in(error, built_in):
    assert issubclass(error, shiwake.ShiwakeError)
    assert issubclass(error, built_in)
