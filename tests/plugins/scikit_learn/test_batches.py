"""Batches of any size, in bounded memory and on any number of cores."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import shiwake

from .estimators import QUICK, each_classifier, fitted, make, sample, scores


def peak_memory(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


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
def test_batches_of_any_size_and_either_layout_agree(name):
    rows, _ = sample(3, seed=1)
    model = fitted(name)
    expected = scores(model, rows)
    assert_allclose(scores(model, rows.toarray()), expected, atol=1e-9)
    assert_allclose(scores(model, sparse.csr_array(rows[:1])), expected[:1], atol=1e-9)
    assert scores(model, rows[:0]).shape == (0, 3)
    assert np.isfinite(scores(model, rows * 0)).all()


def test_the_scores_of_a_short_batch_are_the_same_on_any_number_of_cores(corpus, tmp_path):
    texts, labels = corpus("trec", rows=3_001)
    model = shiwake.TextClassifier(
        vectorizer=("tfidf", {"max_features": 300}), classifier="svm", validate=False
    )
    model.fit(texts[:300], labels[:300]).save(tmp_path / "model")
    one, two = (shiwake.load(tmp_path / "model", n_jobs=n).predict_proba(texts) for n in (1, 2))
    assert (one == two).all()
