"""Groups, times, validation rows and splitters choose the rows that are held out."""

from datetime import date
from random import Random

import numpy as np
import pytest
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    RepeatedKFold,
    TimeSeriesSplit,
    cross_val_predict,
)

import shiwake
from shiwake import DataError, SettingsError, TextClassifier


def bayes(**settings):
    return TextClassifier("fast", classifier="multinomial-nb", **settings)


@pytest.fixture(scope="module")
def customers(corpus):
    """Only the customer's name tells the label, so a new customer's rows are a coin toss."""
    random, (texts, _) = Random(0), corpus("sst2", rows=600)
    names = ["".join(random.choices("bcdfghjklm", k=8)) for _ in range(100)]
    groups = [names[row % 100] for row in range(600)]
    labels = ["ab"[row % 2] for row in range(600)]
    return [f"{name} {text}" for name, text in zip(groups, texts, strict=True)], labels, groups


@pytest.fixture(scope="module")
def questions(corpus):
    return corpus("trec", rows=500)


def test_a_group_is_held_out_whole(customers):
    texts, labels, groups = customers
    assert bayes().fit(texts, labels).validation_["accuracy"] > 0.75
    grouped = bayes().fit(texts, labels, groups=groups)
    assert grouped.validation_["accuracy"] == pytest.approx(0.5, abs=0.1)
    comparison = shiwake.compare({"bayes": bayes()}, texts, labels, groups=groups)
    assert len(set(zip(groups, comparison.row_folds, strict=True))) == 100
    tuning = shiwake.tune(bayes(), {"classifier__alpha": [0.1, 1]}, texts, labels, groups=groups)
    held_back = {groups[row] for row in tuning.held_back}
    assert len(tuning.held_back) == pytest.approx(6 * len(held_back), abs=3)


def test_a_label_that_one_group_has_counts_as_a_mistake(questions):
    texts, labels = questions
    labels = ["ALONE"] * 10 + labels[10:]
    groups = [0] * 10 + list(range(1, 491))
    candidates = {"bayes": bayes(), "fast": "fast"}
    comparison = shiwake.compare(candidates, texts, labels, groups=groups)
    model = bayes().fit(texts, labels, groups=groups)
    for scores in (model.validation_, *(each.evaluation for each in comparison.results.values())):
        [alone] = (each for each in scores["classes"] if each["label"] == "ALONE")
        assert (alone["rows"], alone["recall"]) == (10, 0)
    assert comparison.results["bayes"].evaluation["accuracy"] == pytest.approx(
        model.validation_["accuracy"], abs=0.01
    )


def test_the_latest_fifth_is_held_out(questions):
    texts, labels = questions
    days = np.random.default_rng(0).permutation(500)
    times = [str(np.datetime64("2025-01-01") + day).replace("-", "/") for day in days]
    texts, labels = np.array(texts, object), np.array(labels, object)
    early = bayes().fit(texts[days < 400], labels[days < 400])
    expected = early.score(texts[days >= 400], labels[days >= 400])
    model = bayes().fit(texts, labels, times=times)
    assert (model.validation_["rows"], model.validation_["accuracy"]) == (100, expected)
    assert model.has_seen(texts).all()
    comparison = shiwake.compare({"bayes": bayes()}, texts, labels, times=times)
    assert comparison.results["bayes"].mean["accuracy"] == pytest.approx(expected)
    tuning = shiwake.tune(bayes(), {"classifier__alpha": [0.1, 1]}, texts, labels, times=times)
    assert sorted(days[tuning.held_back]) == list(range(400, 500))


def test_later_rows_count_even_if_they_are_copies(questions):
    texts, labels = (column[:400] + column[:100] for column in questions)
    by_time = bayes().fit(texts, labels, times=range(500))
    by_file = bayes().fit(texts[:399], labels[:399], validation=(texts[399:], labels[399:]))
    for model in (by_time, by_file):
        assert model.validation_["rows"] in (100, 101)
        assert model.validation_["accuracy"] > 0.9


def test_validation_rows_are_scored_and_not_learned(questions):
    texts, labels = questions
    model = bayes().fit(texts[:400], labels[:400], validation=(texts[400:], labels[400:]))
    assert model.validation_["accuracy"] == model.score(texts[400:], labels[400:])
    assert not model.has_seen(texts[400:]).any()


@pytest.mark.parametrize("splitter", [KFold(4, shuffle=True, random_state=0), GroupKFold(3)])
def test_a_splitter_gives_what_scikit_learn_gives(customers, splitter):
    texts, labels, groups = customers
    groups = np.arange(600) % 100 if isinstance(splitter, GroupKFold) else None
    predicted = cross_val_predict(bayes(validate=False), texts, labels, groups=groups, cv=splitter)
    model = bayes().fit(texts, labels, groups=groups, validation=splitter)
    assert model.validation_["accuracy"] == pytest.approx(np.mean(predicted == labels), abs=0.01)


