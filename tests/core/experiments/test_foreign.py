"""The user's own estimator is scored as scikit-learn scores it."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score, log_loss, roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier, PredefinedSplit, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import label_binarize
from sklearn.svm import LinearSVC

import shiwake


def on_text(classifier):
    return make_pipeline(TfidfVectorizer(lowercase=False), classifier)


@pytest.mark.parametrize("classifier", [LogisticRegression(), LinearSVC(random_state=0)])
def test_in_folds_it_scores_as_in_cross_val_score(english, without_copies, classifier):
    data, mine = without_copies(*english), on_text(classifier)
    comparison = shiwake.compare({"mine": mine, "fast": "fast"}, *data, folds=3)
    expected = cross_val_score(mine, *data, cv=PredefinedSplit(comparison.row_folds))
    assert comparison.results["mine"].fold_scores["accuracy"] == pytest.approx(expected)
    assert not hasattr(mine, "classes_")
    assert "mine" in str(comparison)


def test_its_own_threshold_and_probabilities_stand(english):
    texts, labels = english[0], [int(label == "billing") for label in english[1]]
    mine = FixedThresholdClassifier(on_text(LogisticRegression()), threshold=0.27)
    fitted, test = clone(mine).fit(texts[:60], labels[:60]), (texts[60:], labels[60:])
    predicted, probabilities = fitted.predict(test[0]), fitted.predict_proba(test[0])
    assert (predicted != probabilities.argmax(axis=1)).any()
    both = shiwake.compare({"new": mine, "old": fitted}, texts[:60], labels[:60], test=test)
    for scores in shiwake.evaluate(fitted, *test), *(x.evaluation for x in both.results.values()):
        assert scores["accuracy"] == pytest.approx(accuracy_score(test[1], predicted))
        assert scores["log_loss"] == pytest.approx(log_loss(test[1], probabilities))
        assert scores["roc_auc"] == pytest.approx(
            roc_auc_score(test[1], probabilities[:, 1]), abs=0.01
        )
    assert "No fingerprints of training rows were kept by 'old'" in " ".join(both.notes)


@pytest.mark.parametrize(
    "classifier", [OneVsRestClassifier(LinearSVC()), RandomForestClassifier(9, random_state=0)]
)
def test_it_may_give_several_labels(english, classifier):
    texts, flags = english[0], label_binarize(english[1], classes=sorted(set(english[1])))
    fitted, test = on_text(clone(classifier)).fit(texts[:60], flags[:60]), (texts[60:], flags[60:])
    expected = f1_score(test[1], fitted.predict(test[0]), average="micro")
    assert shiwake.evaluate(fitted, *test)["micro_f1"] == pytest.approx(expected)
    comparison = shiwake.compare({"mine": on_text(classifier)}, texts[:60], flags[:60], test=test)
    assert comparison.results["mine"].evaluation["micro_f1"] == pytest.approx(expected)


def test_it_needs_no_library_and_gets_the_raw_text():
    class Shouting:
        classes_ = ("loud", "calm")

        def predict(self, texts):
            return ["loud" if text.isupper() else "calm" for text in texts]

    assert shiwake.evaluate(Shouting(), ["HELP", "help"], ["loud", "calm"])["accuracy"] == 1


def test_an_error_says_what_it_needs(english):
    with pytest.raises(shiwake.SettingsError, match=r"'bare'.*list of raw texts"):
        shiwake.compare({"bare": LogisticRegression()}, *english)
    with pytest.raises(shiwake.NotFittedError, match="fitted"):
        shiwake.evaluate(on_text(LinearSVC()), *english)
    with pytest.raises(shiwake.SettingsError, match="predict takes raw texts"):
        shiwake.evaluate(TfidfVectorizer(), *english)
    coded = on_text(LinearSVC()).fit(english[0], np.unique(english[1], return_inverse=True)[1])
    with pytest.raises(shiwake.DataError, match="knows none"):
        shiwake.compare({"coded": coded}, *english)
