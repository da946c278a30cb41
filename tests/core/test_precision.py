"""`precision`: a threshold that keeps its promise."""

import numpy as np
import pytest
from scipy.stats import binomtest

import shiwake
from shiwake import TextClassifier


@pytest.fixture(scope="module")
def rows(corpus, without_copies):
    texts, labels = corpus("massive-en", rows=4000)
    return without_copies(texts, labels), corpus("massive-en", "dev")


@pytest.fixture(scope="module")
def model(rows):
    return TextClassifier("fast", precision=0.9, validate="all").fit(*rows[0])


def test_the_threshold_is_the_lowest_that_the_exact_bound_vouches_for(model, rows):
    positions, held_out = model.held_out_
    given = model.classes_[held_out.best]
    right = given == np.array(rows[0][1])[positions]

    def least_precision(threshold):
        kept = right[held_out.confidence >= threshold]
        return binomtest(int(kept.sum()), len(kept)).proportion_ci(0.99).low

    threshold = model.promise_["min_confidence"]
    assert threshold == round(threshold, 2)
    assert least_precision(threshold) >= 0.9 > least_precision(round(threshold - 0.01, 2))
    raised = {each["label"]: each["min_confidence"] or 2 for each in model.promise_["raised"]}
    assert min(raised.values()) > threshold
    kept = held_out.confidence >= [raised.get(label, threshold) for label in given]
    assert model.promise_["accepted"] == pytest.approx(kept.mean())
    worst = model.promise_["short"][0]
    its_rows = kept & (given == worst["label"])
    assert (worst["precision"], worst["rows"]) == (right[its_rows].mean(), its_rows.sum())


def test_the_promise_holds_on_new_rows_and_in_a_file(model, rows, reloaded):
    (texts, labels), model = rows[1], reloaded(model)
    answers = [result.label for result in model.classify_many(texts)]
    right = [given == label for given, label in zip(answers, labels, strict=True) if given]
    assert np.mean(right) >= 0.9 > model.score(texts, labels)
    assert len(right) > 0.6 * len(texts)
    assert [model.classify(text).label for text in texts[:50]] == answers[:50]
    assert None not in model.predict(texts)


def test_evaluate_tries_the_promise_on_unseen_rows(model, rows):
    texts, labels = (np.array(column)[~model.has_seen(rows[1][0])] for column in rows[1])
    answers = np.array([result.label or "" for result in model.classify_many(texts)])
    promise = shiwake.evaluate(model, *rows[1])["promise"]
    assert promise["accepted"] == pytest.approx((answers != "").mean())
    assert promise["achieved"] == pytest.approx((answers == labels)[answers != ""].mean())


@pytest.mark.parametrize("ending", ["", " "])
def test_copies_of_a_row_are_no_more_evidence(ending, rows):
    texts, labels = (column[::100] for column in rows[0])
    copies = [text + ending * copy for copy in range(20) for text in texts]
    with pytest.warns(shiwake.ShiwakeWarning, match="out of reach"):
        model = TextClassifier("fast", precision=0.95).fit(copies, labels * 20)
    assert model.validation_["accuracy"] < 0.5


def test_a_callers_threshold_overrules_it(model, rows):
    texts = rows[1][0][:200]
    assert not all(result.label for result in model.classify_many(texts))
    assert all(result.label for result in model.classify_many(texts, min_confidence=0))


def test_with_several_labels_a_row_each_label_given_counts(corpus):
    texts, labels = corpus("goemotions", rows=8000)
    model = TextClassifier("fast", precision=0.75).fit(texts[::2], labels[::2])
    results = zip(model.classify_many(texts[1::2]), labels[1::2], strict=True)
    right = [given in truth for result, truth in results for given in result.labels]
    assert len(right) > 300
    assert np.mean(right) >= 0.75


@pytest.mark.parametrize("rows", [4, 200])
def test_out_of_reach_it_warns_and_routes_nothing(rows, tickets, reloaded):
    texts, labels = tickets[0][:rows], tickets[1][:rows]
    with pytest.warns(shiwake.ShiwakeWarning, match="99.9% is out of reach.*audit"):
        model = TextClassifier("fast", precision=0.999).fit(texts, labels)
    assert not any(result.labels for result in reloaded(model).classify_many(texts))


@pytest.mark.parametrize(
    "settings",
    [{"precision": value} for value in (95, 0.0, 1.0, "0.9", float("nan"))]
    + [{"precision": 0.9, "validate": False}],
)
def test_a_precision_that_cannot_be_measured_is_refused(settings, tickets):
    with pytest.raises(shiwake.SettingsError, match="precision"):
        TextClassifier(**settings).fit(*tickets)


def test_learning_more_cannot_keep_the_promise(tickets):
    with pytest.raises(shiwake.SettingsError, match="precision"):
        TextClassifier("incremental", precision=0.6).partial_fit(*tickets)
