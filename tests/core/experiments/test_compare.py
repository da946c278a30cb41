import json
import pickle
import threading
import warnings
import weakref
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.naive_bayes import BernoulliNB

import shiwake
from shiwake import TextClassifier

BAYES = {"classifier": "multinomial-nb"}
SVM = {"classifier": "linear-svm"}


def take(values, rows):
    return [values[row] for row in rows]


def by_plain_fit(settings, texts, labels, comparison):
    """For each fold, the true labels and those from a model fitted in the ordinary way."""
    folds = np.array(comparison.row_folds)
    for fold in range(comparison.folds):
        kept, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        model = TextClassifier(**settings).fit(take(texts, kept), take(labels, kept))
        yield take(labels, held), list(model.predict(take(texts, held)))


def test_every_fold_scores_what_plain_fit_scores(english):
    candidates = {
        "nbsvm": {"preset": "fast"},
        "nbsvm again": {"preset": "fast", "classifier": ("nbsvm", {"C": 0.1})},
        "bayes": BAYES,
        "svm": SVM,
        "cased": SVM | {"normalizers": []},
        "every document": SVM | {"vectorizer": ("tfidf", {"min_df": 2})},
        "selected": SVM | {"selector": ("chi2", {"k": 30})},
        "weighted": SVM | {"class_weight": {english[1][0]: 30}},
        "forest": {"classifier": ("random-forest", {"n_estimators": 5}), "random_state": 3},
        "foreign": {"classifier": BernoulliNB()},
        "small": BAYES | {"max_size": 5000},
        "vote": {"classifier": ("voting", {"members": [BAYES, SVM]})},
    }
    comparison = shiwake.compare(candidates, *english, folds=3, n_jobs=1)
    for name, settings in candidates.items():
        pairs = by_plain_fit(settings, *english, comparison)
        expected = [metrics.accuracy_score(*pair) for pair in pairs]
        # Pruning breaks ties in the order of the vocabulary, which may change one row's answer.
        approximately = pytest.approx(expected, abs=0.031 if name == "small" else 0)
        assert comparison.results[name].fold_scores["accuracy"] == approximately, name
    means = [result.mean["accuracy"] for result in comparison.results.values()]
    assert means == pytest.approx(sorted(means, reverse=True))
    assert comparison.best == next(iter(comparison.results))
    assert comparison.results["small"].size <= 5000
    assert json.loads(json.dumps(comparison.to_dict()))["rows"] == len(english[0])


@pytest.mark.parametrize("positive", [None, "billing"])
def test_the_metrics_are_scikit_learns(english, positive):
    comparison = shiwake.compare({"a": BAYES}, *english, positive=positive, metric="f1")
    options = {"average": "macro", "zero_division": 0, "labels": positive and [positive]}
    scorers = {
        "accuracy": metrics.accuracy_score,
        "balanced_accuracy": metrics.balanced_accuracy_score,
        "precision": lambda *pair: metrics.precision_score(*pair, **options),
        "recall": lambda *pair: metrics.recall_score(*pair, **options),
        "f1": lambda *pair: metrics.f1_score(*pair, **options),
    }
    pairs, result = list(by_plain_fit(BAYES, *english, comparison)), comparison.results["a"]
    for metric, scorer in scorers.items():
        expected = [scorer(*pair) for pair in pairs]
        assert result.fold_scores[metric] == pytest.approx(expected)
        assert result.mean[metric] == pytest.approx(np.mean(expected))
        assert result.spread[metric] == pytest.approx(np.std(expected, ddof=1))


def test_the_baseline_is_the_commonest_label_or_the_positive_one():
    texts, labels = [f"w{n}" for n in range(40)], ["no"] * 30 + ["yes"] * 10
    plain = shiwake.compare({"a": BAYES}, texts, labels)
    expected = {"accuracy": 0.75, "balanced_accuracy": 0.5, "recall": 0.5}
    expected |= {"average_precision": 0.5, "roc_auc": 0.5}
    expected |= {f"top_{k}_accuracy": 1 for k in (2, 3, 5)}
    expected["log_loss"] = -0.75 * np.log(0.75) - 0.25 * np.log(0.25)
    assert plain.baseline == pytest.approx(expected | {"precision": 0.375, "f1": 3 / 7})
    assert "no better than the baseline" in str(plain)
    rare = shiwake.compare({"a": BAYES}, texts, labels, positive="yes").baseline
    expected["average_precision"] = 0.25
    assert rare == pytest.approx(expected | {"precision": 0.25, "recall": 1, "f1": 0.4})


