"""Row weights and class weights."""

from random import Random

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.utils.class_weight import compute_sample_weight

import shiwake
from shiwake import TextClassifier

TEXTS, LABELS = ["wine", "wine", "wine", "tea"], ["red", "red", "white", "green"]


@pytest.mark.parametrize("classifier", ["nbsvm", "multinomial-nb", "logistic-regression"])
def test_weight_outvotes_numbers(classifier):
    def label(sample_weight=None, **settings):
        model = TextClassifier("fast", classifier=classifier, **settings)
        return model.fit(TEXTS, LABELS, sample_weight).classify("wine").label

    assert label() == "red"
    assert label(sample_weight=[1, 1, 9, 1]) == "white"
    assert label(class_weight={"white": 9}) == "white"
    assert label(sample_weight=[9, 9, 1, 1], class_weight={"white": 9}) == "red"


def test_a_weight_counts_as_that_many_copies(english):
    texts, labels = english
    copies = 1 + np.arange(len(texts)) % 3
    weighted = TextClassifier("incremental").fit(texts, labels, copies)
    repeated = TextClassifier("incremental").fit(
        np.repeat(texts, copies), np.repeat(labels, copies)
    )
    assert_allclose(weighted.decision_function(texts), repeated.decision_function(texts))


def test_balanced_is_what_scikit_learn_means_by_it(corpus):
    texts, labels = corpus("trec", rows=300)
    balanced = TextClassifier("incremental", class_weight="balanced").fit(texts, labels)
    weights = compute_sample_weight("balanced", labels)
    weighted = TextClassifier("incremental").fit(texts, labels, weights)
    assert_allclose(balanced.decision_function(texts), weighted.decision_function(texts))


@pytest.mark.parametrize("classifier", ["nbsvm", "multinomial-nb"])
def test_rows_of_no_weight_teach_nothing_not_even_doubt(corpus, classifier):
    texts, labels = corpus("trec", rows=1_500)
    nonsense = Random(0).sample(labels[500:1_000], 500)
    clean = TextClassifier("fast", classifier=classifier).fit(texts[:500], labels[:500])
    padded = TextClassifier("fast", classifier=classifier)
    padded.fit(texts[:1_000], labels[:500] + nonsense, [1] * 500 + [0] * 500)

    def accuracy_and_top_score(model):
        top_scores = model.predict_proba(texts[1_000:]).max(axis=1)
        return model.score(texts[1_000:], labels[1_000:]), top_scores.mean()

    assert accuracy_and_top_score(padded) == pytest.approx(accuracy_and_top_score(clean), abs=0.06)


@pytest.mark.parametrize("classifier", ["nbsvm", "multinomial-nb"])
def test_a_whole_class_may_have_no_weight(english, classifier):
    texts, labels = english
    weights = [label != "billing" for label in labels]
    model = TextClassifier("fast", classifier=classifier).fit(texts, labels, weights)
    assert "billing" not in model.predict(texts)
    assert_allclose(model.predict_proba(texts).sum(axis=1), 1)


@pytest.mark.parametrize(
    "weights", [[1, 1], [1, 1, 1, -1], [1, 1, 1, np.nan], [0, 0, 0, 0], list("abcd"), 2]
)
def test_unusable_row_weights_are_refused(weights):
    with pytest.raises(shiwake.DataError, match="sample_weight"):
        TextClassifier("fast").fit(TEXTS, LABELS, weights)


@pytest.mark.parametrize("weights", ["even", {"red": -1}, {"red": "2"}, {"rose": 2}, [1, 2, 3]])
def test_unusable_class_weights_are_refused(weights):
    with pytest.raises(shiwake.SettingsError, match="class_weight"):
        TextClassifier("fast", class_weight=weights).fit(TEXTS, LABELS)


def test_weights_are_never_ignored_in_silence():
    with pytest.raises(shiwake.SettingsError, match="'knn' cannot use row weights"):
        TextClassifier("fast", classifier="knn", class_weight="balanced").fit(TEXTS, LABELS)
    with pytest.raises(shiwake.SettingsError, match=r"class_weight.*all the rows at once"):
        TextClassifier("incremental", class_weight="balanced").partial_fit(TEXTS, LABELS)


@pytest.fixture(scope="module")
def lopsided(corpus):
    """400 training rows of one label and 20 of the other, then 200 test texts of each."""
    texts, labels = corpus("sst2")
    common, rare = (
        [t for t, its in zip(texts, labels, strict=True) if its == label]
        for label in sorted(set(labels))
    )
    return (common[:400] + rare[:20], [0] * 400 + [1] * 20), common[-200:] + rare[-200:]


def test_balanced_weights_bring_back_a_rare_label_that_is_named_as_lost(lopsided):
    training, texts = lopsided
    plain = TextClassifier("fast").fit(*training)
    assert any("No held-out row" in note for note in plain.describe()["notes"])
    assert plain.predict(texts[200:]).mean() < 0.1
    balanced = TextClassifier("fast", class_weight="balanced").fit(*training)
    assert balanced.predict(texts[200:]).mean() > max(0.3, balanced.predict(texts[:200]).mean())


def test_weighted_probabilities_rank_rows_as_the_scores_do(lopsided):
    training, texts = lopsided
    model = TextClassifier("fast", class_weight={1: 25}).fit(*training)
    by_score = model.predict_proba(texts)[np.argsort(model.decision_function(texts)), 1]
    assert (np.diff(by_score) > 0).mean() > 0.99
