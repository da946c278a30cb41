"""`evaluate`, against scikit-learn's metrics and against counting by the definition."""

import json
from collections import Counter

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer

import shiwake
from shiwake import TextClassifier


@pytest.fixture(scope="module")
def questions(corpus):
    """A model, and test rows that include an empty text and a label that it never learned."""
    texts, labels = corpus("trec", "test")
    model = TextClassifier("fast").fit(*corpus("trec", rows=600))
    return model, [*texts, "", "Who is he ?"], [*labels, "NUM", "NEW"]


@pytest.fixture(scope="module")
def report(questions):
    return shiwake.evaluate(*questions)


@pytest.fixture(scope="module")
def outcomes(questions):
    """Each row's confidence, and whether its prediction is right."""
    model, texts, labels = questions
    confidence = np.array([result.confidence for result in model.classify_many(texts)])
    return confidence, model.predict(texts) == labels


def assert_scores_equal_scikit_learns(report, truth, given, labels):
    assert report["rows"] == len(truth)
    assert report["accuracy"] == pytest.approx(accuracy_score(truth, given))
    for average in ("micro", "macro"):
        expected = f1_score(truth, given, average=average, zero_division=0)
        assert report[f"{average}_f1"] == pytest.approx(expected)
    rows = {row["label"]: row for row in report["classes"]}
    expected = precision_recall_fscore_support(truth, given, average=None, zero_division=0)
    for score, values in zip(("precision", "recall", "f1", "rows"), expected, strict=True):
        assert [rows[label][score] for label in labels] == pytest.approx(values)


def test_scores_equal_scikit_learns(questions, report):
    model, texts, labels = questions
    assert_scores_equal_scikit_learns(report, labels, model.predict(texts), sorted(set(labels)))


def test_multi_label_scores_equal_scikit_learns(corpus):
    model = TextClassifier("fast").fit(*corpus("goemotions", rows=500))
    texts, labels = corpus("goemotions", "dev", rows=500)
    labels[0] = [*labels[0], "never learned"]
    binarizer = MultiLabelBinarizer().fit([*labels, *model.predict(texts)])
    truth, given = binarizer.transform(labels), binarizer.transform(model.predict(texts))
    report = shiwake.evaluate(model, texts, labels)
    assert_scores_equal_scikit_learns(report, truth, given, binarizer.classes_)


def test_the_interval_is_wilsons(report, outcomes):
    _, right = outcomes
    interval = binomtest(right.sum(), len(right)).proportion_ci(method="wilson")
    assert report["accuracy_interval"] == pytest.approx(list(interval))


def test_the_baseline_is_the_share_of_the_commonest_label(questions, report):
    _, _, labels = questions
    assert report["baseline"] == max(Counter(labels).values()) / len(labels)


def test_confusions_are_the_commonest_mistakes(questions, report):
    model, texts, labels = questions
    pairs = zip(labels, model.predict(texts), strict=True)
    mistakes = Counter((label, given) for label, given in pairs if label != given)
    shown = [((row["label"], row["predicted"]), row["rows"]) for row in report["confusions"]]
    assert shown == mistakes.most_common(20)


def test_the_calibration_error_is_over_fifteen_equal_bins(report, outcomes):
    confidence, right = outcomes
    bins = np.digitize(confidence, np.linspace(0, 1, 16)[1:-1])
    gaps = [abs(confidence[bins == b].mean() - right[bins == b].mean()) for b in bins]
    assert report["calibration_error"] == pytest.approx(np.mean(gaps))


def test_each_threshold_accepts_the_most_rows_that_its_precision_allows(report, outcomes):
    confidence, right = outcomes
    assert report["coverage"]
    for row in report["coverage"]:
        enough = [c for c in confidence if c and right[confidence >= c].mean() >= row["precision"]]
        assert row["min_confidence"] == min(enough, default=None)
        assert row["accepted"] == (confidence >= min(enough, default=2)).mean()


def test_a_report_is_plain_data(report):
    assert json.loads(json.dumps(report, allow_nan=False)) == report


@pytest.mark.parametrize(("learned", "given"), [([1, 2], ["1", "2"]), (["1", "2"], [1, 2])])
def test_numbers_match_their_spelling_in_a_text_file(learned, given):
    model = TextClassifier("fast").fit(["wine", "tea"], learned)
    assert shiwake.evaluate(model, ["wine", "tea"], given)["accuracy"] == 1


def test_lists_of_labels_need_a_multi_label_model(questions):
    with pytest.raises(shiwake.DataError, match="one label a row"):
        shiwake.evaluate(questions[0], ["Who is he ?"], [["HUM", "NUM"]])


@pytest.mark.parametrize(
    ("learned", "given"),
    [([1, 2], ["1", "2"]), (["1", "2"], [1, 2]), ([False, True], ["false", "TRUE"])],
)
def test_a_label_of_another_type_is_matched_alike_everywhere(learned, given):
    texts = ["wine", "tea"]
    model = shiwake.TextClassifier("incremental").fit(texts, learned)
    assert shiwake.evaluate(model, texts, given)["accuracy"] == model.score(texts, given) == 1
    assert model.explain("wine", given[1]).label == learned[1]
    assert model.update([(texts, given)]).classes_.tolist() == learned
    weighted = shiwake.TextClassifier("incremental", class_weight={given[1]: 100})
    assert weighted.fit(["tea", "tea"], learned).predict(["tea"])[0] == learned[1]
    test = ["red wine", "green tea"], given
    comparison = shiwake.compare({"a": model}, None, None, test=test, positive=learned[1])
    assert comparison.results["a"].mean["f1"] == 1
