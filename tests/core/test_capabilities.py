"""Whatever a built-in can declare, any plugin can, and the core checks what a plugin gives."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.naive_bayes import MultinomialNB

import shiwake
from shiwake import Block, TextClassifier, Tokens


class Bayes(MultinomialNB):
    """Keeps the folds of each call."""

    calls = None

    def fit_folds(self, features, labels, folds):
        if self.calls is not None:
            self.calls.append(folds)
        return self.fit(features, labels).predict_log_proba(features)[folds >= 0]


class UsesLabels:
    def fit(self, batch, labels):
        pass

    def transform(self, batch):
        return np.array([[len(tokens)] for tokens in batch]) / 100


def blend_note(model):
    return [note for note in model.describe()["notes"] if note.startswith("Validation chose C=")]


@pytest.mark.parametrize(
    "settings", [{"selector": ("chi2", {"k": 500})}, {"vectorizer": ["tfidf", UsesLabels()]}]
)
def test_nbsvm_tunes_itself_behind_a_stage_that_uses_labels(english, settings):
    assert blend_note(TextClassifier(**settings).fit(*english))
    assert not blend_note(TextClassifier(validate=False, **settings).fit(*english))


def test_behind_a_selector_the_reported_score_is_not_the_classifiers_own(english, monkeypatch):
    monkeypatch.setattr(Bayes, "calls", calls := [])
    shuffled = np.random.default_rng(0).permutation(english[1])
    model = TextClassifier("fast", classifier=Bayes(alpha=0.01), selector=("chi2", {"k": 300}))
    assert model.fit(english[0], shuffled).validation_["accuracy"] < 0.45
    assert [len(folds) < len(shuffled) for folds in calls] == [False] + [True] * 5


def test_each_one_vs_rest_copy_gets_folds(english, monkeypatch):
    monkeypatch.setattr(Bayes, "calls", calls := [])
    TextClassifier("fast", classifier=Bayes()).fit(english[0], [[each] for each in english[1]])
    assert sum(len(folds) == len(english[0]) for folds in calls) == len(set(english[1]))


@pytest.mark.parametrize("cased", [False, True])
def test_any_classifier_can_keep_capitals(cased):
    classifier = type("Mine", (MultinomialNB,), {"cased": cased})()
    assert TextClassifier(classifier=classifier).analyze("Late") == ["Late" if cased else "late"]


def test_an_ensemble_leaves_capitals_to_its_members():
    members = [{"preset": "fast", "normalizers": []}]
    model = TextClassifier(classifier=("voting", {"members": members}))
    assert list(model.fit(["US", "us"], ["nation", "we"]).predict(["US", "us"])) == ["nation", "we"]


def test_any_classifier_can_have_the_wide_features(english):
    def widths(classifier):
        model = TextClassifier("fast", classifier=classifier, validate=False).fit(*english)
        return [each["features"] for each in model.describe()["vectorizers"]]

    wide = type("Wide", (MultinomialNB,), {"wide_features": True})()
    assert widths(wide) == widths(None) != widths(MultinomialNB())


def test_any_vectorizer_can_serve_the_setting_fields():
    class Prices:
        serves_fields = True

        def __init__(self, columns):
            self.field_names = columns

        def fit(self, batch, labels):
            pass

        def transform(self, batch):
            return np.array([batch.fields["price"]]).T

    class Plugin:
        @shiwake.hookimpl(tryfirst=True)
        def shiwake_vectorizers(self):
            return {"prices": Prices}

    (registry := shiwake.Registry()).register(Plugin)
    rows = [{"text": "wine", "price": 9}, {"text": "tea", "price": 2}]
    model = TextClassifier("fast", fields=["price"], registry=registry).fit(rows, [0, 1])
    assert model.describe()["vectorizers"][-1]["name"] == "prices"


def test_any_vectorizer_can_take_the_texts():
    class Lengths(UsesLabels):
        takes = "texts"

        def transform(self, texts):
            return np.array([[text.count("a"), text.count("b")] for text in texts])

    model = TextClassifier("fast", vectorizer=Lengths()).fit(["AAA", "BBB"], [0, 1])
    assert list(model.predict(["cat", "cub"])) == [0, 1]


class Reversed:
    """Its columns are in the reverse of sorted order."""

    def fit(self, features, labels):
        self.bayes = MultinomialNB().fit(features, labels)
        self.classes_ = self.bayes.classes_[::-1]

    def fit_folds(self, features, labels, folds):
        self.fit(features, labels)
        return self.decision_function(features)[folds >= 0]

    def decision_function(self, features):
        return self.bayes.predict_log_proba(features)[:, ::-1]

    def predict(self, features):
        return self.bayes.predict(features)


@pytest.mark.parametrize("provider", ["shiwake", "acme"])
def test_columns_follow_classes_whoever_offers_the_classifier(english, provider):
    registry = shiwake.Registry()
    entry = registry.find("classifier", "nbsvm")
    registry.add(replace(entry, name="reversed", factory=Reversed, provider=provider))
    model = TextClassifier("fast", classifier="reversed", registry=registry).fit(*english)
    assert model.score(*english) > 0.9
    assert model.validation_["accuracy"] > 0.9


class Tampering(UsesLabels):
    def __init__(self, change):
        self.change = change

    def transform(self, batch):
        block = Block.from_matrix(np.ones((len(batch), 2)))
        return replace(block, **self.change(block))


@pytest.mark.parametrize(
    "change",
    [
        lambda block: {"columns": block.columns + 1},
        lambda block: {"columns": block.columns - 1},
        lambda block: {"columns": block.columns[1:]},
        lambda block: {"columns": block.columns / 2},
        lambda block: {"offsets": block.offsets * 2},
        lambda block: {"offsets": block.offsets[:-1]},
        lambda block: {"offsets": np.r_[0, block.offsets[1:-1][::-1], block.offsets[-1]]},
        lambda block: {"values": block.values * np.nan},
        lambda block: {"values": block.values.tolist()},
        lambda block: {"familiarity": block.familiarity[1:]},
        lambda block: {"familiarity": block.familiarity * np.nan},
        lambda block: {"columns": block.columns.astype(np.int64) + 2**32},
        lambda block: {"width": 2.0},
    ],
)
def test_an_unsound_block_is_a_plugin_error(english, change):
    with pytest.raises(shiwake.PluginError, match="vectorizer 'Tampering'"):
        TextClassifier("fast", vectorizer=Tampering(change)).fit(*english)


def test_a_block_of_wider_types_is_taken(english):
    def wider(block):
        return {"values": block.values.astype(float), "columns": block.columns.astype(int)}

    models = (TextClassifier("fast", vectorizer=Tampering(each)) for each in (wider, lambda _: {}))
    assert_array_equal(*(model.fit(*english).decision_function(["a"]) for model in models))


@pytest.mark.parametrize(
    "change", [lambda t: {"ids": t.ids + 1}, lambda t: {"offsets": t.offsets + 1}]
)
def test_unsound_tokens_are_a_plugin_error(english, change):
    class Split:
        tokenize = staticmethod(str.split)

        def tokenize_batch(self, texts):
            tokens = Tokens.from_lists(map(str.split, texts))
            return replace(tokens, **change(tokens))

    with pytest.raises(shiwake.PluginError, match="tokenizer 'Split' gave unsound Tokens"):
        TextClassifier("fast", tokenizer=Split()).fit(*english)
