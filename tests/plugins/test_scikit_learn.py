import functools
import inspect
import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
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


def peak_memory(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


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


def test_knn_does_not_pretend_to_take_weights():
    assert "sample_weight" not in inspect.signature(make("knn").fit).parameters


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


@pytest.mark.parametrize("name", ["nearest-mean", "sklearn-gaussian-nb"])
def test_fitting_does_not_make_the_matrix_dense(name):
    rows = sparse.eye(2_000, 15_000, format="csr")  # 240 MB if dense
    assert peak_memory(lambda: make(name).fit(rows, np.arange(2_000) % 2)) < 80e6


@pytest.mark.parametrize("name", ["knn", "svm", "random-forest"])
def test_a_large_batch_is_scored_in_bounded_memory(name):
    rows = sparse.random(1_000, 20_000, density=0.001, format="csr", rng=0)
    model = make(name, **QUICK[name]).fit(rows, np.arange(1_000) % 2)
    batch, results = sparse.vstack([rows] * 20, format="csr"), []
    # One number for each row and example would take 160 MB.
    assert peak_memory(lambda: results.append(scores(model, batch))) < 120e6
    assert_allclose(results[0][-1_000:], scores(model, rows), atol=1e-9)


@each_classifier
@pytest.mark.parametrize(
    "labels",
    [
        np.array(["c", "a", "b"], object),
        np.array([7, -1]),
        np.array([0.5, 0.25]),
        np.array([True, False]),
    ],
)
def test_one_example_a_label_is_enough(name, labels):
    rows = sparse.eye(len(labels), format="csr")
    options = {"n_estimators": 25} if QUICK[name] else {}
    model = restored(name, make(name, **options).fit(rows, labels).get_state())
    assert_array_equal(model.predict(rows), labels, strict=True)


def test_many_labels_with_one_example_each_give_no_warning():
    rows, labels = sparse.eye(30, format="csr"), np.arange(30)
    assert_array_equal(make("linear-svm").fit(rows, labels).predict(rows), labels)


@each_classifier
def test_the_same_seed_gives_the_same_state(name):
    again = make(name, n_jobs=2, **QUICK[name]).fit(*sample(3))
    assert pickle.dumps(again.get_state()) == pickle.dumps(fitted(name).get_state())


def test_another_seed_gives_another_forest():
    rows, labels = sample(3)
    other = make("random-forest", random_state=1, **FEW).fit(rows, labels)
    assert not np.allclose(scores(other, rows), scores(fitted("random-forest"), rows))


@each_classifier
def test_batches_of_any_size_and_either_layout_agree(name):
    rows, _ = sample(3, seed=1)
    model = fitted(name)
    expected = scores(model, rows)
    assert_allclose(scores(model, rows.toarray()), expected, atol=1e-9)
    assert_allclose(scores(model, sparse.csr_array(rows[:1])), expected[:1], atol=1e-9)
    assert scores(model, rows[:0]).shape == (0, 3)
    assert np.isfinite(scores(model, rows * 0)).all()


def test_loading_and_predicting_do_not_import_scikit_learn():
    rows, _ = sample(3, seed=1)
    cases = [(n, QUICK[n], fitted(n).get_state(), fitted(n).predict(rows)) for n in ESTIMATORS]
    program = """
import pickle, sys, shiwake
registry = shiwake.Registry()
assert "scipy" not in sys.modules
rows, cases = pickle.load(sys.stdin.buffer)
for name, options, state, expected in cases:
    model = registry.find("classifier", name).factory(**options)
    model.set_state(state)
    assert (model.predict(rows) == expected).all(), name
assert "sklearn" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], input=pickle.dumps((rows, cases)), check=True)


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


def damaged(array):
    """Versions of an array that no sound state holds."""
    yield "text"
    if sparse.issparse(array):
        stray = array.copy()
        stray.indices[0] = array.shape[1]
        yield from (stray, array[:, :-1], array * np.nan)
    else:
        yield array[..., None]
        yield array.astype(complex)
        yield array * np.nan if array.dtype.kind == "f" else array + 10**6
        yield array.astype(object) if array.dtype.kind == "f" else array - 10**6


@pytest.mark.parametrize("name", ["linear-svm", "sklearn-gaussian-nb", "svm", "knn", "bagging"])
def test_damage_to_any_part_of_the_state_is_refused(name):
    state = fitted(name).get_state()
    parts = state["arrays"]
    changes = [{"classes": [0, 1]}, {"classes": [2, 1, 0]}, {"form": "other"}, {"arrays": {}}]
    for key, part in parts.items():
        if hasattr(part, "shape"):
            changes += [{"arrays": parts | {key: bad}} for bad in damaged(part)]
        elif not isinstance(part, bool):
            changes += [{"arrays": parts | {key: bad}} for bad in (None, np.nan, [part])]
    for change in changes:
        with pytest.raises(ValueError, match="not the state of a fitted"):
            restored(name, state | change)


@pytest.mark.parametrize("children", [(0, 0), (1, 0), (1, -1)])
def test_a_tree_that_could_loop_is_refused(children):
    state = pickle.loads(pickle.dumps(fitted("decision-tree").get_state()))
    state["arrays"]["children"][0] = children
    with pytest.raises(ValueError, match="after its parent"):
        restored("decision-tree", state)


@each_classifier
def test_a_saved_model_classifies_text_as_before(name, tmp_path):
    texts = [f"{topic} number{n}" for topic in ("parcel", "invoice", "login") for n in range(8)]
    labels = [text.split()[0].upper() for text in texts]
    model = shiwake.TextClassifier(classifier=(name, QUICK[name])).fit(texts, labels)
    model.save(tmp_path / "model")
    loaded = shiwake.load(tmp_path / "model")
    assert loaded.predict(texts).tolist() == labels
    assert_array_equal(loaded.predict_proba(texts), model.predict_proba(texts))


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


def test_the_scores_of_a_short_batch_are_the_same_on_any_number_of_cores(corpus, tmp_path):
    texts, labels = corpus("trec", rows=3_001)
    model = shiwake.TextClassifier(
        vectorizer=("tfidf", {"max_features": 300}), classifier="svm", validate=False
    )
    model.fit(texts[:300], labels[:300]).save(tmp_path / "model")
    one, two = (shiwake.load(tmp_path / "model", n_jobs=n).predict_proba(texts) for n in (1, 2))
    assert (one == two).all()
