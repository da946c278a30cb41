"""`fit_batches` and `update`."""

from operator import itemgetter

import numpy as np
import pytest
from numpy.testing import assert_allclose

import shiwake
from shiwake import TextClassifier


def batches(texts, labels, size):
    for first in range(0, len(texts), size):
        yield texts[first : first + size], labels[first : first + size]


@pytest.fixture(scope="module")
def articles(corpus):
    """Some three million characters, sorted by label."""
    rows = sorted(zip(*corpus("livedoor", rows=2500), strict=True), key=lambda row: row[1])
    return [text for text, _ in rows], [label for _, label in rows]


@pytest.fixture(scope="module")
def streamed(articles):
    return TextClassifier("streaming").fit_batches(batches(*articles, 100))


def test_sorted_batches_teach_as_much_as_all_the_rows_at_once(streamed, articles, corpus):
    test = corpus("livedoor", "test", rows=700)
    whole = TextClassifier("streaming", validate=False).fit(*articles)
    assert streamed.score(*test) > whole.score(*test) - 0.015 > 0.9
    assert streamed.validation_["accuracy"] == pytest.approx(streamed.score(*test), abs=0.04)
    assert shiwake.evaluate(streamed, *test)["calibration_error"] < 0.05


def test_every_row_is_learned_once(streamed, articles):
    counts = {each["label"]: each["rows"] for each in streamed.describe()["labels"]}
    assert counts == {label: articles[1].count(label) for label in set(articles[1])}
    assert streamed.has_seen(articles[0]).all()


def test_the_same_batches_give_the_same_file(streamed, articles, tmp_path):
    streamed.save(tmp_path / "a")
    TextClassifier("streaming", n_jobs=1).fit_batches(batches(*articles, 100)).save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_copies_are_held_out_together_and_count_once(articles):
    texts, labels = (column[::25] * 12 for column in articles)
    scores = TextClassifier("streaming").fit_batches([(texts, labels)]).validation_
    assert scores["rows"] <= len(set(texts)) / 4


def test_short_sorted_rows_are_held_out_evenly_and_keep_a_promise(corpus):
    texts, labels = zip(
        *sorted(zip(*corpus("banking77"), strict=True), key=itemgetter(1)), strict=True
    )
    model = TextClassifier("streaming", precision=0.95).fit_batches(batches(texts, labels, 500))
    scores = shiwake.evaluate(model, *corpus("banking77", "test"))
    assert len(model.validation_["classes"]) == 77
    assert model.validation_["accuracy"] == pytest.approx(scores["accuracy"], abs=0.03)
    assert scores["promise"]["achieved"] > 0.945
    assert scores["promise"]["accepted"] > 0.75


@pytest.mark.parametrize("preset", ["incremental", "streaming"])
def test_a_new_label_leaves_the_confidence_true(preset, corpus):
    model = TextClassifier(preset).fit(*corpus("imdb-4k", rows=1000))
    model.update([(["Do you have a shop in Osaka?"], ["shops"])])
    assert shiwake.evaluate(model, *corpus("imdb-4k", "test"))["calibration_error"] < 0.07


def test_few_rows_are_simply_fitted(tickets):
    model = TextClassifier("streaming").fit_batches(batches(*tickets, 7))
    assert model.validation_ == TextClassifier("streaming").fit(*tickets).validation_


@pytest.mark.parametrize("preset", ["incremental", "streaming"])
def test_update_adds_a_label_and_keeps_the_others(preset, tickets, reloaded):
    texts, labels = (np.array(column, object) for column in tickets)
    new = labels == "faults"
    model = reloaded(TextClassifier(preset).fit(texts[~new], labels[~new]))
    model = reloaded(model.update(batches(texts[new], labels[new], 10)))
    assert model.score(texts[new], labels[new]) > 0.95 < model.score(texts[~new], labels[~new])
    assert model.describe()["calibrated"]
    assert model.validation_ is None


def test_an_updated_incremental_model_is_the_one_that_all_the_rows_give(tickets):
    texts, labels = tickets
    model = TextClassifier("incremental").fit(texts[:50], labels[:50])
    model.update(batches(texts[50:], labels[50:], 40))
    expected = TextClassifier("incremental").fit(texts, labels).decision_function(texts)
    assert_allclose(model.decision_function(texts), expected)


@pytest.mark.parametrize(
    ("old", "new", "all_labels"),
    [
        ([1, 2], ["2", "3"], [1, 2, 3]),
        (["1", "2"], [2, 3], ["1", "2", "3"]),
        ([False, True], ["TRUE", "false"], [False, True]),
    ],
)
def test_update_takes_labels_in_the_models_own_type(old, new, all_labels):
    model = TextClassifier("incremental").fit(["red wine", "green tea"], old)
    assert repr(model.update([(["black tea", "milk"], new)]).classes_.tolist()) == repr(all_labels)
    if not isinstance(old[0], str):
        with pytest.raises(shiwake.DataError, match="'milk' is text"):
            model.update([(["milk"], ["milk"])])


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ((["a", "b"], ["x"]), "2 texts but 1 labels"),
        ((["a"], [None]), "missing"),
        ((["a", "b"], [5, "x"]), "strings and some are numbers"),
        ((["a"], [["x", "y"]]), "list of labels"),
        (["a", "b"], "must be a Dataset, or a pair"),
    ],
)
def test_a_fault_in_the_last_batch_leaves_the_model_as_it_was(last, cause, tickets):
    model = TextClassifier("incremental").fit(tickets[0][:50], tickets[1][:50])
    before = model.describe()
    with pytest.raises(shiwake.DataError, match=cause):
        model.update([tickets, last])
    assert model.describe() == before


def test_other_models_say_how_to_retrain_before_anything_is_read(tickets):
    unread = batches(None, None, 1)
    with pytest.raises(shiwake.SettingsError, match="shiwake train OLD NEW"):
        TextClassifier("fast").fit(*tickets).update(unread)


def test_one_label_is_not_enough(articles):
    with pytest.raises(shiwake.DataError, match="at least two labels"):
        TextClassifier("streaming").fit_batches([(articles[0], ["news"] * len(articles[0]))])


@pytest.mark.parametrize("settings", [{}, {"class_weight": "balanced"}, {"preset": "classic"}])
def test_a_preset_that_cannot_stream_holds_the_batches_in_memory(english, settings):
    texts = [f"{text} {number}" for number in range(60) for text in english[0]]
    labels, settings = english[1] * 60, settings | {"validate": False}
    batches = ((texts[at : at + 500], labels[at : at + 500]) for at in range(0, len(texts), 500))
    streamed = shiwake.TextClassifier(**settings).fit_batches(batches)
    whole = shiwake.TextClassifier(**settings).fit(texts, labels)
    assert streamed.classify_many(english[0]) == whole.classify_many(english[0])
