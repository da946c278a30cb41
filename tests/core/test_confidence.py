"""Calibration, and abstaining."""

from random import Random

import numpy as np
import pytest

import shiwake
from shiwake import TextClassifier


class Certain:
    """A classifier whose scores are the logarithms of 1 and 0."""

    def fit(self, features, labels):
        self.classes = np.unique(labels)

    def predict(self, features):
        return self.classes[[0] * features.shape[0]]

    def decision_function(self, features):
        return np.where(self.predict(features)[:, None] == self.classes, 0, -np.inf)


@pytest.fixture(scope="module")
def model(english):
    return TextClassifier("fast").fit(*english)


@pytest.mark.parametrize("classifier", ["nbsvm", "multinomial-nb", "gaussian-nb", "linear-svm"])
def test_confidence_is_the_chance_of_being_right(corpus, classifier):
    texts, labels = corpus("trec", rows=4_500)
    model = TextClassifier("fast", classifier=classifier).fit(texts[:1_500], labels[:1_500])
    confidence = np.array([result.confidence for result in model.classify_many(texts[1_500:])])
    right = model.predict(texts[1_500:]) == labels[1_500:]
    for third in np.array_split(np.argsort(confidence), 3):
        assert confidence[third].mean() == pytest.approx(right[third].mean(), abs=0.08)


@pytest.mark.parametrize("classifier", ["nbsvm", "multinomial-nb"])
def test_random_labels_give_no_confidence(corpus, classifier):
    texts, labels = corpus("sst2", rows=1_000)
    Random(0).shuffle(labels)
    model = TextClassifier("fast", classifier=classifier).fit(texts[:600], labels[:600])
    assert model.predict_proba(texts[600:]).max(axis=1).mean() < 0.58


@pytest.mark.parametrize("classifier", ["nbsvm", "gaussian-nb", "decision-tree"])
def test_a_few_rows_never_give_certainty(classifier):
    model = TextClassifier("fast", classifier=classifier)
    model.fit(["red wine", "white wine", "green tea", "black tea"], ["wine", "wine", "tea", "tea"])
    assert not model.describe()["calibrated"]
    assert 0.5 < model.classify("red wine").confidence < 0.9


def test_calibration_never_changes_the_best_label(model, corpus):
    texts, _ = corpus("trec", rows=500)
    best = model.decision_function(texts).argmax(axis=1)
    assert (model.predict_proba(texts).argmax(axis=1) == best).all()


def test_infinite_scores_give_finite_probabilities(english):
    model = TextClassifier("fast", classifier=Certain()).fit(*english)
    assert model.predict_proba(["my parcel"]).sum() == pytest.approx(1)


def test_partial_fit_drops_the_calibration_that_it_makes_stale(english):
    texts, labels = english
    model = TextClassifier("incremental").fit(texts[:80], labels[:80])
    assert model.describe()["calibrated"]
    model.partial_fit(texts[80:], labels[80:])
    assert not model.describe()["calibrated"]
    assert model.validation_ is None
    never_calibrated = TextClassifier("incremental", validate=False).fit(texts, labels)
    assert model.predict_proba(texts) == pytest.approx(never_calibrated.predict_proba(texts))


def test_it_abstains_only_below_the_minimum(model):
    result = model.classify("my parcel")
    assert model.classify("my parcel", min_confidence=result.confidence) == result
    doubtful = model.classify("my parcel", min_confidence=np.nextafter(result.confidence, 1))
    assert (doubtful.label, doubtful.labels) == (None, [])
    assert (doubtful.confidence, doubtful.scores) == (result.confidence, result.scores)


@pytest.mark.parametrize("minimum", [-0.1, 80, float("nan"), "0.8"])
def test_the_minimum_must_be_a_probability(model, minimum):
    with pytest.raises(shiwake.SettingsError, match="from 0 to 1"):
        model.classify("my parcel", min_confidence=minimum)


@pytest.mark.parametrize("preset", ["default", "fast", "classic", "incremental"])
@pytest.mark.parametrize("rows", [slice(0, None, 2), slice(1, None, 2), slice(60)], ids=str)
def test_it_abstains_when_nothing_is_known_but_predict_does_not(tickets, preset, rows):
    model = TextClassifier(preset).fit(tickets[0][rows], tickets[1][rows])
    for text in ["", " \n　", "ქართული", "ქართული ენა"]:
        result = model.classify(text)
        assert (result.label, result.confidence) == (None, 0), text
        assert model.predict([text])[0] in model.classes_


def test_text_unlike_the_training_data_gets_less_confidence_than_its_score(model):
    result = model.classify("parcel Посылка так и не пришла, хотя прошло уже две недели")
    assert result.label == "delivery"
    assert result.confidence < result.scores["delivery"] / 2


