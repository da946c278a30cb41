"""Decisions on rare labels: a threshold of their own, and a promised precision or recall."""

import numpy as np
import pytest
from scipy.stats import binomtest

import shiwake
from shiwake import TextClassifier


def payments(seed, rows=10_000):
    """2% are fraud. The more often a text says "odd", the likelier that is."""
    random = np.random.default_rng(seed)
    fraud = random.random(rows) < 0.02
    odd = random.random((rows, 12)) < np.where(fraud, 0.6, 0.17)[:, None]
    words = np.char.add(
        np.where(odd, "odd", "usual"), random.integers(0, 30, odd.shape).astype(str)
    )
    return list(map(" ".join, words)), np.where(fraud, "fraud", "fine")


TRAINING, (TEXTS, LABELS) = payments(0), payments(1, 30_000)
FRAUD = LABELS == "fraud"


def fitted(labels=TRAINING[1], **settings):
    return TextClassifier("fast", vectorizer="count", **settings).fit(TRAINING[0], labels)


def flagged(model, **options):
    return np.array(["fraud" in result.labels for result in model.classify_many(TEXTS, **options)])


def test_a_label_that_falls_short_gets_a_threshold_of_its_own(reloaded):
    model = reloaded(fitted(precision=0.95))
    assert [each["label"] for each in model.promise_["raised"]] == ["fraud"]
    assert FRAUD[flagged(model, min_confidence=0)].mean() < 0.91
    assert FRAUD[flagged(model)].mean() > 0.94
    assert model.promise_["accepted"] > 0.98


@pytest.mark.parametrize("several", [False, True])
def test_a_precision_for_one_label_leaves_the_others_alone(several, reloaded):
    labels = [[label] for label in TRAINING[1]] if several else TRAINING[1]
    model = reloaded(fitted(labels, precision={"fraud": 0.8}))
    assert FRAUD[flagged(model)].mean() >= 0.8
    assert flagged(model).sum() > 100
    pairs = zip(model.classify_many(TEXTS), model.classify_many(TEXTS, 0), strict=True)
    assert all(("fine" in own.labels) == ("fine" in plain.labels) for own, plain in pairs)
    [trial] = shiwake.evaluate(model, TEXTS, LABELS)["promise"]["labels"]
    assert (trial["achieved"], trial["rows"]) == (
        FRAUD[flagged(model)].mean(),
        flagged(model).sum(),
    )


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("others", [{}, {"precision": 0.9}, {"class_weight": "balanced"}], ids=str)
def test_a_recall_gives_the_label_from_a_probability(several, others, reloaded):
    labels = [[label] for label in TRAINING[1]] if several else TRAINING[1]
    model = reloaded(fitted(labels, recall={"fraud": 0.9}, **others))
    reached = model.predict_proba(TEXTS)[:, 1] >= model.promise_["labels"][0]["threshold"]
    predicted = np.array(["fraud" in each for each in model.predict(TEXTS)])
    assert (predicted & flagged(model))[reached].all()
    assert reached[FRAUD].mean() >= 0.9
    assert reached.mean() < 0.25
    if not several:
        confidence = model.assess(TEXTS).confidence
        assert confidence[reached].mean() == pytest.approx(FRAUD[reached].mean(), abs=0.03)


def test_the_threshold_for_a_recall_has_the_exact_bound():
    model = fitted(recall={"fraud": 0.6}, validate="all")
    rows, held_out = model.held_out_
    own = held_out.probabilities[TRAINING[1][rows] == "fraud", 1]
    threshold = model.promise_["labels"][0]["threshold"]
    least, next_least = (
        binomtest(int((own >= each).sum()), len(own)).proportion_ci(0.99).low
        for each in (threshold, threshold + 0.01)
    )
    assert least >= 0.6 > next_least


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"precision": {"fraud": 0.999}}, "precision of 99.9% for 'fraud'"),
        ({"recall": {"fraud": 0.999}}, "recall of 99.9% for 'fraud'"),
        ({"recall": {"fraud": 0.9}, "precision": {"fraud": 0.9}}, "precision of 90% for 'fraud'"),
        ({"recall": {"fraud": 0.95, "fine": 0.99}}, "recall of 99% for 'fine'"),
    ],
)
def test_what_the_rows_cannot_vouch_for_is_out_of_reach(settings, message):
    with pytest.warns(shiwake.ShiwakeWarning, match=f"{message} is out of reach"):
        fitted(**settings)


def test_a_label_of_another_type_is_matched():
    model = fitted((TRAINING[1] == "fraud").astype(int), recall={"1": 0.8}, precision={"0": 0.9})
    assert [each["label"] for each in model.promise_["labels"]] == [0, 1]


@pytest.mark.parametrize(
    "settings",
    [
        {"recall": 0.9},
        {"recall": {"billing": 90}},
        {"recall": {"biling": 0.9}},
        {"recall": {"billing": 0.9}, "validate": False},
        {"precision": {"billing": "0.9"}},
        {"precision": {"biling": 0.9}},
    ],
    ids=str,
)
def test_a_promise_that_makes_no_sense_is_refused(settings, tickets):
    with pytest.raises(shiwake.SettingsError, match=next(iter(settings))):
        TextClassifier("fast", **settings).fit(*tickets)


def test_learning_more_cannot_keep_a_recall(tickets):
    with pytest.raises(shiwake.SettingsError, match="recall"):
        TextClassifier("incremental", recall={"billing": 0.6}).partial_fit(*tickets)


@pytest.mark.parametrize(
    "classifier",
    ["nbsvm", "multinomial-nb", "linear-svm", ("voting", {"members": ["fast", "classic"]})],
    ids=str,
)
def test_weights_move_decisions_and_not_confidence(classifier, reloaded):
    model = TextClassifier("fast", classifier=classifier, class_weight="balanced")
    assessment = reloaded(model.fit(*TRAINING)).assess(TEXTS)
    given = assessment.best == 1
    assert given[FRAUD].mean() > 0.5
    assert assessment.confidence[given].mean() == pytest.approx(FRAUD[given].mean(), abs=0.07)
    assert assessment.probabilities[:, 1].mean() == pytest.approx(0.02, abs=0.005)


def test_with_several_labels_too_weights_leave_the_probabilities_alone():
    labels = [[label] for label in TRAINING[1]]
    plain, balanced = fitted(labels), fitted(labels, class_weight="balanced")
    assert flagged(balanced).sum() > 1.5 * flagged(plain).sum()
    assert balanced.predict_proba(TEXTS)[:, 1].mean() == pytest.approx(0.02, abs=0.005)
