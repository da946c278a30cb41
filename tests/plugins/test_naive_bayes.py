import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import naive_bayes as theirs
from sklearn.feature_extraction.text import TfidfVectorizer

import shiwake

REGISTRY = shiwake.Registry()
NAMES = ["multinomial-nb", "complement-nb", "gaussian-nb"]
each_variant = pytest.mark.parametrize("name", NAMES)


def make(name, **options):
    return REGISTRY.find("classifier", name).factory(**options)


def counts(n_labels=3, n_rows=60):
    random = np.random.default_rng(0)
    labels = np.arange(n_rows) % (n_labels + 1) % n_labels
    rates = random.gamma(0.4, size=(n_labels, 25))
    return sparse.csr_matrix(random.poisson(rates[labels]).astype(float)), labels


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n_labels", [2, 5])
@pytest.mark.parametrize(
    ("name", "options", "reference"),
    [
        ("multinomial-nb", {}, theirs.MultinomialNB()),
        ("multinomial-nb", {"alpha": 0.1}, theirs.MultinomialNB(alpha=0.1)),
        ("multinomial-nb", {"fit_prior": False}, theirs.MultinomialNB(fit_prior=False)),
        ("complement-nb", {}, theirs.ComplementNB()),
        ("complement-nb", {"alpha": 3, "norm": True}, theirs.ComplementNB(alpha=3, norm=True)),
    ],
)
def test_counting_variants_equal_scikit_learn(name, options, reference, n_labels, weighted):
    rows, labels = counts(n_labels)
    weights = np.linspace(0, 3, len(labels)) if weighted else None
    ours = make(name, **options).fit(rows, labels, sample_weight=weights)
    reference.fit(rows, labels, sample_weight=weights)
    assert_allclose(ours.decision_function(rows), reference.predict_joint_log_proba(rows))
    assert_allclose(ours.predict_log_proba(rows), reference.predict_log_proba(rows), 0, 1e-9)
    assert_allclose(ours.predict_proba(rows), reference.predict_proba(rows))
    assert_array_equal(ours.predict(rows), reference.predict(rows))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n_labels", [2, 5])
def test_textbook_gaussian_equals_scikit_learn(n_labels, weighted):
    random = np.random.default_rng(0)
    labels = np.arange(200) % n_labels
    rows = random.normal(labels[:, None], 2, (200, 6))
    weights = random.uniform(0, 2, 200) if weighted else None
    ours = make("gaussian-nb", textbook=True).fit(rows, labels, sample_weight=weights)
    reference = theirs.GaussianNB().fit(rows, labels, sample_weight=weights)
    assert_allclose(ours.decision_function(rows), reference.predict_joint_log_proba(rows))
    assert_allclose(ours.predict_log_proba(rows), reference.predict_log_proba(rows), 0, 1e-6)


def test_textbook_gaussian_equals_scikit_learn_on_real_text(corpus):
    texts, labels = corpus("imdb-4k", rows=200)
    rows = TfidfVectorizer().fit_transform(texts)
    ours = make("gaussian-nb", textbook=True).fit(rows[::2], labels[::2])
    reference = theirs.GaussianNB().fit(rows[::2].toarray(), labels[::2])
    # These reach -1e10, where neighbouring floats are more than 1e-6 apart.
    expected = reference.predict_log_proba(rows.toarray())
    assert_allclose(ours.predict_log_proba(rows), expected, rtol=1e-9, atol=1e-6)


def test_multinomial_on_paper():
    model = make("multinomial-nb").fit([[2, 0], [1, 1], [0, 3]], ["a", "a", "b"])
    expected = [2 / 3 * (4 / 6) ** 2 * (2 / 6), 1 / 3 * (1 / 5) ** 2 * (4 / 5)]
    assert_allclose(model.decision_function([[2, 1]]), np.log([expected]))