def test_multilabel_rows_score_as_under_plain_fit(english):
    texts = english[0]
    labels = [[label, "mine"][: 1 + (" my " in text)] for text, label in zip(*english, strict=True)]
    candidates = {"bayes": BAYES, "nbsvm": {"preset": "fast"}}
    comparison = shiwake.compare(candidates, texts, labels, folds=2, metric="f1")
    names = sorted({label for row in labels for label in row})
    for name, settings in candidates.items():
        scores = comparison.results[name].fold_scores
        for fold, pair in enumerate(by_plain_fit(settings, texts, labels, comparison)):
            true, given = (np.array([[n in row for n in names] for row in each]) for each in pair)
            assert scores["accuracy"][fold] == pytest.approx(metrics.accuracy_score(true, given))
            assert scores["f1"][fold] == pytest.approx(
                metrics.f1_score(true, given, average="macro")
            )
    assert comparison.baseline["balanced_accuracy"] == pytest.approx(0.5)


def test_on_test_rows_every_figure_is_that_of_evaluate(english, tmp_path):
    texts, labels = english
    train, test = (texts[:70], labels[:70]), ([*texts[69:], "hello"], [*labels[69:], "unheard of"])
    saved = TextClassifier(**SVM).fit(texts[:4], labels[:4])
    before, fresh = pickle.dumps(saved), TextClassifier(**BAYES)
    comparison = shiwake.compare({"saved": saved, "fresh": fresh}, *train, test=test, metric="f1")
    assert (comparison.folds, comparison.rows) == (0, len(test[0]))
    assert not hasattr(fresh, "classes_")
    for name, model in {"saved": saved, "fresh": fresh.fit(*train)}.items():
        result, scores = comparison.results[name], shiwake.evaluate(model, *test)
        assert result.evaluation == {
            key: scores[key] for key in shiwake.Evaluation.__required_keys__
        }
        assert result.mean["f1"] == pytest.approx(scores["macro_f1"])
        model.save(tmp_path / "model")
        assert result.size == pytest.approx((tmp_path / "model").stat().st_size, rel=0.02)
    assert pickle.loads(before).describe() == saved.describe()
    assert "copies of 1 test row" in str(comparison)
    assert shiwake.compare({"saved": saved}, None, None, test=test).best == "saved"


def test_in_folds_a_fitted_model_stands_for_its_settings(english):
    fitted = TextClassifier(**SVM).fit(*english)
    pipeline = fitted.pipeline_
    comparison = shiwake.compare({"fitted": fitted, "settings": SVM}, *english)
    assert comparison.results["fitted"].mean == comparison.results["settings"].mean
    assert comparison.results["settings"].p_value == 1
    assert fitted.pipeline_ is pipeline
    assert "Only the settings of 'fitted'" in str(comparison)


def test_shared_stages_run_once_and_never_see_held_out_rows(english, offering):
    calls, seen, alive, most_alive = Counter(), [], weakref.WeakSet(), []

    class Splitter:
        def tokenize(self, text):
            calls[text] += 1
            return text.split()

    class Lengths:
        def fit(self, batch, labels):
            seen.append(set(batch.raw_texts))
            alive.add(self)
            most_alive.append(len(alive))

        def transform(self, batch):
            return np.array([[len(tokens), 1] for tokens in batch])

    registry = offering(tokenizers={"split": Splitter}, vectorizers={"lengths": Lengths})
    shared = {"tokenizer": "split", "vectorizer": "lengths", "registry": registry}
    candidates = {"bayes": BAYES | shared, "svm": SVM | shared | {"preset": "fast"}}
    steps = []
    with shiwake.plugin.watch_progress(lambda *step: steps.append(step)):
        comparison = shiwake.compare(candidates, *english, n_jobs=1)
    assert set(calls.values()) == {1}
    pairs = list(zip(english[0], comparison.row_folds, strict=True))
    assert seen == [{text for text, its in pairs if its != fold} for fold in range(5)]
    assert max(most_alive) <= 2
    assert steps[-1] == ("Comparing", 10, 10)


def test_routing_is_learned_from_the_training_rows_alone():
    train = ["返品希望", "配達遅延", "返品依頼", "配達状況"], ["a", "b", "a", "b"]
    chinese = [f"这个东西我们没有买过{n}" for n in range(9)]
    test = ["返品", "配達", *chinese], ["a", "b", *"a" * 9]
    settings = BAYES | {"tokenizer": {"ja": "janome"}}
    result = shiwake.compare({"a": settings}, *train, test=test).results["a"]
    assert result.evaluation == shiwake.evaluate(TextClassifier(**settings).fit(*train), *test)


def test_copies_stay_together_and_lone_labels_are_only_learned(english):
    texts, labels = english
    copies = [f" {text.upper()}" for text in texts]
    comparison = shiwake.compare({"a": BAYES}, iter([*texts, *copies, "hm"]), [*labels * 2, "lone"])
    folds = comparison.row_folds
    assert folds[: len(texts)] == folds[len(texts) : -1]
    assert (folds[-1], comparison.rows) == (-1, len(texts))
    assert "Not scored: 1 row" in str(comparison)


