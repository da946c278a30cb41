import json

import numpy as np
import pytest
from scipy import stats
from sklearn.naive_bayes import BernoulliNB

import shiwake
from shiwake import TextClassifier

BAYES = {"classifier": "multinomial-nb"}
GRID = {"classifier__alpha": np.array([0.1, 100]), "vectorizer__max_features": [5, None]}


def test_the_winner_is_tested_on_rows_that_did_not_choose_it(english):
    model = TextClassifier(**BAYES)
    tuning = shiwake.tune(model, GRID, *english)
    assert model.get_params() == TextClassifier(**BAYES).get_params()
    assert tuning.settings["vectorizer__max_features"] is None
    rest = [row for row in range(len(english[0])) if row not in tuning.held_back]
    chose, held = (
        [[each[row] for row in rows] for each in english] for rows in (rest, tuning.held_back)
    )
    assert (tuning.comparison.rows, tuning.test["rows"]) == (80, 20)
    winner = model.set_params(**tuning.settings)
    alone = shiwake.compare({"a": winner}, *chose).results["a"]
    assert tuning.comparison.results[tuning.comparison.best].mean == alone.mean
    assert tuning.test == shiwake.evaluate(winner.fit(*chose), *held)
    assert tuning.test_scores["f1"] == pytest.approx(tuning.test["macro_f1"])
    assert tuning.model.describe() == winner.fit(*english).describe()
    assert json.loads(json.dumps(tuning.to_dict()))["settings"] == tuning.settings


def test_given_test_rows_change_nothing_but_the_test_score(english):
    texts, labels = english
    right, wrong = (
        shiwake.tune(BAYES, GRID, texts[:70], labels[:70], test=(texts[70:], answers))
        for answers in (labels[70:], ["other"] * 30)
    )
    assert right.settings == wrong.settings
    assert (right.comparison.rows, right.held_back) == (70, [])
    assert right.test == shiwake.evaluate(right.model, texts[70:], labels[70:])
    assert wrong.test["accuracy"] == 0


def test_multilabel_rows_keep_their_form(english):
    labels = [[label, "any"] for label in english[1]]
    tuning = shiwake.tune(BAYES, {"classifier__alpha": [0.1]}, english[0], labels, folds=2)
    assert "any" in tuning.model.predict(english[0][:1])[0]


def test_random_search_is_seeded(english):
    def tried(grid, tries, seed=0):
        tuning = shiwake.tune(BAYES, grid, *english, tries=tries, folds=2, random_state=seed)
        return set(tuning.comparison.results)

    grid = {"classifier__alpha": stats.loguniform(0.01, 10)}
    assert tried(grid, 3) == tried(grid, 3) != tried(grid, 3, seed=1)
    assert len(tried(GRID, 3)) == 3
    assert len(tried([GRID, {}], 99)) == 5


@pytest.mark.parametrize(
    "settings",
    [
        {"preset": "fast", "classifier__C": 0.5, "vectorizer__min_df": 2, "random_state": 7},
        BAYES | {"vectorizer": [("count", {"ngram_range": (1, 2), "max_features": None}), "tfidf"]},
        BAYES | {"tokenizer": {"en": ("words", {"punctuation": True})}, "normalizers": []},
        BAYES | {"class_weight": {"billing": 3}, "selector": ("chi2", {"k": np.int64(40)})},
        {"classifier": ("voting", {"members": [TextClassifier(**BAYES), {"preset": "fast"}]})},
    ],
)
def test_saved_settings_give_the_same_model(english, tmp_path, settings):
    grid = {name: [value] for name, value in settings.items()}
    tuning = shiwake.tune("default", grid, *english, folds=2, test=english)
    tuning.save_settings(tmp_path / "best.toml")
    again = TextClassifier.from_toml(tmp_path / "best.toml").fit(*english)
    assert np.array_equal(again.predict_proba(english[0]), tuning.model.predict_proba(english[0]))


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"classifier": BernoulliNB()}, "BernoulliNB"), (BAYES | {"random_state": None}, "None")],
)
def test_settings_that_toml_cannot_hold_are_refused(english, tmp_path, settings, message):
    tuning = shiwake.tune(settings, [{}], *english, folds=2)
    with pytest.raises(shiwake.SettingsError, match=message):
        tuning.save_settings(tmp_path / "best.toml")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("grid", "tries", "message"),
    [
        ({}, None, "A grid gives"),
        ("classifier__C", None, "A grid gives"),
        ({"classifier": "svm"}, None, "list of values"),
        ({"classifier__alpha": []}, None, "list of values"),
        ({"classifier__alpha": stats.uniform()}, None, "how many tries"),
        ({"classifier__alpa": [1]}, None, "no option 'alpa'"),
        ({"clasifier": ["svm"]}, None, "no setting 'clasifier'"),
        ({"random_state": range(200), "classifier__alpha": range(200)}, None, "40,000"),
        (GRID, 0, "tries must be"),
    ],
)
def test_mistakes_are_named(english, grid, tries, message):
    with pytest.raises(shiwake.SettingsError, match=message):
        shiwake.tune(BAYES, grid, *english, tries=tries)


@pytest.mark.filterwarnings("ignore::shiwake.ShiwakeWarning")
def test_a_recall_may_name_a_label_that_only_the_held_back_rows_have(english):
    texts, labels = english
    data = [*texts, "a stolen card", "someone forged my name"], [*labels, "fraud", "fraud"]
    times = [f"{1900 + row}-01-01" for row in range(len(texts) + 2)]
    grid = {"classifier": ["multinomial-nb"]}
    tuning = shiwake.tune({"recall": {"fraud": 0.5}}, grid, *data, times=times)
    assert (tuning.model.recall, tuning.tested_model.recall) == ({"fraud": 0.5}, None)
