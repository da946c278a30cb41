"""`TextClassifier` among scikit-learn's tools, and scikit-learn's estimators inside it."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC
from sklearn.utils.validation import check_is_fitted

import shiwake
from shiwake import TextClassifier


def test_a_clone_has_the_settings_and_has_learned_nothing(english):
    model = TextClassifier("fast", classifier=("nbsvm", {"C": 2}), registry=shiwake.Registry())
    check_is_fitted(model.fit(*english))
    twin = clone(model)
    assert is_classifier(twin)
    assert twin.get_params() == model.get_params()
    assert twin.get_params()["classifier__C"] == 2
    with pytest.raises(NotFittedError):
        check_is_fitted(twin)


def test_cross_validation_gives_what_a_loop_gives(english):
    texts, labels = map(np.array, english)
    expected = [
        TextClassifier("fast").fit(texts[train], labels[train]).score(texts[test], labels[test])
        for train, test in StratifiedKFold(3).split(texts, labels)
    ]
    assert cross_val_score(TextClassifier("fast"), *english, cv=3).tolist() == expected


@pytest.mark.parametrize("preset", ["fast", "classic"])
@pytest.mark.parametrize(
    ("scoring", "worst"), [("f1_macro", 0.5), ("neg_log_loss", -0.7), ("roc_auc_ovr", 0.7)]
)
def test_the_usual_scorers_work(english, preset, scoring, worst):
    texts, labels = english
    money_or_goods = [label in ("account", "billing") for label in labels]
    scores = cross_val_score(
        TextClassifier(preset), texts, money_or_goods, cv=2, scoring=scoring, error_score="raise"
    )
    assert scores.min() > worst


@pytest.mark.parametrize("classifier", [None, "logistic-regression", LinearSVC(random_state=0)])
def test_a_grid_search_reaches_the_classifiers_options(english, classifier):
    model = TextClassifier("fast", classifier=classifier, validate=False)
    search = GridSearchCV(model, {"classifier__C": [0.001, 10]}, cv=2, scoring="neg_log_loss")
    assert search.fit(*english).best_params_ == {"classifier__C": 10}
    assert search.best_estimator_.get_params()["classifier__C"] == 10
    assert model.classifier is classifier


@pytest.mark.parametrize("option", ["vectorizer__min_df", "vectorizer__max_features", "n_jobs"])
def test_a_grid_may_hold_numpy_integers(english, option):
    def scores(value):
        model = TextClassifier("fast").set_params(**{option: value})
        return model.fit(*english).decision_function(english[0])

    assert_array_equal(scores(np.int64(2)), scores(2))


def test_it_ends_a_pipeline_and_is_passed_the_weights():
    subjects = FunctionTransformer(lambda mails: [mail["subject"] for mail in mails])
    mails = [{"subject": "wine"}, {"subject": "wine"}]
    pipeline = make_pipeline(subjects, TextClassifier("fast"))
    for weights, winner in [([9, 1], "red"), ([1, 9], "white")]:
        pipeline.fit(mails, ["red", "white"], textclassifier__sample_weight=weights)
        assert pipeline.predict(mails).tolist() == [winner, winner]


@pytest.mark.parametrize("preset", ["default", "fast", "classic", "incremental"])
def test_a_pickled_model_gives_the_same_answers(tickets, preset):
    model = TextClassifier(preset).fit(*tickets)
    texts = ["my parcel is late", "荷物がまだ届きません"]
    assert pickle.loads(pickle.dumps(model)).classify_many(texts) == model.classify_many(texts)


@pytest.mark.parametrize("estimator", [RidgeClassifier(tol=1e-9), BernoulliNB(), GaussianNB()])
def test_a_foreign_estimator_answers_as_it_does_alone(english, estimator):
    texts, labels = english
    model = TextClassifier("fast", vectorizer="tfidf", classifier=estimator)
    model.fit(texts[:70], labels[:70])
    assert not hasattr(estimator, "classes_")

    tfidf = TfidfVectorizer(analyzer=model.analyze).fit(texts[:70])
    features = tfidf.transform(texts).toarray()
    alone = clone(estimator).fit(features[:70], labels[:70])
    assert_array_equal(model.predict(texts[70:]), alone.predict(features[70:]))
    assert_allclose(model.predict_proba(texts).sum(axis=1), 1)


@pytest.mark.parametrize(
    "classifier", [LogisticRegression, LogisticRegression(C=-1), (LogisticRegression(), {"c": 1})]
)
def test_a_mistake_with_a_foreign_estimator_is_our_error(english, classifier):
    with pytest.raises(shiwake.ShiwakeError):
        TextClassifier("fast", classifier=classifier).fit(*english)
