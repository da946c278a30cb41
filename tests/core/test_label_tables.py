"""Labels as tables of 0 and 1, labels that are no categories, and labels that a model lacks."""

import numpy as np
import pandas as pd
import pytest

import shiwake
from shiwake import DataError, TextClassifier

LABELS = ["delivery", "billing", "account"] * 8
TEXTS = [f"{label} {'xyzw'[row % 4] * (1 + row // 4)}" for row, label in enumerate(LABELS)]
TABLE = pd.get_dummies(LABELS)[["delivery", "account", "billing"]]


def fitted(labels):
    return TextClassifier("fast").fit(TEXTS, labels)


@pytest.mark.parametrize("kind", [bool, int, float, "boolean", object])
def test_a_frames_columns_are_the_labels_and_keep_their_order(kind, reloaded):
    model = reloaded(fitted(TABLE.astype(kind)))
    assert model.classes_.tolist() == ["delivery", "account", "billing"]
    assert model.classify("billing").labels == ["billing"]
    assert model.predict(TEXTS).tolist() == TABLE.astype(int).to_numpy().tolist()


@pytest.mark.parametrize("labels", [TABLE, LABELS, [[label] for label in LABELS]])
def test_columns_are_matched_by_name(labels):
    model = fitted(labels)
    assert model.score(TEXTS, pd.get_dummies(LABELS)) == 1
    assert shiwake.evaluate(model, TEXTS[:2], pd.get_dummies(LABELS[:2]))["accuracy"] == 1
    scores = shiwake.evaluate(model, TEXTS, TABLE.rename(columns={"billing": "biling"}))
    assert scores["unknown_labels"] == [{"label": "biling", "rows": 8, "nearest": "billing"}]


def test_columns_without_names_are_matched_by_position():
    assert fitted(TABLE).score(TEXTS, TABLE.to_numpy()) == 1
    assert fitted(TABLE).score(TEXTS, pd.DataFrame(TABLE.to_numpy())) == 1
    assert fitted(TABLE.to_numpy()).score(TEXTS, TABLE) == 1


def test_tuning_keeps_the_names():
    tuning = shiwake.tune("fast", {"language": ["en", "und"]}, TEXTS, TABLE, folds=2)
    assert tuning.model.classes_.tolist() == list(TABLE)


@pytest.mark.parametrize("form", [list, tuple, np.array])
def test_a_list_of_zeros_and_ones_for_each_row_is_an_indicator(form):
    lists = TABLE.astype(int).to_numpy().tolist()
    assert fitted(list(map(form, lists))).predict(TEXTS).tolist() == lists


def test_lists_of_different_lengths_hold_the_labels_0_and_1():
    lists = [[0], [1], [0, 1]] * 8
    assert fitted(lists).predict(TEXTS) == lists


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (np.random.default_rng(0).random(24), "continuous"),
        (np.arange(24) / 10, "continuous"),
        (TABLE.set_axis(["a", "b", "a"], axis=1), "same name"),
        (TABLE.astype("boolean").shift(), "only 0 and 1"),
        (TABLE * 2, "only 0 and 1"),
    ],
)
def test_labels_that_are_no_categories_are_refused(labels, message):
    with pytest.raises(DataError, match=message):
        fitted(labels)


def test_half_stars_are_categories():
    assert fitted([4.5, 0.5, 3.0] * 8).classify("billing").label == 0.5


def test_evaluate_names_the_labels_that_the_model_lacks():
    model = fitted(LABELS)
    scores = shiwake.evaluate(model, TEXTS[:4], ["delivery", "acount", "zz", "zz"])
    assert scores["unknown_labels"] == [
        {"label": "zz", "rows": 2, "nearest": None},
        {"label": "acount", "rows": 1, "nearest": "account"},
    ]
    assert "unknown_labels" not in shiwake.evaluate(model, TEXTS, LABELS)


def test_evaluate_refuses_only_if_no_batch_has_a_known_label():
    model, unknown = fitted(LABELS), (["a bill"], ["bills"])
    assert shiwake.evaluate_batches(model, [unknown, (TEXTS, LABELS)])["rows"] == 25
    with pytest.raises(DataError, match=r"knows none .* 'bills' \(1 row; the nearest is 'billing'"):
        shiwake.evaluate(model, *unknown)
