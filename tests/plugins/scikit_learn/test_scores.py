"""The scores equal scikit-learn's, or a calculation by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import naive_bayes, neighbors, svm, tree

from .estimators import ESTIMATORS, FEW, QUICK, fitted, make, sample, scores


@pytest.mark.parametrize(("n_labels", "is_dense"), [(2, False), (2, True), (5, False), (5, True)])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        *[
            (name, options)
            for name, options in QUICK.items()
            if name not in {"svm", "nearest-mean"}
        ],
        ("sklearn-multinomial-nb", {"alpha": 0.1, "fit_prior": False}),
        ("sklearn-gaussian-nb", {"var_smoothing": 0.1}),
        ("logistic-regression", {"C": 1.5, "class_weight": "balanced"}),
        ("logistic-regression", {"l1_ratio": 1, "solver": "saga", "tol": 0.01}),
        ("linear-svm", {"fit_intercept": False, "loss": "hinge"}),
        ("linear-svm", {"multi_class": "crammer_singer"}),
        ("svm", {"break_ties": True, "C": 0.9}),
        ("svm", {"break_ties": True, "kernel": "linear"}),
        ("svm", {"break_ties": True, "kernel": "poly", "degree": 2, "coef0": 1, "gamma": 0.3}),
        ("svm", {"break_ties": True, "kernel": "sigmoid", "gamma": "auto"}),
        ("knn", {"metric": "euclidean", "n_neighbors": 3}),
        ("knn", {"weights": "uniform", "n_neighbors": 4}),
        ("decision-tree", {"max_leaf_nodes": 6, "criterion": "entropy"}),
        ("decision-tree", {"ccp_alpha": 0.02}),
        ("bagging", {"max_features": 0.5, "bootstrap_features": True, "max_samples": 4}),
        ("random-forest", {"max_depth": 3, "class_weight": "balanced_subsample", **FEW}),
        ("adaboost", {"learning_rate": 0.5, **FEW}),
        ("gradient-boosting", {"subsample": 0.7, "learning_rate": 0.3, **FEW}),
    ],
)
@pytest.mark.filterwarnings("ignore:Using the fractional value")
def test_scores_and_labels_equal_scikit_learn(name, options, n_labels, is_dense):
    (rows, labels), (unseen, _) = sample(n_labels), sample(n_labels, seed=1)
    if is_dense:
        rows, unseen = rows.toarray(), unseen.toarray()
    ours = make(name, **options).fit(rows, labels)
    their_rows, their_unseen = rows, unseen
    if name == "sklearn-gaussian-nb" and not is_dense:
        their_rows, their_unseen = rows.toarray(), unseen.toarray()
    theirs = ESTIMATORS[name](**options).fit(their_rows, labels)
    assert_allclose(scores(ours, unseen), scores(theirs, their_unseen), atol=1e-9)
    assert_array_equal(ours.predict(unseen), theirs.predict(their_unseen))


@pytest.mark.parametrize("name", [n for n in ESTIMATORS if n not in {"knn", "nearest-mean"}])
def test_sample_weights_reach_the_estimator(name):
    rows, labels = sample(3)
    rows, weights = rows.toarray(), np.arange(len(labels)) % 7 / 2
    options = {"break_ties": True} if name == "svm" else QUICK[name]
    ours = make(name, **options).fit(rows, labels, sample_weight=weights)
    with np.errstate(divide="ignore"):
        theirs = ESTIMATORS[name](**options).fit(rows, labels, sample_weight=weights)
    assert_allclose(scores(ours, rows), scores(theirs, rows), atol=1e-9)


def test_the_highest_svm_score_wins_even_when_votes_tie():
    (rows, labels), (unseen, _) = sample(7), sample(7, 600, seed=1)
    theirs = svm.SVC(C=10).fit(rows, labels)
    their_scores, expected = theirs.decision_function(unseen), theirs.predict(unseen)
    tied = their_scores.argmax(axis=1) != expected
    assert tied.any()
    our_scores = make("svm", C=10).fit(rows, labels).decision_function(unseen)
    assert_array_equal(our_scores.argmax(axis=1), expected)
    assert_allclose(our_scores[~tied], their_scores[~tied], atol=1e-9)


@pytest.mark.parametrize("n_labels", [2, 5])
def test_nearest_mean_equals_nearest_centroid(n_labels):
    (rows, labels), (unseen, _) = sample(n_labels), sample(n_labels, seed=1)
    theirs = neighbors.NearestCentroid().fit(rows, labels)
    assert_array_equal(fitted("nearest-mean", n_labels).predict(unseen), theirs.predict(unseen))


def test_weighted_nearest_mean_on_paper():
    rows = np.array([[0.0], [4.0], [10.0]])
    model = make("nearest-mean").fit(rows, np.array([0, 0, 1]), np.array([1.0, 3.0, 2.0]))
    # The means are 3 and 10, so 6 is 3 from one and 4 from the other.
    assert_allclose(model.decision_function(np.array([[6.0]])), [[36 - 9, 36 - 16]])


@pytest.mark.parametrize(
    ("name", "options"), [("bagging", FEW), ("adaboost", FEW), ("adaboost", {"n_estimators": 1})]
)
def test_growth_options_reach_the_trees_of_an_ensemble(name, options):
    rows, labels = sample(3)
    theirs = ESTIMATORS[name](tree.DecisionTreeClassifier(max_depth=3), **options).fit(rows, labels)
    ours = make(name, max_depth=3, **options).fit(rows, labels)
    assert_allclose(scores(ours, rows), scores(theirs, rows), atol=1e-9)


def test_exponential_loss_equals_scikit_learn():
    rows, labels = sample(2)
    ours = make("gradient-boosting", loss="exponential", **FEW).fit(rows, labels)
    theirs = ESTIMATORS["gradient-boosting"](loss="exponential", **FEW).fit(rows, labels)
    assert_allclose(scores(ours, rows), scores(theirs, rows), atol=1e-9)


@given(arrays(float, (12, 3), elements=st.floats(-2, 2)), st.sampled_from([-1e-9, 0, 1e-9]))
def test_a_tree_agrees_with_scikit_learn_on_its_own_thresholds(rows, nudge):
    labels = np.arange(12) % 3
    theirs = ESTIMATORS["decision-tree"]().fit(rows, labels)
    edges = np.tile(theirs.tree_.threshold[:, None] + nudge, 3)
    ours = make("decision-tree").fit(rows, labels)
    assert_array_equal(ours.predict_proba(edges), theirs.predict_proba(edges))


def test_gaussian_fitted_in_slices_equals_one_fit():
    rows = sparse.random(300, 8_000, density=0.01, format="csr", rng=0)
    rows.data[rows.indices == 7_999] *= 9
    labels = np.arange(300) % 3
    ours = make("sklearn-gaussian-nb").fit(rows, labels)
    theirs = naive_bayes.GaussianNB().fit(rows.toarray(), labels)
    assert_allclose(scores(ours, rows), scores(theirs, rows.toarray()), rtol=1e-9)


@pytest.mark.parametrize("n_labels", [2, 3])
@pytest.mark.parametrize(
    "name", ["sklearn-multinomial-nb", "logistic-regression", "linear-svm", "nearest-mean"]
)
def test_linear_weights_give_the_scores(name, n_labels):
    rows, _ = sample(n_labels, seed=1)
    model = fitted(name, n_labels)
    expected = model.decision_function(rows)
    columns = expected.T if expected.ndim == 2 else [-expected / 2, expected / 2]
    for column, wanted in enumerate(columns):
        weights, bias = model.linear_weights(column)
        assert_allclose(rows @ weights + bias, wanted, atol=1e-12)


def test_only_linear_scores_have_linear_weights():
    assert hasattr(make("svm", kernel="linear").fit(*sample(2)), "linear_weights")
    assert not hasattr(make("svm", kernel="linear").fit(*sample(3)), "linear_weights")
    assert not hasattr(fitted("svm", 2), "linear_weights")
    assert not hasattr(fitted("sklearn-gaussian-nb"), "linear_weights")


@pytest.mark.parametrize(
    "name",
    [
        "logistic-regression",
        "decision-tree",
        "bagging",
        "random-forest",
        "adaboost",
        "gradient-boosting",
    ],
)
def test_the_empty_columns_of_a_hashed_matrix_change_nothing(name):
    (rows, labels), (new, _) = sample(3), sample(3, seed=1)

    def spread(matrix):
        return sparse.csr_matrix((matrix.data, 7 + 50 * matrix.indices, matrix.indptr), (80, 2000))

    expected = ESTIMATORS[name](**QUICK[name]).fit(rows, labels)
    model = make(name, **QUICK[name]).fit(spread(rows), labels)
    assert_allclose(scores(model, spread(new)), scores(expected, new), atol=1e-9)
