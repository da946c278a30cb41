import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import shiwake
from shiwake import TextClassifier

TEXTS = [
    "the parcel arrived late",
    "courier lost my parcel",
    "refund my card payment",
    "the invoice charged my card twice",
    "荷物の配達が遅れています",
    "請求書の金額が違います",
]
LABELS = np.array(["delivery", "delivery", "billing", "billing", "delivery", "billing"], object)
UNSEEN = ["where is my parcel", "wrong invoice", "配達はまだですか"]
WORDS = {"tokenizer": "words", "normalizers": ["lowercase"], "vectorizer": "tfidf"}
MEMBERS = [WORDS | {"classifier": "multinomial-nb"}, WORDS | {"classifier": "nearest-mean"}]


class Opinionated:
    """Gives every row the scores that it was made with."""

    takes = "rows"

    def __init__(self, scores):
        self.scores = scores

    def fit(self, texts, labels):
        return self

    def predict(self, texts):
        raise NotImplementedError

    def decision_function(self, texts):
        return np.tile(self.scores, (len(texts), 1))


class Plugin:
    @shiwake.hookimpl
    def shiwake_classifiers(self):
        return {"opinionated": Opinionated}


REGISTRY = shiwake.Registry()
REGISTRY.register(Plugin())


def make(**options):
    return REGISTRY.find("classifier", "voting").factory(registry=REGISTRY, **options)


def vote_of(opinions, **options):
    members = [{"classifier": ("opinionated", {"scores": list(scores)})} for scores in opinions]
    return make(members=members, **options).fit(["x", "y", "z"], np.array(["a", "b", "c"], object))


def test_a_soft_vote_is_the_weighted_mean_of_separate_models():
    first, second = (TextClassifier(**m).fit(TEXTS, LABELS).predict_proba(UNSEEN) for m in MEMBERS)
    assert not np.allclose(first, second)
    vote = make(members=MEMBERS, weights=[3, 1]).fit(TEXTS, LABELS)
    assert_allclose(vote.predict_proba(UNSEEN), 0.75 * first + 0.25 * second)


@pytest.mark.parametrize(
    ("options", "winner"),
    [
        ({}, "c"),
        ({"voting": "hard"}, "a"),
        ({"voting": "hard", "weights": [1, 1, 2.001]}, "c"),
        ({"voting": "hard", "weights": [1, 1, 1.999]}, "a"),
        ({"voting": "hard", "weights": [0.1, 0.2, 0.3]}, "c"),
    ],
)
def test_two_doubtful_members_against_one_that_is_sure(options, winner):
    vote = vote_of([(0.01, 0, 0), (0.01, 0, 0), (0, 0, 9)], **options)
    assert vote.predict(["anything"]).tolist() == [winner]


@given(st.lists(st.permutations([0.0, 0.5, 3.0]), min_size=1, max_size=5))
def test_a_hard_vote_goes_to_the_likeliest_of_the_most_chosen(opinions):
    votes = np.bincount(np.argmax(opinions, axis=1), minlength=3)
    [soft] = vote_of(opinions).predict_proba(["anything"])
    [hard] = vote_of(opinions, voting="hard").predict_proba(["anything"])
    assert votes[hard.argmax()] == votes.max()
    assert soft[hard.argmax()] == pytest.approx(soft[votes == votes.max()].max())
    assert hard.sum() == pytest.approx(1)


def test_members_may_be_names_settings_or_models():
    given_model = TextClassifier(**MEMBERS[1])
    before = pickle.dumps(given_model)
    vote = make(members=["classic", MEMBERS[0], given_model], random_state=7).fit(TEXTS, LABELS)
    assert [member.preset for member in vote.members_] == ["classic", None, None]
    assert [member.classifier for member in vote.members_[1:]] == ["multinomial-nb", "nearest-mean"]
    assert [member.random_state for member in vote.members_] == [7, 7, 7]
    assert pickle.dumps(given_model) == before


def test_a_member_keeps_a_seed_of_its_own():
    vote = make(members=[TextClassifier(**MEMBERS[0], random_state=3)], random_state=7)
    assert vote.fit(TEXTS, LABELS).members_[0].random_state == 3


def test_sample_weights_reach_the_members():
    texts, labels = ["same words", "same words"], ["a", "b"]
    model = TextClassifier(classifier=("voting", {"members": MEMBERS[:1]}))
    assert model.fit(texts, labels, sample_weight=[1, 9]).predict(texts[:1]).tolist() == ["b"]
    assert model.fit(texts, labels, sample_weight=[9, 1]).predict(texts[:1]).tolist() == ["a"]


def test_the_default_vote_learns_both_languages():
    model = TextClassifier(classifier="voting").fit(TEXTS, LABELS)
    assert model.predict(UNSEEN).tolist() == ["delivery", "billing", "delivery"]


def test_it_abstains_only_when_no_member_knows_the_text():
    exact = MEMBERS[0]
    stemmed = exact | {"normalizers": ["porter"], "language": "en"}
    alone = TextClassifier(classifier=("voting", {"members": [exact]})).fit(TEXTS, LABELS)
    both = TextClassifier(classifier=("voting", {"members": [exact, stemmed]})).fit(TEXTS, LABELS)
    assert alone.classify("parcels").label is None
    assert both.classify("parcels").label == "delivery"
    assert both.classify("zebra").label is None


def test_a_vote_is_saved_cloned_and_pickled(tmp_path):
    members = [MEMBERS[0], TextClassifier(**MEMBERS[1])]
    model = TextClassifier(classifier=("voting", {"members": members, "voting": "hard"}))
    model.fit(TEXTS, LABELS).save(tmp_path / "first")
    clone(model).fit(TEXTS, LABELS).save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    for copy in (shiwake.load(tmp_path / "first"), pickle.loads(pickle.dumps(model))):
        assert_array_equal(copy.predict_proba(UNSEEN), model.predict_proba(UNSEEN))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"members": []}, "one or more"),
        ({"members": "classic"}, "must be a list"),
        ({"members": [3]}, "not 3"),
        ({"members": [{"clasifier": "svm"}]}, "'clasifier'"),
        ({"voting": "loud"}, "'soft' or 'hard'"),
        ({"weights": [1, 2]}, "3 numbers"),
        ({"weights": [1, 2, -1]}, "above 0"),
        ({"weights": ["a", "b", "c"]}, "numbers"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(shiwake.SettingsError, match=message):
        make(**options)


def test_unsound_state_is_refused():
    model = TextClassifier(**MEMBERS[0]).fit(TEXTS, LABELS)
    other = TextClassifier(**MEMBERS[0]).fit(TEXTS, range(6))
    vote = make(members=MEMBERS)
    for members in (None, [model], [model, "model"], [model, TextClassifier()], [model, other]):
        with pytest.raises(ValueError, match="The ensemble"):
            vote.set_state({"members": members})
    with pytest.raises(shiwake.NotFittedError):
        vote.predict(UNSEEN)