@pytest.mark.parametrize(
    ("options", "variances"),
    [({}, [2.5 + 6.5, 2.5 + 6.5]), ({"pooling": 0.5, "floor": 2}, [1.75 + 13, 3.25 + 13])],
)
def test_gaussian_on_paper(options, variances):
    # The means are 1 and 5, the variances 1 and 4, and the variance of all four rows 6.5.
    model = make("gaussian-nb", **options).fit([[0], [2], [3], [7]], ["a", "a", "b", "b"])
    variances = np.array(variances)
    densities = np.exp(-np.array([1, 9]) / (2 * variances)) / np.sqrt(2 * np.pi * variances)
    assert_allclose(model.decision_function([[2]]), np.log([densities / 2]))


@pytest.mark.parametrize("options", [{}, {"textbook": True}])
def test_gaussian_falls_back_on_priors_when_nothing_varies(options):
    model = make("gaussian-nb", **options).fit([[0.1, 0]] * 3, ["a", "b", "b"])
    assert_allclose(model.predict_proba([[0.1, 0]]), [[1 / 3, 2 / 3]], atol=1e-6)


@each_variant
def test_a_100_000_word_document_does_not_underflow(name):
    model = make(name).fit([[5, 1], [1, 5]], ["a", "b"])
    document = [[40_000, 60_000]]
    assert np.isfinite(model.predict_log_proba(document)).all()
    assert_allclose(model.predict_proba(document), [[0, 1]])


@each_variant
@given(
    documents=st.lists(
        st.tuples(
            st.lists(st.integers(0, 4), min_size=1, max_size=6),
            st.sampled_from(["b", "a", "long", "猫"]),
            st.sampled_from([0.0, 0.5, 1.0, 3.0]),
        ),
        min_size=1,
        max_size=8,
    )
)
def test_one_document_at_a_time_equals_one_fit(name, documents):
    words, labels, weights = zip(*documents, strict=True)
    widths = np.maximum.accumulate([len(row) for row in words])
    rows = np.array([row + [0] * (widths[-1] - len(row)) for row in words], float)
    model = make(name)
    for row, width, label, weight in zip(rows, widths, labels, weights, strict=True):
        model.partial_fit(row[None, :width], [label], [weight])
        model.predict(row[None, :width])
    at_once = make(name).fit(sparse.csr_matrix(rows), labels, weights)
    assert model.classes_.tolist() == sorted(set(labels))
    assert_allclose(model.decision_function(rows), at_once.decision_function(rows))
    assert_allclose(model.predict_proba(rows).sum(axis=1), 1)


@each_variant
def test_a_weight_counts_as_that_many_copies(name):
    rows, labels = counts()
    weights = np.arange(len(labels)) % 4
    copies = np.repeat(np.arange(len(labels)), weights)
    weighted = make(name).fit(rows, labels, sample_weight=weights)
    repeated = make(name).fit(rows[copies], labels[copies])
    assert_allclose(weighted.decision_function(rows), repeated.decision_function(rows))


@each_variant
def test_fit_forgets_what_was_learned(name):
    model = make(name).fit(*counts()).fit(np.eye(2), ["x", "y"])
    assert model.predict(np.eye(2)).tolist() == ["x", "y"]


@each_variant
@pytest.mark.parametrize(
    "labels",
    [
        np.array(["b", "a"], object),
        np.array([7, -1]),
        np.array([0.5, 0.25]),
        np.array([1, 0], bool),
    ],
)
def test_one_example_a_label_survives_a_round_trip(name, labels):
    loaded = make(name)
    loaded.set_state(make(name).fit(np.eye(2), labels).get_state())
    assert_array_equal(loaded.predict(np.eye(2)), labels, strict=True)


@each_variant
def test_a_restored_model_goes_on_learning_alone(name):
    rows, labels = counts()
    original = make(name).fit(rows[:30], labels[:30])
    before = pickle.dumps(original.get_state())
    loaded = make(name)
    loaded.set_state(original.get_state())
    loaded.partial_fit(rows[30:], labels[30:])
    expected = make(name).fit(rows, labels).decision_function(rows)
    assert_allclose(loaded.decision_function(rows), expected)
    assert pickle.dumps(original.get_state()) == before


@each_variant
def test_threads_agree_on_a_model_not_yet_used(name):
    rows, labels = counts()
    expected = make(name).fit(rows, labels).decision_function(rows)
    model = pickle.loads(pickle.dumps(make(name).fit(rows, labels)))
    with ThreadPoolExecutor(8) as pool:
        for scores in pool.map(model.decision_function, [rows] * 16):
            assert_array_equal(scores, expected)


