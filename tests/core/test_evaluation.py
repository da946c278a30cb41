"""`evaluate`, against scikit-learn's metrics and against counting by the definition."""

import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics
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


def test_each_threshold_is_the_lowest_that_the_exact_bound_vouches_for(report, outcomes):
    confidence, right = outcomes

    def least_precision(threshold, level):
        kept = right[confidence >= threshold]
        return binomtest(int(kept.sum()), len(kept)).proportion_ci(level).low

    assert report["coverage"][0]["min_confidence"]
    for row in report["coverage"]:
        if (threshold := row["min_confidence"]) is None:
            assert row["accepted"] == 0
            continue
        below = np.floor(100 * confidence[confidence < threshold].max()) / 100
        assert least_precision(threshold, 0.99) >= row["precision"] > least_precision(below, 0.99)
        assert row["accepted"] == (confidence >= threshold).mean()
        assert row["achieved"] == right[confidence >= threshold].mean()


@pytest.mark.parametrize(("rows", "vouches"), [(116, False), (117, True)])
def test_a_few_right_answers_vouch_for_no_threshold(questions, rows, vouches):
    """0.95 ** 117 is the first power under 0.0025."""
    model, texts, _ = questions
    texts = [texts[row] for row in shiwake.suggest(None, texts, rows)]  # No two are copies.
    report = shiwake.evaluate(model, texts, model.predict(texts))
    assert (report["coverage"][2]["min_confidence"] is not None) == vouches


def test_with_several_labels_a_threshold_counts_every_label_given(corpus):
    texts, labels = corpus("massive-en", rows=2_000)
    labels = [label.split("_") for label in labels]
    model = TextClassifier("fast").fit(texts[::2], labels[::2])
    level = shiwake.evaluate(model, texts[1::2], labels[1::2])["coverage"][1]
    results = model.classify_many(texts[1::2], level["min_confidence"])
    pairs = zip(results, labels[1::2], strict=True)
    assert level["achieved"] == np.mean([x in truth for each, truth in pairs for x in each.labels])
    assert level["accepted"] == np.mean([bool(each.labels) for each in results])


@pytest.fixture(scope="module")
def pools(corpus):
    texts, labels = corpus("trec", rows=400)
    lists = [[label, "what"][: 1 + ("What" in x)] for x, label in zip(texts, labels, strict=True)]
    # A tree gives few distinct probabilities, and so many ties.
    settings = TextClassifier("fast", classifier="decision-tree").get_params(deep=False)
    return [
        (TextClassifier(**settings).fit(texts[:200], each[:200]), texts[200:], each[200:])
        for each in (labels, lists)
    ]


@given(st.lists(st.integers(0, 199), min_size=2), st.booleans(), st.sampled_from([20, 10_000]))
def test_metrics_of_probabilities_equal_scikit_learns(pools, rows, several, block):
    model, texts, labels = pools[several]
    texts, labels = [texts[row] for row in rows], [labels[row] for row in rows]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("shiwake.evaluation.probability_metrics.BLOCK", block)
        report = shiwake.evaluate(model, texts, labels)
    lists, scores = labels if several else [[x] for x in labels], model.predict_proba(texts)
    truth = MultiLabelBinarizer(classes=model.classes_).fit_transform(lists)
    columns = list(zip(truth.T, scores.T, strict=True))
    precisions = [metrics.average_precision_score(*each) for each in columns if each[0].any()]
    areas = [metrics.roc_auc_score(*each) for each in columns if np.ptp(each[0])]
    assert [x["average_precision"] for x in report["classes"] if x["rows"]] == pytest.approx(
        precisions
    )
    assert report["average_precision"] == pytest.approx(np.mean(precisions))
    assert report["roc_auc"] == (pytest.approx(np.mean(areas)) if areas else None)
    if several:
        assert report["log_loss"] == pytest.approx(metrics.log_loss(truth.ravel(), scores.ravel()))
        return
    options = {"labels": model.classes_}
    assert report["log_loss"] == pytest.approx(metrics.log_loss(labels, scores, **options))
    for k in (2, 3, 5):
        expected = metrics.top_k_accuracy_score(labels, scores, k=k, **options)
        assert report[f"top_{k}_accuracy"] == pytest.approx(expected)


def test_a_label_that_was_never_learned_has_no_probability(questions, report):
    model, texts, labels = questions
    scores = np.pad(model.predict_proba(texts), ((0, 0), (0, 1)))
    truth = np.array(labels)[:, None] == [*model.classes_, "NEW"]
    assert report["roc_auc"] == pytest.approx(metrics.roc_auc_score(truth, scores))
    assert report["log_loss"] == pytest.approx(metrics.log_loss(truth, scores))
    expected = metrics.average_precision_score(truth, scores)
    assert report["average_precision"] == pytest.approx(expected)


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
