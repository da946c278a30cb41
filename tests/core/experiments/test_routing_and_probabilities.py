"""What `compare` says of probabilities, and of the rows that each candidate can route."""

import numpy as np
import pytest
from sklearn import metrics

import shiwake
from shiwake import TextClassifier

CANDIDATES = {"tree": {"preset": "fast", "classifier": "decision-tree"}, "fast": "fast"}


@pytest.fixture(scope="module")
def data(corpus):
    return corpus("trec", rows=1_000), corpus("trec", "test")


@pytest.mark.parametrize("metric", ["log_loss", "roc_auc", "average_precision", "top_2_accuracy"])
def test_candidates_can_be_ranked_by_their_probabilities(data, metric):
    comparison = shiwake.compare(CANDIDATES, *data[0], metric=metric)
    assert comparison.best == "fast"
    assert comparison.results["tree"].p_value < 0.05
    assert "no better than the baseline" not in str(comparison)


def test_the_figures_for_one_label_are_scikit_learns(data):
    model, (texts, labels) = TextClassifier("fast").fit(*data[0]), data[1]
    texts, labels = (np.array(each)[~model.has_seen(data[1][0])] for each in (texts, labels))
    comparison = shiwake.compare(
        {"a": model, "b": model}, texts, labels, positive="LOC", metric="roc_auc"
    )
    scores, result = model.predict_proba(texts), comparison.results["b"]
    pair = labels == "LOC", scores[:, model.classes_.tolist().index("LOC")]
    assert result.mean["average_precision"] == pytest.approx(metrics.average_precision_score(*pair))
    assert result.mean["roc_auc"] == pytest.approx(metrics.roc_auc_score(*pair))
    assert result.mean["log_loss"] == pytest.approx(metrics.log_loss(labels, scores))
    assert result.p_value == 1
    losses = -np.log(scores[labels[:, None] == model.classes_])
    assert result.spread["log_loss"] == pytest.approx(losses.std() / len(losses) ** 0.5, rel=0.5)


def test_a_candidate_routes_by_its_own_promise_in_each_fold(data, without_copies):
    rows = without_copies(*data[0])
    promising = {"preset": "fast", "precision": 0.85, "recall": {"LOC": 0.6}}
    comparison = shiwake.compare({"own": promising, "plain": "fast"}, *rows)
    (texts, labels), folds = map(np.array, rows), np.array(comparison.row_folds)
    right = []
    for held in (folds == fold for fold in range(5)):
        model = TextClassifier(**promising).fit(texts[~held], labels[~held])
        pairs = zip(model.classify_many(texts[held]), labels[held], strict=True)
        right += [result.label == label for result, label in pairs if result.labels]
    expected = {"precision": 0.85, "accepted": len(right) / len(texts), "achieved": np.mean(right)}
    assert comparison.results["own"].routing == pytest.approx(expected)
    assert f"{expected['accepted']:.1%}" in str(comparison)
    plain = comparison.results["plain"]
    assert plain.routing.items() < plain.evaluation["coverage"][2].items()
