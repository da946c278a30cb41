"""The default classifier, and its solver against liblinear."""

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.svm import LinearSVC

import shiwake
from shiwake import Block, TextClassifier
from shiwake_plugins.nbsvm import simd
from shiwake_plugins.nbsvm.classifier import Nbsvm
from shiwake_plugins.nbsvm.solver import BIAS_VARIANCE

PLAIN, WEIGHTED, BAYES = np.eye(3).tolist()
# Weights too small to matter are dropped, which moves each score a little.
CLOSE = {"atol": 0.02, "rtol": 0}


@pytest.fixture(scope="module")
def questions(corpus):
    """Rows of unit length in six classes, which is more than the solver takes at once."""
    texts, labels = corpus("trec", rows=400)
    return TfidfVectorizer().fit_transform(texts), np.array(labels)


def nbsvm_scores(matrix, labels, sample_weight=None, **options):
    blocks = [Block.from_matrix(matrix)]
    return Nbsvm(tol=1e-9, **options).fit(blocks, labels, sample_weight).decision_function(blocks)


def liblinear_scores(matrix, labels, sample_weight=None, C=1):
    """Those of an SVM on rows that are scaled to unit length on average."""
    lengths = np.asarray(matrix.power(2).sum(axis=1)).ravel()
    scaled = matrix * np.average(lengths, weights=sample_weight) ** -0.5
    svm = LinearSVC(C=C, intercept_scaling=BIAS_VARIANCE**0.5, dual=False, tol=1e-9)
    return svm.fit(scaled, labels, sample_weight).decision_function(scaled)


@pytest.mark.parametrize("C", [0.1, 1, 10])
def test_the_plain_member_is_liblinears_svm(questions, C):
    expected = liblinear_scores(*questions, C=C)
    assert_allclose(nbsvm_scores(*questions, C=C, shares=PLAIN), expected, **CLOSE)


def test_two_labels_get_one_score_the_gap_between_their_svms(questions):
    matrix, labels = questions
    expected = 2 * liblinear_scores(matrix, labels == "HUM")
    assert_allclose(nbsvm_scores(matrix, labels == "HUM", shares=PLAIN), expected, **CLOSE)


def test_row_weights_are_liblinears_whatever_their_unit(questions):
    weights = np.random.default_rng(0).uniform(0.1, 5, len(questions[1]))
    expected = liblinear_scores(*questions, weights / weights.mean())
    assert_allclose(nbsvm_scores(*questions, weights * 1e6, shares=PLAIN), expected, **CLOSE)


def test_features_may_be_counts_or_negative(corpus):
    texts, labels = corpus("trec", rows=400)
    counts, labels = CountVectorizer().fit_transform(texts), np.array(labels)
    signed = counts @ sparse.diags(np.random.default_rng(0).choice([-3.0, 3.0], counts.shape[1]))
    expected = liblinear_scores(signed, labels)
    assert_allclose(nbsvm_scores(signed, labels, shares=PLAIN), expected, **CLOSE)


def test_the_weighted_member_is_wang_and_mannings(questions):
    matrix, labels = questions
    truth = labels[:, None] == np.unique(labels)
    scores = nbsvm_scores(matrix, truth, shares=WEIGHTED)
    for ours, has_label in zip(scores.T, truth.T, strict=True):
        inside, outside = (1 + matrix[rows].getnnz(axis=0) for rows in (has_label, ~has_label))
        ratios = np.log(inside / inside.sum()) - np.log(outside / outside.sum())
        assert_allclose(ours, liblinear_scores(matrix @ sparse.diags(ratios), has_label), **CLOSE)


def test_the_blend_is_the_sum_of_its_members(questions):
    members = [nbsvm_scores(*questions, shares=alone) for alone in (PLAIN, WEIGHTED, BAYES)]
    expected = np.average(members, axis=0, weights=[0.5, 0.3, 0.2])
    assert_allclose(nbsvm_scores(*questions, shares=(0.5, 0.3, 0.2)), expected, **CLOSE)


def test_held_out_scores_are_those_of_a_model_that_never_saw_the_rows(questions):
    matrix, labels = questions
    folds = np.arange(len(labels)) % 3 - 1
    options = {"C": 1, "shares": (0.5, 0.3, 0.2), "tol": 1e-9}
    scores = Nbsvm(**options).fit_folds([Block.from_matrix(matrix)], labels, folds)
    for fold in (0, 1):
        model = Nbsvm(**options).fit(
            [Block.from_matrix(matrix[folds != fold])], labels[folds != fold]
        )
        expected = model.decision_function([Block.from_matrix(matrix[folds == fold])])
        assert_allclose(scores[folds[folds >= 0] == fold], expected, **CLOSE)


def test_blocks_side_by_side_equal_one_wide_block(questions):
    matrix, labels = questions
    halves = [Block.from_matrix(matrix[:, :500]), Block.from_matrix(matrix[:, 500:])]
    model = Nbsvm(tol=1e-9).fit(halves, labels)
    assert_allclose(model.decision_function(halves), nbsvm_scores(*questions), atol=1e-4)
    assert (model.predict(halves) == labels).mean() > 0.95


def test_linear_weights_give_the_scores(questions):
    matrix, labels = questions
    blocks = [Block.from_matrix(matrix)]
    model = Nbsvm().fit(blocks, labels)
    for column, scores in enumerate(model.decision_function(blocks).T):
        weights, bias = model.linear_weights(column)
        assert_allclose(matrix @ weights + bias, scores, atol=1e-5)


def test_the_learned_blend_keeps_up_with_its_best_member(corpus):
    texts, labels = corpus("trec", rows=3_000)

    def fitted(shares):
        model = TextClassifier("fast", classifier=("nbsvm", {"shares": shares}))
        return model.fit(texts[:1_000], labels[:1_000])

    blend, *members = map(fitted, (None, PLAIN, WEIGHTED, BAYES))
    best = max(member.score(texts[1_000:], labels[1_000:]) for member in members)
    assert blend.score(texts[1_000:], labels[1_000:]) > best - 0.01
    assert any("naive Bayes" in note for note in blend.describe()["notes"])


@pytest.mark.parametrize(
    "options",
    [{"C": 0}, {"C": np.inf}, {"tol": 0}, {"shares": (1, 1)}, {"shares": (1, -1, 1)}],
    ids=str,
)
def test_a_bad_option_is_named(options):
    [option] = options
    with pytest.raises(shiwake.SettingsError, match=f"'nbsvm'.*{option}"):
        TextClassifier(classifier=("nbsvm", options)).fit(["wine", "tea"], [0, 1])


def test_the_simd_lanes_work_on_this_numba():
    """They are built on Numba's internals. If this fails after an upgrade, mend nbsvm/simd.py."""

    @numba.njit
    def compute(values, results):
        one, other = simd.load_vector(values, 0), simd.load_vector(values, 1)
        simd.store_vector(results, 1, max(one * other, one - other) / simd.broadcast(2) + one)
        return simd.sum_lanes(other)

    values = np.random.default_rng(0).integers(-9, 9, (2, simd.LANES)).astype(np.float32)
    results, (one, other) = np.zeros_like(values), values
    assert compute(values.ravel(), results.ravel()) == other.sum()
    assert results.tolist() == [[0] * 8, (np.maximum(one * other, one - other) / 2 + one).tolist()]