def test_a_splitter_need_not_hold_out_every_row(questions):
    comparison = shiwake.compare({"bayes": bayes()}, *questions, validation=TimeSeriesSplit(4))
    assert comparison.row_folds == np.repeat([-1, 0, 1, 2, 3], 100).tolist()


def test_a_stream_holds_out_its_latest_rows(corpus):
    texts, labels = corpus("sst2")
    texts, labels = texts * 2, labels * 2
    late = len(texts) // 5
    swapped = dict(zip(sorted(set(labels)), sorted(set(labels), reverse=True), strict=True))
    labels[-late:] = map(swapped.get, labels[-late:])
    model = TextClassifier("streaming", classifier=("arow", {"bits": 20}))
    model.fit_batches([(texts, labels)], times=range(len(texts)))
    assert model.validation_["accuracy"] < 0.3


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"groups": [1, 2]}, DataError, "4 texts but 2 groups"),
        ({"groups": ["a"] * 4}, DataError, "same group"),
        ({"times": ["2026-01-01"] * 4}, DataError, "later than another"),
        ({"times": ["03/04/2026", "04/03/2026"] * 2}, DataError, "03/04/2026"),
        ({"times": range(4), "groups": range(4)}, SettingsError, "Give one"),
        ({"validation": ["a text", "another"]}, DataError, "must be a pair"),
        ({"validation": (["red wine"], ["a"])}, DataError, "also a training row"),
        ({"validation": (["new wine"], ["A"])}, DataError, "None of the validation rows' labels"),
        ({"validation": KFold(9)}, DataError, "KFold cannot split"),
    ],
)
def test_what_cannot_choose_rows_is_refused(arguments, error, message):
    texts, labels = ["red wine", "rye bread", "white wine", "brown bread"], ["a", "b"] * 2
    with pytest.raises(error, match=message):
        bayes().fit(texts, labels, **arguments)


def test_a_label_that_only_the_latest_rows_have_earns_no_credit(questions):
    texts, labels = questions
    texts = texts[:450] + [f"zebra {text}" for text in texts[450:]]
    model = TextClassifier("fast").fit(texts, labels[:450] + ["NEW"] * 50, times=range(500))
    [new] = (each for each in model.validation_["classes"] if each["label"] == "NEW")
    assert (new["rows"], new["recall"]) == (50, 0)


def test_a_stream_keeps_a_promise_on_its_label_when_the_latest_rows_add_one(corpus):
    texts, labels = (column * 3 for column in corpus("trec"))
    labels[-20:] = ["A first label"] * 20
    model = TextClassifier("streaming", classifier=("arow", {"bits": 20}), recall={"NUM": 0.8})
    model.fit_batches([(texts, labels)], times=range(len(texts)))
    [promise] = model.promise_["labels"]
    assert promise["label"] == "NUM"
    assert promise["achieved"] >= 0.8


def test_texts_that_many_groups_share_are_still_scored_once(customers):
    texts, labels = [text.partition(" ")[2] for text in customers[0][:300]] * 3, ["a", "b"] * 450
    model = bayes().fit(texts, labels, groups=Random(0).choices(range(20), k=900))
    assert model.validation_["rows"] == pytest.approx(300, rel=0.03)
    assert model.validation_["accuracy"] == pytest.approx(0.5, abs=0.1)


def test_a_repeated_splitter_scores_each_row_once(questions):
    splitter = RepeatedKFold(n_splits=2, n_repeats=3, random_state=0)
    assert 480 < shiwake.compare({"bayes": bayes()}, *questions, validation=splitter).rows <= 500


def test_tune_tests_its_winner_on_the_last_split(questions):
    grid = {"classifier__alpha": [0.1, 1]}
    tuning = shiwake.tune(bayes(), grid, *questions, validation=TimeSeriesSplit(4))
    assert min(tuning.held_back) >= 400


@pytest.mark.parametrize("form", ["%m.%Y", "%d%m%Y", "%Y. %m. %d.", "%Y년 %m월 %d일"])
def test_the_note_says_from_when_rows_are_held_out(questions, form):
    dates = [date(2024 + row // 12, 1 + row % 12, 18).strftime(form) for row in range(20)]
    model = bayes().fit(*questions, times=dates * 25)
    assert f"The latest 100 rows were held out, from {dates[16]} on." in model.describe()["notes"]
