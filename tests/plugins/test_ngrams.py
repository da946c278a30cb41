"""The vectorizers, against scikit-learn's on the same tokens."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

import shiwake

REGISTRY = shiwake.Registry()
SAME_TOKENS = {"tokenizer": str.split, "token_pattern": None, "lowercase": False}


def make(name, **options):
    return REGISTRY.find("vectorizer", name).factory(**options)


def batch(texts):
    return shiwake.Batch(shiwake.Tokens.from_lists(map(str.split, texts)), texts, texts)


def features(name, training, texts=None, **options):
    vectorizer = make(name, **options)
    vectorizer.fit(batch(training), None)
    return vectorizer.transform(batch(texts or training)).to_matrix()


def theirs(kind, analyzer="word", **options):
    tokens = SAME_TOKENS if analyzer == "word" else {"lowercase": False}
    return kind(analyzer=analyzer, **tokens, **options)


def assert_same_but_for_the_order_of_columns(ours, expected):
    assert ours.shape == expected.shape
    # A random mix of its rows is a fingerprint of each column.
    mix = np.random.default_rng(0).uniform(1, 2, ours.shape[0])
    assert_allclose(np.sort(mix @ ours), np.sort(mix @ expected), rtol=1e-5)
    assert_allclose((ours @ ours.T).toarray(), (expected @ expected.T).toarray(), rtol=1e-5)


@pytest.fixture(scope="module")
def texts(tickets):
    return [*tickets[0], "", "a", "the the the the", "𠮷 😀😀"]


@pytest.mark.parametrize(
    ("name", "kind", "settings"),
    [
        ("count", CountVectorizer, {}),
        ("one-hot", CountVectorizer, {"binary": True}),
        ("tfidf", TfidfVectorizer, {}),
    ],
    ids=["count", "one-hot", "tfidf"],
)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ngram_range": (1, 3)},
        {"ngram_range": (2, 3), "min_df": 2},
        {"min_df": 0.03},
        {"analyzer": "char", "ngram_range": (1, 4)},
        {"analyzer": "char", "ngram_range": (3, 5), "min_df": 3},
        {"analyzer": "char_wb", "ngram_range": (2, 5)},
    ],
    ids=str,
)
def test_features_equal_scikit_learns(texts, name, kind, settings, options):
    expected = theirs(kind, **settings, **options).fit(texts[50:]).transform(texts)
    assert_same_but_for_the_order_of_columns(features(name, texts[50:], texts, **options), expected)


def test_sublinear_tf_equals_scikit_learns_on_long_texts(corpus):
    texts, _ = corpus("imdb-4k", rows=300)
    options = {"ngram_range": (1, 2), "sublinear_tf": True}
    expected = theirs(TfidfVectorizer, **options).fit_transform(texts)
    assert_same_but_for_the_order_of_columns(features("tfidf", texts, **options), expected)


def test_max_features_keeps_those_in_the_most_documents(texts):
    def documents(matrix):
        return sorted(matrix.getnnz(axis=0), reverse=True)

    options = {"analyzer": "char", "ngram_range": (2, 4)}
    every = theirs(CountVectorizer, **options).fit_transform(texts)
    assert documents(features("count", texts, max_features=99, **options)) == documents(every)[:99]


def test_edges_are_ngrams_with_a_mark_at_either_end(texts):
    marked = [f"<start> {text} <end>" if text else "" for text in texts]
    expected = theirs(CountVectorizer, ngram_range=(2, 3)).fit_transform(marked)
    ours = features("count", texts, ngram_range=(2, 3), edges=True)
    assert_same_but_for_the_order_of_columns(ours, expected)


def test_any_run_of_white_space_is_one_space():
    rows = features("count", ["a b", " a\n\t b\n"], analyzer="char", ngram_range=(1, 3)).toarray()
    assert_array_equal(*rows)


def test_unknown_words_can_count_towards_a_rows_length():
    rows = features("tfidf", ["wine", "tea"], ["wine", "wine x y z"], count_unknown=True)
    assert_allclose(rows.max(axis=1).toarray().ravel(), [1, 0.5], rtol=1e-6)


@pytest.mark.parametrize("analyzer", ["word", "char_wb"])
def test_hashing_counts_the_same_ngrams_with_few_collisions(texts, analyzer):
    options = {"analyzer": analyzer, "ngram_range": (2, 3)}
    exact = theirs(CountVectorizer, **options).fit_transform(texts)
    hashed = features("hashing", ["nothing"], texts, n_features=2**20, normalize=False, **options)
    assert hashed.shape == (len(texts), 2**20)
    assert_array_equal(hashed.sum(axis=1), exact.sum(axis=1))
    assert 0.99 * exact.shape[1] < len(set(hashed.indices)) <= exact.shape[1]


def test_hashed_rows_have_unit_length():
    assert_allclose(sorted(features("hashing", ["a a a b b b b"]).data), [0.6, 0.8], rtol=1e-6)


def test_partial_fit_adds_columns_only_at_the_end(texts):
    vectorizer = make("count", ngram_range=(1, 2))
    before = vectorizer.partial_fit(batch(texts[:50])).transform(batch(texts)).to_matrix()
    after = vectorizer.partial_fit(batch(texts[50:])).transform(batch(texts)).to_matrix()
    assert (after[:, : before.shape[1]] != before).nnz == 0
    assert_same_but_for_the_order_of_columns(after, features("count", texts, ngram_range=(1, 2)))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("tfidf", {"analyzer": "letters"}),
        ("tfidf", {"ngram_range": 2}),
        ("tfidf", {"ngram_range": (0, 1)}),
        ("tfidf", {"ngram_range": (2, 1)}),
        ("tfidf", {"ngram_range": (1, 99)}),
        ("count", {"min_df": 0}),
        ("count", {"min_df": 1.5}),
        ("count", {"min_df": "2"}),
        ("count", {"max_features": 0}),
        ("hashing", {"n_features": 0}),
    ],
    ids=str,
)
def test_a_bad_option_is_named(name, options):
    [option] = options
    with pytest.raises(shiwake.SettingsError, match=f"'{name}'.*{option}"):
        shiwake.TextClassifier(vectorizer=(name, options)).fit(["wine", "tea"], [0, 1])


@pytest.mark.parametrize("analyzer", ["word", "char"])
def test_a_text_of_many_windows_is_counted_as_scikit_learn_counts_it(analyzer, corpus):
    texts = [" ".join(" ".join(corpus("trec", rows=500)[0]).split()), "a b"]
    options = {"analyzer": analyzer, "ngram_range": (1, 4)}
    theirs = CountVectorizer(
        **options, **SAME_TOKENS if analyzer == "word" else {"lowercase": False}
    )
    ours = make("count", **options).fit(batch(texts)).transform(batch(texts)).to_matrix()
    for our_row, their_row in zip(ours, theirs.fit_transform(texts), strict=True):
        assert sorted(our_row.data) == sorted(their_row.data)
