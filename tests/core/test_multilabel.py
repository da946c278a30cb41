"""Rows with any number of labels."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

import shiwake
from shiwake import TextClassifier

TOPICS = {"animal": "zebra", "colour": "purple", "fruit": "mango", "tool": "hammer"}
PLACES = ["here", "there", "outside", "upstairs", "nearby"]
SETS = [list(topics) for size in (0, 1, 2) for topics in combinations(TOPICS, size)]
LABELS = SETS * len(PLACES)
TEXTS = [" ".join([*map(TOPICS.get, topics), place]) for place in PLACES for topics in SETS]
INDICATOR = MultiLabelBinarizer().fit_transform(LABELS)


@pytest.fixture(scope="module", params=["nbsvm", "multinomial-nb", "logistic-regression"])
def model(request):
    return TextClassifier("fast", classifier=request.param).fit(TEXTS, LABELS)


def test_lists_come_back_as_lists(model):
    texts = ["a purple mango", "the hammer", "nothing here"]
    assert model.multilabel_
    assert model.classes_.tolist() == sorted(TOPICS)
    assert model.predict(texts) == [["colour", "fruit"], ["tool"], []]
    assert model.score(texts, [["fruit", "colour"], ["tool", "animal"], []]) == pytest.approx(2 / 3)


def test_each_label_has_a_probability_of_its_own(model):
    result = model.classify("purple mango here")
    assert result.labels == list(result.scores)[:2]
    assert result.label == result.labels[0]
    assert (model.predict_proba(["purple mango here"]) > 0.5).tolist() == [[0, 1, 1, 0]]


def test_the_minimum_confidence_holds_for_each_label(model):
    best, second, *_ = model.classify("purple mango here").scores.items()
    result = model.classify("purple mango here", min_confidence=(best[1] + second[1]) / 2)
    assert result.labels == [best[0]]


def test_an_empty_text_gets_no_label_and_no_texts_get_no_rows(model):
    assert model.classify("").labels == []
    assert model.predict([]) == []


def test_a_saved_model_gives_the_same_labels(model, reloaded):
    assert reloaded(model).classify_many(TEXTS) == model.classify_many(TEXTS)


@pytest.mark.parametrize("matrix", [np.array, sparse.csr_array, pd.DataFrame])
def test_an_indicator_matrix_comes_back_as_one(matrix, reloaded):
    model = TextClassifier("fast").fit(TEXTS, matrix(INDICATOR))
    assert reloaded(model).predict(["a purple mango"]).tolist() == [[0, 1, 1, 0]]
    assert model.score(TEXTS, matrix(INDICATOR)) == 1


def test_an_indicator_matrix_is_scored_against_the_models_classes(model):
    assert model.score(TEXTS, INDICATOR) == model.score(TEXTS, LABELS)


@pytest.mark.parametrize("row", [set, tuple, np.array])
def test_a_rows_labels_may_be_any_collection(row):
    model = TextClassifier("fast").fit(TEXTS, list(map(row, LABELS)))
    assert model.predict(["a purple mango"]) == [["colour", "fruit"]]


@pytest.mark.parametrize("classifier", ["nbsvm", "multinomial-nb", "logistic-regression"])
def test_a_label_that_all_rows_have_or_none_is_always_or_never_given(classifier, reloaded):
    truth = np.column_stack([INDICATOR, np.ones(len(TEXTS)), np.zeros(len(TEXTS))])
    model = reloaded(TextClassifier("fast", classifier=classifier).fit(TEXTS, truth))
    assert model.predict(["a purple mango", "here"]).tolist() == [
        [0, 1, 1, 0, 1, 0],
        [0, 0, 0, 0, 1, 0],
    ]


def test_if_every_row_had_a_label_every_text_gets_one():
    texts, labels = zip(*(row for row in zip(TEXTS, LABELS, strict=True) if row[1]), strict=True)
    assert all(TextClassifier("fast").fit(texts, labels).predict(["here", "upstairs"]))


def test_each_labels_own_threshold_beats_one_half(corpus):
    model = TextClassifier("fast").fit(*corpus("goemotions", rows=3_000))
    texts, labels = corpus("goemotions", "dev", rows=1_500)
    binarize = MultiLabelBinarizer(classes=model.classes_).fit_transform

    def macro_f1(given):
        return f1_score(binarize(labels), given, average="macro", zero_division=0)

    assert macro_f1(binarize(model.predict(texts))) > macro_f1(model.predict_proba(texts) > 0.5)


def test_a_matrix_must_hold_only_0_and_1():
    with pytest.raises(shiwake.DataError, match="only 0 and 1"):
        TextClassifier("fast").fit(TEXTS, INDICATOR * 2)


def test_some_row_must_have_a_label():
    with pytest.raises(shiwake.DataError, match="every row has none"):
        TextClassifier("fast").fit(["here", "there"], [[], []])