@each_variant
def test_rows_stay_sparse(name):
    rows = sparse.eye(5_000, 50_000, format="csr")  # 2 GB if dense
    model = make(name)
    tracemalloc.start()
    model.fit(rows, np.arange(5_000) % 2).predict(rows)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20e6


@pytest.mark.parametrize("name", NAMES[:2])
def test_linear_weights_give_the_scores(name):
    rows, labels = counts()
    model = make(name).fit(rows, labels)
    for column, scores in enumerate(model.decision_function(rows).T):
        weights, bias = model.linear_weights(column)
        assert_allclose(rows @ weights + bias, scores)


@pytest.mark.parametrize(
    ("name", "options", "culprit"),
    [
        ("multinomial-nb", {"alpha": 0}, "alpha"),
        ("multinomial-nb", {"fit_prior": "no"}, "fit_prior"),
        ("complement-nb", {"alpha": "1"}, "alpha"),
        ("gaussian-nb", {"floor": float("nan")}, "floor"),
        ("gaussian-nb", {"pooling": 2}, "pooling"),
        ("gaussian-nb", {"pooling": 0.5, "textbook": True}, "textbook"),
    ],
)
def test_bad_options_are_named(name, options, culprit):
    with pytest.raises(shiwake.SettingsError, match=culprit):
        make(name, **options)


@pytest.mark.parametrize(
    ("batch", "cause"),
    [
        (([[1, -1]], ["c"]), "Negative"),
        (([[1, np.nan]], ["c"]), "NaN"),
        (([[1]], ["c"]), "down from 2"),
        (([[1, 1]], ["c", "d"]), "one label"),
        (([[1, 1]], ["c"], [-1]), "weights"),
        (([[1, 1, 1]], [3]), "all text or all numbers"),
    ],
)
def test_a_refused_batch_leaves_the_model_as_it_was(batch, cause):
    model = make("multinomial-nb").fit(np.eye(2), ["a", "b"])
    before = pickle.dumps(model.get_state())
    with pytest.raises(shiwake.DataError, match=cause):
        model.partial_fit(*batch)
    assert pickle.dumps(model.get_state()) == before


def test_predicting_needs_a_fit_of_the_same_width():
    with pytest.raises(shiwake.NotFittedError):
        make("multinomial-nb").predict(np.eye(2))
    with pytest.raises(shiwake.DataError, match="3 features, not 2"):
        make("multinomial-nb").fit(np.eye(2), [0, 1]).predict(np.eye(3))


@pytest.mark.parametrize(
    "damage",
    [
        {"labels": [1, 0]},
        {"labels": [0, 1, 2]},
        {"labels": [0, "a"]},
        {"documents": np.array([1.0, -1.0])},
        {"documents": None},
        {"sums": np.ones((2, 2, 2))},
        {"sums": np.ones(2)},
        {"sums": np.ones((1, 2, 2), complex)},
        {"sums": np.full((1, 2, 2), np.nan)},
        {"sums": -np.ones((1, 2, 2))},
    ],
)
def test_unsound_state_is_refused(damage):
    state = make("multinomial-nb").fit(np.eye(2), [0, 1]).get_state()
    with pytest.raises(ValueError, match="naive Bayes"):
        make("multinomial-nb").set_state(state | damage)


def test_gaussian_defaults_suit_stems_and_tfidf(corpus):
    model = shiwake.TextClassifier("classic", classifier="gaussian-nb", validate=False)
    assert model.fit(*corpus("imdb-4k")).score(*corpus("imdb-4k", "test")) >= 0.81


@each_variant
def test_a_saved_model_gives_the_same_scores(name, tmp_path):
    texts = ["late parcel", "wrong invoice"]
    model = shiwake.TextClassifier(classifier=name).fit(texts, ["delivery", "billing"])
    model.save(tmp_path / "model")
    loaded = shiwake.load(tmp_path / "model")
    assert loaded.predict(["parcel", "invoice"]).tolist() == ["delivery", "billing"]
    assert_array_equal(loaded.decision_function(texts), model.decision_function(texts))
