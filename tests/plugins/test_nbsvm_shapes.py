"""The default classifier on very many labels, and on very many rows."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import shiwake
from shiwake import Block, TextClassifier
from shiwake_plugins.nbsvm.classifier import Nbsvm

ROWS, HELD_OUT = 100_000, 3_000


@pytest.fixture(scope="module")
def cooking(corpus):
    texts, labels = corpus("cooking", rows=2_500)
    return TextClassifier().fit(texts, labels), texts, labels


@pytest.fixture(scope="module")
def many_rows():
    """Each row has 3 of 50 features, whose hidden weights give its label, with some noise."""
    random = np.random.default_rng(0)
    columns = random.random((ROWS, 50)).argsort(axis=1)[:, :3]
    offsets = np.arange(0, columns.size + 1, 3)
    matrix = sparse.csr_matrix((np.ones(columns.size), columns.ravel(), offsets))
    labels = (matrix @ random.normal(size=(50, 3)) + random.gumbel(size=(ROWS, 3))).argmax(axis=1)
    return matrix, labels, np.where(np.arange(ROWS) < HELD_OUT, 0, -1)


@pytest.mark.filterwarnings("ignore:unknown class")
def test_hard_negatives_do_as_well_as_an_svm_on_every_row(cooking, corpus):
    model, texts, labels = cooking
    test_texts, test_labels = corpus("cooking", "test")
    words, binarizer = TfidfVectorizer(sublinear_tf=True), MultiLabelBinarizer()
    peer = OneVsRestClassifier(LinearSVC())
    peer.fit(words.fit_transform(texts), binarizer.fit_transform(labels))
    truth, rows = binarizer.transform(test_labels), np.arange(len(test_texts))
    theirs = truth[rows, peer.decision_function(words.transform(test_texts)).argmax(axis=1)]
    ours = truth[rows, model.predict_proba(test_texts).argmax(axis=1)]
    assert len(model.classes_) > 500
    assert ours.mean() > theirs.mean() - 0.01


def test_the_probabilities_of_many_labels_add_up_to_the_labels_that_rows_have(cooking, corpus):
    model, _, _ = cooking
    texts, labels = corpus("cooking", "test")
    truth = np.array([np.isin(model.classes_, its) for its in labels])
    probabilities = model.predict_proba(texts)
    assert probabilities.sum() == pytest.approx(truth.sum(), rel=0.15)
    likely = probabilities > 0.5
    assert probabilities[likely].mean() == pytest.approx(truth[likely].mean(), abs=0.08)


def test_the_weights_of_many_labels_give_the_scores(corpus):
    texts, labels = corpus("cooking", rows=600)
    matrix = TfidfVectorizer().fit_transform(texts)
    blocks, truth = [Block.from_matrix(matrix)], MultiLabelBinarizer().fit_transform(labels)
    model = Nbsvm().fit(blocks, truth)
    for column, scores in enumerate(model.decision_function(blocks).T):
        weights, bias = model.linear_weights(column)
        np.testing.assert_allclose(matrix @ weights + bias, scores, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "rows"), [("cooking", 600), ("goemotions", 300), ("imdb", 10_100)]
)
def test_any_number_of_cores_gives_the_same_bytes(name, rows, corpus, tmp_path):
    texts, labels = corpus(name, rows=rows)
    texts = [text[:100] for text in texts]
    for n_jobs in (1, 2):
        TextClassifier(n_jobs=n_jobs).fit(texts, labels).save(tmp_path / str(n_jobs))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
    one, two = (shiwake.load(tmp_path / "1", n_jobs=n).predict_proba(texts * 4) for n in (1, 2))
    assert (one == two).all()


def test_among_many_rows_the_held_out_ones_are_scored_first_and_learned_last(many_rows):
    matrix, labels, folds = many_rows
    # Only the held-out rows have these features, each of which gives its row's label away.
    telling = sparse.csr_matrix((np.full(HELD_OUT, 3), (np.arange(HELD_OUT), labels[:HELD_OUT])))
    telling.resize(ROWS, 3)
    blocks = [Block.from_matrix(matrix), Block.from_matrix(telling)]
    model = Nbsvm()
    scores = model.fit_folds(blocks, labels, folds)
    peer = LinearSVC().fit(matrix[HELD_OUT:], labels[HELD_OUT:])
    expected = peer.score(matrix[:HELD_OUT], labels[:HELD_OUT])
    assert (scores.argmax(axis=1) == labels[:HELD_OUT]).mean() == pytest.approx(expected, abs=0.015)
    assert (model.predict(blocks) == labels)[:HELD_OUT].mean() > 0.97


def test_the_rows_that_are_learned_last_do_not_undo_the_rest():
    """The labels are noisy, and a few features are in most rows, as common words are."""
    random = np.random.default_rng(0)
    columns = random.zipf(1.2, (ROWS + 20_000, 8)) % 5_000
    offsets = np.arange(0, columns.size + 1, 8)
    matrix = sparse.csr_matrix((np.ones(columns.size), columns.ravel(), offsets))
    labels = matrix @ random.normal(0, 0.6, 5_000) + random.logistic(size=len(columns)) > 0
    blocks, unseen = [Block.from_matrix(matrix[:ROWS])], [Block.from_matrix(matrix[ROWS:])]
    model, at_once = Nbsvm(C=1, shares=(1, 0, 0)), Nbsvm(C=1, shares=(1, 0, 0))
    model.fit_folds(blocks, labels[:ROWS], np.where(np.arange(ROWS) < 5_000, 0, -1))
    at_once.fit(blocks, labels[:ROWS])
    ours, theirs = ((each.predict(unseen) == labels[ROWS:]).mean() for each in (model, at_once))
    assert ours > theirs - 0.004


def test_many_labels_with_dense_features_do_as_well_as_an_svm_on_every_row():
    random = np.random.default_rng(0)
    labels = np.arange(4_000) % 200
    vectors = random.normal(size=(200, 48))[labels] + random.normal(0, 1.7, (4_000, 48))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    model = Nbsvm()
    folds = np.where(np.arange(2_000) < 400, 0, -1)
    model.fit_folds([Block.from_matrix(vectors[:2_000])], labels[:2_000], folds)
    ours = (model.predict([Block.from_matrix(vectors[2_000:])]) == labels[2_000:]).mean()
    peer = LinearSVC().fit(vectors[:2_000], labels[:2_000])
    assert ours > peer.score(vectors[2_000:], labels[2_000:]) - 0.02


def test_rows_of_no_weight_do_not_count_among_many_rows(many_rows):
    matrix, labels, folds = many_rows
    counted = np.arange(ROWS) < 2 * HELD_OUT
    scores = Nbsvm().fit_folds([Block.from_matrix(matrix)], labels, folds, counted * 1.0)
    alone = Nbsvm().fit_folds([Block.from_matrix(matrix[counted])], labels[counted], folds[counted])
    np.testing.assert_allclose(scores, alone, atol=1e-4)


@pytest.fixture(scope="module")
def long_tail():
    """Rows made by rule, whose labels follow Zipf's law. Each label has words of its own."""
    random = np.random.default_rng(0)
    labels = random.zipf(1.35, 6_000) % 5_000

    def text(label):
        own = [f"{label}q{word}" for word in random.integers(0, 6, 2)]
        words = [*own, *(f"w{word}" for word in random.zipf(1.3, 6) % 500)]
        return " ".join(words).translate(str.maketrans("0123456789", "abcdefghij"))

    return list(map(text, labels)), labels


def test_labels_of_one_row_count_against_the_reported_accuracy(long_tail):
    texts, labels = long_tail
    model = TextClassifier().fit(texts[:2_000], labels[:2_000])
    fresh = shiwake.evaluate(model, texts[2_000:], labels[2_000:])
    assert model.validation_["accuracy"] == pytest.approx(fresh["accuracy"], abs=0.035)


def test_balanced_weights_do_not_hand_the_rows_to_rare_labels(long_tail):
    texts, labels = long_tail
    models = (TextClassifier(class_weight=each) for each in (None, "balanced"))
    plain, balanced = (
        model.fit(texts[:2_000], labels[:2_000]).score(texts[2_000:], labels[2_000:])
        for model in models
    )
    assert balanced > plain - 0.1


def test_a_size_limit_is_mostly_used(long_tail, tmp_path):
    texts, labels = long_tail
    TextClassifier(max_size="60kB").fit(texts[:2_000], labels[:2_000]).save(tmp_path / "model")
    assert 40_000 < (tmp_path / "model").stat().st_size <= 60_000