@pytest.mark.parametrize("others", [0, 200])
@pytest.mark.parametrize("class_weight", [None, {"account": 9}])
def test_a_text_with_conflicting_labels_has_their_real_shares(
    tickets, reloaded, others, class_weight
):
    texts = ["please call me back"] * 200 + tickets[0][:others]
    labels = ["billing"] * 150 + ["account"] * 50 + tickets[1][:others]
    model = reloaded(TextClassifier("fast", class_weight=class_weight).fit(texts, labels))
    result = model.classify("Please call me back")
    expected = ("account", 0.25) if class_weight else ("billing", 0.75)
    assert (result.label, result.confidence) == pytest.approx(expected, abs=0.03)
    assert sum(result.scores.values()) == pytest.approx(1)
    assert model.explain("Please call me back").confidence == result.confidence


@pytest.mark.parametrize("others", [0, 200])
@pytest.mark.parametrize(
    "form",
    [
        "Ticket {0}: please call me back",
        "受付{0}番、折り返しお電話ください",
        "Call me about {1:x} on {2} May",
    ],
)
def test_copies_that_differ_in_an_id_have_their_real_shares(tickets, reloaded, others, form):
    *texts, new = (form.format(1000 + n, 0xA0000 + 1013 * n, n % 7 + 1) for n in range(201))
    labels = ["billing"] * 150 + ["account"] * 50 + tickets[1][:others]
    model = reloaded(TextClassifier().fit(texts + tickets[0][:others], labels))
    result = model.classify(new)
    assert result.scores["billing"] == pytest.approx(0.75, abs=0.02)
    assert result.confidence <= 0.76
    assert model.explain(new).confidence == result.confidence


@pytest.mark.parametrize(
    "forms",
    [("Ticket {}: error 404", "Ticket {}: error 500"), ("See INC{}", "See REQ{}")],
)
def test_a_code_that_tells_the_label_is_no_id(tickets, forms):
    texts = [forms[n % 4 == 0].format(1000 + n) for n in range(200)]
    labels = ["outage" if n % 4 == 0 else "link" for n in range(200)]
    model = TextClassifier().fit(texts + tickets[0], labels + tickets[1])
    results = model.classify_many([form.format(1234) for form in forms])
    assert [result.label for result in results] == ["link", "outage"]
    assert min(result.confidence for result in results) > 0.85


@pytest.mark.parametrize(
    ("n_codes", "rule"),
    [(5, lambda codes: codes.sum() > 2), (2, lambda codes: codes[0] != codes[1])],
    ids=["most of five", "one of two"],
)
def test_codes_that_tell_the_label_only_together_are_no_ids(tickets, n_codes, rule):
    codes = np.random.default_rng(0).integers(2, size=(400, n_codes))
    words = (" ".join(f"E{place}{code}" for place, code in enumerate(row)) for row in codes)
    texts = [f"Alert {1000 + n}: the nightly check ended with {x}" for n, x in enumerate(words)]
    labels = ["outage" if rule(row) else "link" for row in codes]
    model = TextClassifier().fit(texts[:300] + tickets[0], labels[:300] + tickets[1])
    results = model.classify_many(texts[300:])
    assert [result.label for result in results] == labels[300:]
    assert np.mean([result.confidence for result in results]) > 0.8


def test_codes_that_tell_nothing_are_ids(tickets):
    codes = np.random.default_rng(0).integers(3, size=(201, 5))
    *texts, new = (
        "Alert {}: the nightly check ended with A{} B{} C{} D{} E{}".format(1000 + n, *row)
        for n, row in enumerate(codes)
    )
    model = TextClassifier().fit(texts + tickets[0], ["link"] * 150 + ["outage"] * 50 + tickets[1])
    assert model.classify(new).scores["link"] == pytest.approx(0.75, abs=0.02)


def test_with_several_labels_copies_that_differ_in_an_id_give_each_its_share():
    texts, labels = [f"call me {n}" for n in range(200)], [["a", "b"]] * 150 + [["a", "c"]] * 50
    scores = TextClassifier("fast").fit(texts, labels).classify("call me 777").scores
    assert scores == pytest.approx({"a": 1, "b": 0.75, "c": 0.25}, abs=0.01)


def test_with_nothing_held_out_mistakes_on_the_training_rows_lower_confidence():
    model = TextClassifier("fast").fit(["please call me back"] * 200, [0] * 150 + [1] * 50)
    assert model.classify("please call me back soon").confidence < 0.78


def test_with_several_labels_conflicts_give_each_its_real_share():
    model = TextClassifier("fast").fit(["call me"] * 200, [["a", "b"]] * 150 + [["a", "c"]] * 50)
    assert model.classify("call me").scores == pytest.approx(
        {"a": 1, "b": 0.75, "c": 0.25}, abs=0.01
    )
