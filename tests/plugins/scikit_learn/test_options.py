"""Options and data that cannot work are refused by name."""

import inspect

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import svm, tree

import shiwake

from .estimators import ESTIMATORS, each_classifier, fitted, make, sample, scores


def test_knn_does_not_pretend_to_take_weights():
    assert "sample_weight" not in inspect.signature(make("knn").fit).parameters


@pytest.mark.parametrize(
    ("labels", "key"), [(np.array(["z", "a"], object), "z"), ([9, 5], 9), ([9, 5], "9")]
)
def test_class_weight_is_keyed_by_the_real_labels(labels, key):
    rows, numbers = sample(2)
    ours = make("logistic-regression", class_weight={key: 5}).fit(rows, np.take(labels, numbers))
    theirs = ESTIMATORS["logistic-regression"](class_weight={1: 5}).fit(rows, 1 - numbers)
    assert_allclose(scores(ours, rows), scores(theirs, rows))


@each_classifier
def test_every_option_on_offer_is_one_of_scikit_learns(name):
    with pytest.raises(shiwake.SettingsError) as refusal:
        make(name, colour="red")
    offered = str(refusal.value).partition("Its options are: ")[2].rstrip(".").split(", ")
    known = ESTIMATORS[name]().get_params()
    if "estimator" in known:
        known |= tree.DecisionTreeClassifier().get_params()
    assert set(offered) <= set(known)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("random-forest", {"n_estimator": 5}, "Did you mean 'n_estimators'"),
        ("svm", {"kernel": "precomputed"}, "'rbf' or 'sigmoid', not 'precomputed'"),
        ("svm", {"probability": True}, "no option 'probability'"),
        ("knn", {"weights": abs}, "'distance' or 'uniform'"),
        ("nearest-mean", {"metric": "manhattan"}, "must be 'euclidean'"),
        ("bagging", {"estimator": svm.SVC()}, "no option 'estimator'"),
    ],
)
def test_options_that_cannot_work_are_refused_at_once(name, options, message):
    with pytest.raises(shiwake.SettingsError, match=message):
        make(name, **options)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("logistic-regression", {"C": -1}, "'C' parameter"),
        ("logistic-regression", {"l1_ratio": 1}, "lbfgs"),
        ("linear-svm", {"class_weight": {"spam": 2}}, "'spam', which is not one of the labels"),
        ("knn", {"n_neighbors": "many"}, "'n_neighbors' parameter"),
        ("adaboost", {"max_depth": -1}, "'max_depth' parameter"),
        ("sklearn-multinomial-nb", {"class_prior": [0, 1]}, "not finite"),
        ("sklearn-gaussian-nb", {"priors": [0, 1]}, "is zero"),
    ],
)
def test_bad_values_are_named_by_fit(name, options, message):
    with pytest.raises(shiwake.SettingsError, match=message):
        make(name, **options).fit(*sample(2))


def test_unusable_data_is_named():
    rows, labels = sample(2)
    with pytest.raises(shiwake.NotFittedError):
        make("svm").predict(rows)
    with pytest.raises(shiwake.DataError, match="two labels"):
        make("svm").fit(rows, labels * 0)
    with pytest.raises(shiwake.DataError, match="cannot learn 0"):
        make("svm").fit(rows, labels, sample_weight=labels * 1.0)
    with pytest.raises(shiwake.DataError, match="NaN"):
        make("svm").fit(rows * np.nan, labels)
    with pytest.raises(shiwake.DataError, match="5 features, not 20"):
        fitted("svm").predict(rows[:, :5])
