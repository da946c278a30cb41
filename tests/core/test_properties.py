"""What holds for any text at all."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import shiwake
from shiwake import TextClassifier

SETTINGS = {
    "default": {},
    "fast": {"preset": "fast"},
    "classic": {"preset": "classic"},
    "hashing": {"vectorizer": ("hashing", {"n_features": 1024}), "classifier": "linear-svm"},
}

pieces = st.sampled_from(
    ["parcel", "Refund", "n't", "荷物", "が届かない", "ﾊﾟｽﾜｰﾄﾞ", " ", "\n", "\0", "\ud83d", "\u3099"]
)
any_text = st.lists(pieces | st.text(st.characters(exclude_categories=()), max_size=5)).map("".join)
any_texts = st.lists(any_text, min_size=1, max_size=5)


@pytest.fixture(scope="module", params=SETTINGS)
def model(request, tickets):
    return TextClassifier(**SETTINGS[request.param]).fit(*tickets)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("properties") / "model.shiwake"


@given(text=any_text)
def test_any_string_classifies_with_probabilities_that_sum_to_one(model, text):
    result = model.classify(text)
    probabilities = np.array(list(result.scores.values()))
    assert result.label in [None, *model.classes_]
    assert probabilities.min() >= 0
    assert probabilities.sum() == pytest.approx(1)
    assert 0 <= result.confidence <= probabilities.max()


@given(texts=any_texts)
def test_a_batch_equals_one_by_one(model, texts):
    assert model.classify_many(texts) == [model.classify(text) for text in texts]


@given(texts=any_texts, random=st.randoms())
def test_the_order_of_the_rows_changes_no_prediction(model, texts, random):
    order = random.sample(range(len(texts)), len(texts))
    shuffled = model.predict_proba([texts[row] for row in order])
    assert_array_equal(shuffled, model.predict_proba(texts)[order])


@given(
    preset=st.sampled_from(["fast", "incremental"]),
    texts=any_texts,
    labels=st.lists(any_text, min_size=2, max_size=2, unique=True),
)
def test_save_then_load_changes_nothing_whatever_was_learned(path, preset, texts, labels):
    texts = ["parcel", *texts]
    model = TextClassifier(preset).fit(texts, [labels[row % 2] for row in range(len(texts))])
    model.save(path)
    assert shiwake.load(path).classify_many(texts) == model.classify_many(texts)


@given(texts=any_texts, n_jobs=st.sampled_from([2, 3, -1]))
def test_n_jobs_changes_nothing_that_is_learned(english, texts, n_jobs):
    def probabilities(n_jobs):
        model = TextClassifier("fast", n_jobs=n_jobs)
        model.fit([*english[0][:20], *texts], [*english[1][:20], *["other"] * len(texts)])
        return model.predict_proba(texts)

    assert_array_equal(probabilities(n_jobs), probabilities(1))


def test_n_jobs_changes_nothing_when_there_is_enough_text_to_share_out(corpus):
    texts, labels = corpus("imdb-4k", rows=2_400)
    assert sum(map(len, texts)) > 2_500_000
    vectorizer = [("tfidf", {"ngram_range": (1, 2)}), ("tfidf", {"analyzer": "char"})]
    alone, shared = (
        TextClassifier("fast", vectorizer=vectorizer, n_jobs=n_jobs).fit(texts, labels)
        for n_jobs in (1, 2)
    )
    probabilities = shared.predict_proba(texts)
    assert_array_equal(probabilities, alone.predict_proba(texts))
    assert_array_equal(probabilities[-3:], alone.predict_proba(texts[-3:]))
