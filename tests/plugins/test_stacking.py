"""Stacking, and what it shares with voting: members with fields and selectors of their own."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression

import shiwake
from shiwake import TextClassifier

MEMBERS = [{"classifier": "multinomial-nb"}, {"classifier": "nearest-mean"}]
ENSEMBLES = [
    ("voting", {}),
    ("voting", {"voting": "hard"}),
    ("stacking", {}),
    ("stacking", {"on": "labels", "features": True}),
]


def stack(members=MEMBERS, validate=False, **options):
    classifier = "stacking", {"members": members, **options}
    return TextClassifier(classifier=classifier, validate=validate)


def numbers(count, seed):
    table = np.random.default_rng(seed).normal(size=(count, 3))
    return [dict(zip("abc", row, strict=True)) for row in table.tolist()], table


@pytest.mark.parametrize("on", ["probabilities", "labels"])
def test_it_is_a_regression_on_what_members_made_of_unseen_rows(english, on):
    def opinion(assessment):
        return np.eye(4)[assessment.chosen] if on == "labels" else assessment.probabilities

    texts, labels = english
    members = [TextClassifier(**each, validate="all").fit(texts, labels) for each in MEMBERS]
    held_out = [opinion(m.held_out_.assessment)[m.held_out_.rows.argsort()] for m in members]
    final = LogisticRegression(alpha=0.1, max_iter=1000).fit(np.hstack(held_out), labels)
    expected = final.decision_function(np.hstack([opinion(m.assess(texts)) for m in members]))
    assert_allclose(stack(on=on).fit(texts, labels).decision_function(texts), expected, atol=0.01)


@pytest.mark.parametrize("final", ["logistic-regression", "rules", ("svm", {"C": 2})], ids=str)
def test_it_does_not_trust_members_that_only_memorize(final):
    (rows, table), (unseen, truth) = numbers(150, 0), numbers(200, 1)
    members = [{"fields": [name], "classifier": "decision-tree"} for name in "ab"]
    members.append({"fields": ["c"], "classifier": "nearest-mean"})
    model = stack(members, final=final, on="labels").fit(rows, table[:, 2] > 0)
    assert model.score(unseen, truth[:, 2] > 0) > 0.9


def test_features_tell_it_what_the_members_missed():
    rows = [{"text": ("red", "green")[n % 2], "code": n % 3 + 1, "n": n} for n in range(60)]

    class First:
        def select(self, *_):
            return [0]

    fields = {"code": "category", "n": "number"}
    members = [{"fields": fields, "selector": First(), "classifier": "nearest-mean"}]
    by_code = [row["code"] == 2 for row in rows]
    assert stack(members).fit(rows, by_code).score(rows, by_code) < 0.7
    assert stack(members, features=True).fit(rows, by_code).score(rows, by_code) == 1


def test_alone_it_learns_one_example_of_each_label():
    texts, labels = ["red wine", "green tea", "荷物の配達"], ["wine", "tea", "delivery"]
    model = TextClassifier(classifier="stacking").fit(texts, labels)
    assert model.predict(texts).tolist() == labels


def test_a_label_that_cannot_be_held_out_is_still_learned(english):
    model = stack().fit([*english[0], "zebra"], [*english[1], "zoo"])
    assert "zoo" in model.classes_
    assert model.predict_proba(["zebra"])[0, -1] > model.predict_proba(english[0])[:, -1].max()


@pytest.mark.parametrize(("name", "options"), ENSEMBLES, ids=str)
class TestEveryEnsemble:
    def test_members_have_their_own_fields_and_selectors(self, name, options, reloaded):
        rows, table = numbers(60, 0)
        rows = [row | {"text": "up" if row["a"] > 0 else "down", "leak": 1} for row in rows]
        selector = "las-vegas", {"tries": 3}
        members = [
            {"fields": ["a", "b"], "text_column": [], "selector": selector, "classifier": "knn"},
            {"fields": {"c": "number"}, "text_column": [], "classifier": "nearest-mean"},
            {"selector": "chi2", "classifier": "multinomial-nb"},
        ]
        model = TextClassifier(classifier=(name, {"members": members, **options}), validate=False)
        assert model.fit(rows, table[:, 0] > 0).score(rows, table[:, 0] > 0) > 0.9
        assert model.describe()["fields"] == ["a", "b", "c"]
        assert_array_equal(reloaded(model).predict_proba(rows), model.predict_proba(rows))
        with pytest.raises(shiwake.DataError, match="needs the fields"):
            model.predict(["up"])

    @pytest.mark.parametrize("sets", [[["a"], ["b"], ["a", "b"], []], [["a"], []]], ids=len)
    def test_several_labels_to_a_row(self, name, options, sets):
        labels = sets * 12
        texts = [f"{' '.join(each)} order n{n % 7}" for n, each in enumerate(labels)]
        members = [{"classifier": "linear-svm"}, {"classifier": "rules"}]
        model = TextClassifier(classifier=(name, {"members": members, **options}), validate=False)
        assert model.fit(texts, labels).predict(texts) == labels

    def test_weights_reach_every_part(self, name, options):
        model = TextClassifier(classifier=(name, {"members": MEMBERS[:1], **options}))
        for weights, winner in (([1, 9], "b"), ([9, 1], "a")):
            model.fit(["same", "same"], ["a", "b"], weights)
            assert model.predict(["same"]).tolist() == [winner]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"on": "scores"}, "'probabilities' or 'labels'"),
        ({"features": "yes"}, "true or false"),
        ({"final": "logistic"}, "logistic-regression"),
        ({"members": [{"text_column": "title"}]}, "outer model"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(shiwake.ShiwakeError, match=message):
        stack(**options).fit(["red", "green"], ["a", "b"])


def test_unsound_state_is_refused():
    model, other = (TextClassifier("classic").fit(["red", "tea"], list(y)) for y in ("ab", "cd"))
    stacking = shiwake.Registry().find("classifier", "stacking").factory(members=["classic"])
    for final in (None, TextClassifier(), other):
        with pytest.raises(ValueError, match="The ensemble"):
            stacking.set_state({"members": [model], "final": final})
