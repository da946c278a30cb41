"""The classifiers that scikit-learn fits, their estimators, and rows for both."""

import functools

import numpy as np
import pytest
from scipy import sparse
from sklearn import ensemble, linear_model, naive_bayes, neighbors, svm, tree

import shiwake

REGISTRY = shiwake.Registry()
SEED = {"random_state": 0}
FEW = {"n_estimators": 8}


def logistic_regression(C=10, solver="lbfgs", **options):
    estimator = linear_model.LogisticRegression(max_iter=1000, solver=solver, **SEED, **options)
    strength = {"alpha": 1 / C} if "alpha" in estimator.get_params() else {"C": C}
    return estimator.set_params(**strength)


# Each classifier's estimator, with the defaults that the manual gives.
ESTIMATORS = {
    "sklearn-multinomial-nb": naive_bayes.MultinomialNB,
    "sklearn-gaussian-nb": naive_bayes.GaussianNB,
    "logistic-regression": logistic_regression,
    "linear-svm": functools.partial(svm.LinearSVC, max_iter=10_000, **SEED),
    "svm": svm.SVC,
    "knn": functools.partial(neighbors.KNeighborsClassifier, metric="cosine", weights="distance"),
    "nearest-mean": neighbors.NearestCentroid,
    "decision-tree": functools.partial(tree.DecisionTreeClassifier, **SEED),
    "bagging": functools.partial(ensemble.BaggingClassifier, **SEED),
    "random-forest": functools.partial(ensemble.RandomForestClassifier, **SEED),
    "adaboost": functools.partial(ensemble.AdaBoostClassifier, n_estimators=200, **SEED),
    "gradient-boosting": functools.partial(ensemble.GradientBoostingClassifier, **SEED),
}
QUICK = {name: FEW if hasattr(new(), "n_estimators") else {} for name, new in ESTIMATORS.items()}
each_classifier = pytest.mark.parametrize("name", ESTIMATORS)


def make(name, **options):
    return REGISTRY.find("classifier", name).factory(**options)


def sample(n_labels, n_rows=80, seed=0):
    random = np.random.default_rng(seed)
    labels = np.arange(n_rows) % (n_labels + 1) % n_labels
    present = random.random((n_rows, 20)) < 0.4 + 0.3 * (
        np.arange(20) % n_labels == labels[:, None]
    )
    return sparse.csr_matrix(random.random((n_rows, 20)) * present), labels


@functools.cache
def fitted(name, n_labels=3):
    return make(name, **QUICK[name]).fit(*sample(n_labels))


def scores(model, rows):
    for method in ("predict_joint_log_proba", "decision_function", "predict_proba"):
        if hasattr(model, method):
            return getattr(model, method)(rows)
    raise AssertionError(f"{model} gives no scores")


def restored(name, state):
    model = make(name)
    model.set_state(state)
    return model