def test_each_candidate_takes_its_own_fields(english):
    frame = pd.DataFrame({"text": english[0], "hint": english[1], "noise": range(len(english[0]))})
    candidates = {
        "text": SVM | {"text_column": "text"},
        "hint": SVM | {"fields": ["hint"], "text_column": []},
        "noise": SVM | {"fields": ["noise"], "text_column": []},
    }
    comparison = shiwake.compare(candidates, frame, english[1])
    assert list(comparison.results) == ["hint", "text", "noise"]
    assert comparison.results["hint"].mean["accuracy"] == 1
    assert (
        comparison.results["text"].mean == shiwake.compare({"a": SVM}, *english).results["a"].mean
    )
    tested = shiwake.compare(
        candidates, frame[:70], english[1][:70], test=(frame[70:], english[1][70:])
    )
    assert tested.results["hint"].mean["accuracy"] == 1
    with pytest.raises(shiwake.ShiwakeError, match="hint"):
        shiwake.compare(candidates, frame, frame["hint"])


def test_workers_give_the_same_results_and_pass_on_warnings(english):
    candidates = {"bayes": BAYES, "hasty": {"classifier": ("logistic-regression", {"max_iter": 1})}}
    results = []
    for n_jobs in (1, 2):
        with warnings.catch_warnings(record=True, action="always") as said:
            comparison = shiwake.compare(candidates, *english, n_jobs=n_jobs)
        assert ["'hasty'" in str(each.message) for each in said] == [True]
        results.append([vars(each) | {"seconds": 0} for each in comparison.results.values()])
    assert results[0] == results[1]
    tokenizer = type("Locked", (), {"lock": threading.Lock(), "tokenize": staticmethod(str.split)})
    with pytest.raises(shiwake.SettingsError, match="n_jobs=1"):
        shiwake.compare({"a": BAYES | {"tokenizer": tokenizer()}}, *english, n_jobs=2)


def test_confidence_is_calibrated_though_validation_was_skipped(english):
    results = shiwake.compare({"on": BAYES, "off": BAYES | {"validate": False}}, *english).results
    on, off = (results[name].evaluation for name in ("on", "off"))
    assert on["accuracy"] == off["accuracy"]
    assert on["calibration_error"] < off["calibration_error"]


@pytest.mark.parametrize(
    ("candidates", "options", "message"),
    [
        ({}, {}, "Give the candidates"),
        ("fast", {}, "Give the candidates"),
        ({"a": 3}, {}, "A candidate is"),
        ({"a": BAYES, "typo": {"classifier": "svn"}}, {}, "candidate 'typo'.*svm"),
        (["fast"], {"metric": "f2"}, "no metric 'f2'"),
        (["fast"], {"positive": "nope"}, "positive label 'nope'"),
        (["fast"], {"folds": 1}, "folds must be"),
        (["fast"], {"folds": 10**9}, "cannot be filled"),
        (["fast"], {"n_jobs": 0}, "n_jobs"),
        (["fast"], {"random_state": -1}, "random_state"),
        (["fast"], {"test": ["one", "two"]}, "pair"),
        (["fast"], {"test": (["one"], [])}, "1 texts but 0 labels"),
    ],
)
def test_mistakes_are_named(english, candidates, options, message):
    with pytest.raises(shiwake.ShiwakeError, match=message):
        shiwake.compare(candidates, *english, **options)


@pytest.mark.parametrize("container", [list, np.array, lambda texts: {"text": texts}])
def test_texts_in_the_place_of_the_candidates_are_not_quoted(english, container):
    texts, labels = english
    with pytest.raises(shiwake.SettingsError, match="candidate") as caught:
        shiwake.compare(container(texts), labels, ["fast"])
    assert not any(text in str(caught.value) for text in texts)


@pytest.mark.parametrize(
    ("setting", "value"), [("recall", 0.5), ("precision", 0.5), ("class_weight", 2)]
)
def test_a_setting_may_name_a_label_that_a_fold_lacks(english, setting, value):
    texts, labels = english
    groups = [*range(len(texts)), "one", "one"]
    data = [*texts, "a stolen card", "someone forged my name"], [*labels, "fraud", "fraud"]
    comparison = shiwake.compare({"a": BAYES | {setting: {"fraud": value}}}, *data, groups=groups)
    assert comparison.results["a"].evaluation["rows"] > len(texts) / 2
    with pytest.raises(shiwake.SettingsError, match="'frood'"):
        shiwake.compare({"a": BAYES | {setting: {"frood": value}}}, *data, groups=groups)
