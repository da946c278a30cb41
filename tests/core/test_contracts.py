"""What the core promises to components, and how it answers one that breaks its contract."""

from collections import Counter, defaultdict
from contextlib import suppress
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import SVC

import shiwake
from shiwake import TextClassifier

TEXTS, LABELS = ["red wine", "wine wine", "green tea", "tea"], ["wine", "wine", "tea", "tea"]


class Length:
    """A vectorizer whose one feature is negative for short texts."""

    def __init__(self, usual=5):
        self.usual = usual

    def fit(self, batch, labels):
        self.mean = np.mean([len(text) for text in batch.texts])

    def transform(self, batch):
        return [[len(text) - self.usual] for text in batch.texts]


class Tally:
    """A classifier of whole texts, whose state is the standard library's own containers."""

    takes = "rows"

    def fit(self, texts, labels):
        self.labels = sorted(set(labels))
        self.counts = defaultdict(Counter)
        for text, label in zip(texts, labels, strict=True):
            self.counts[label].update(text.split())

    def decision_function(self, texts):
        return [
            [sum(self.counts[label][word] for word in text.split()) for label in self.labels]
            for text in texts
        ]

    def predict(self, texts):
        return np.take(self.labels, np.argmax(self.decision_function(texts), axis=1))


class Opaque(Tally):
    def fit(self, texts, labels):
        super().fit(texts, labels)
        self.engine = object()


class Stateful(Opaque):
    def get_state(self):
        return {"counts": {label: dict(words) for label, words in self.counts.items()}}

    def set_state(self, state):
        self.counts = {label: Counter(words) for label, words in state["counts"].items()}
        self.labels = sorted(self.counts)


def test_a_token_normalizer_is_called_once_for_each_distinct_token():
    seen = []
    spy = SimpleNamespace(normalize_token=lambda token: seen.append(token) or token)
    TextClassifier("fast", normalizers=[spy]).fit(TEXTS, LABELS)
    assert sorted(seen) == ["green", "red", "tea", "wine"]


def test_a_tokenizer_may_give_strings_or_tokens():
    tokenizer = SimpleNamespace(tokenize=lambda text: iter([shiwake.Token("go", 0, 4), "home"]))
    assert TextClassifier("fast", tokenizer=tokenizer).analyze("went home") == ["go", "home"]


def test_a_redacting_normalizer_keeps_its_words_out_of_every_feature():
    redact = SimpleNamespace(normalize_text=lambda text: text.replace("zqx", ""))
    model = TextClassifier("fast", normalizers=[redact]).fit(["zqx wine", "tea"], ["wine", "tea"])
    clean = TextClassifier("fast", normalizers=[]).fit([" wine", "tea"], ["wine", "tea"])
    assert model.describe()["vectorizers"] == clean.describe()["vectorizers"]
    assert model.classify("zqx").label is None


def test_a_factory_that_asks_is_given_the_models_seed_and_jobs(offering):
    def echo(random_state, n_jobs):
        return SimpleNamespace(tokenize=lambda text: [str(random_state), str(n_jobs)])

    registry = offering(tokenizers={"echo": echo})
    model = TextClassifier(tokenizer="echo", random_state=7, n_jobs=3, registry=registry)
    assert model.analyze("text") == ["7", "3"]


@pytest.mark.parametrize("classifier", ["multinomial-nb", MultinomialNB()], ids=str)
@pytest.mark.parametrize("declared", [True, False])
def test_negative_features_are_refused_naming_both_components(classifier, declared):
    vectorizer = Length()
    if declared:
        # Refused before training, so `fit` is never called.
        vectorizer.signed, vectorizer.fit = True, lambda *_: pytest.fail("It was fitted.")
    with pytest.raises(shiwake.SettingsError, match=r"(?i)multinomial-?nb.*negative.*'Length'"):
        TextClassifier(vectorizer=vectorizer, classifier=classifier).fit(TEXTS, LABELS)


def test_a_classifier_comes_back_from_a_file_whole_or_not_at_all(offering, reloaded):
    registry = offering(classifiers={"mine": Tally})
    model = TextClassifier(classifier="mine", registry=registry).fit(TEXTS, LABELS)
    with suppress(shiwake.ModelFileError):
        assert reloaded(model, registry=registry).classify("red wine").label == "wine"


def test_a_classifier_may_say_what_its_state_is(offering, reloaded):
    registry = offering(classifiers={"mine": Stateful})
    model = TextClassifier(classifier="mine", registry=registry).fit(TEXTS, LABELS)
    assert reloaded(model, registry=registry).predict(["Red wine", "Tea"]).tolist() == LABELS[1:3]


def test_state_that_is_not_plain_data_is_refused_with_the_remedy(offering, reloaded):
    model = TextClassifier(classifier="mine", registry=offering(classifiers={"mine": Opaque}))
    with pytest.raises(shiwake.ModelFileError, match=r"'mine'.*get_state and set_state"):
        reloaded(model.fit(TEXTS, LABELS))


def test_a_component_that_shares_its_name_is_saved_as_itself(offering, reloaded):
    with pytest.warns(shiwake.ShiwakeWarning, match="Both"):
        registry = offering(vectorizers={"count": Length})
    [full_name] = (name for name in registry.entries("vectorizer") if name.endswith(":count"))
    model = TextClassifier(vectorizer=(full_name, {"usual": 4}), registry=registry)
    expected = model.fit(TEXTS, LABELS).classify_many(TEXTS)
    assert reloaded(model, registry=registry).classify_many(TEXTS) == expected


def vectorizer(transform):
    return SimpleNamespace(fit=lambda batch, labels: None, transform=transform)


def classifier(scores):
    return SimpleNamespace(fit=lambda *_: None, predict=len, decision_function=scores)


@pytest.mark.parametrize(
    ("setting", "component", "fault"),
    [
        ("tokenizer", SimpleNamespace(), "or an instance that has tokenize"),
        ("tokenizer", SimpleNamespace(tokenize=str.lower), "gave a str, not a list"),
        ("tokenizer", SimpleNamespace(tokenize=lambda text: [1]), "gave 1, not a string"),
        ("normalizers", SimpleNamespace(normalize_text=str.split), "other than a string"),
        ("normalizers", SimpleNamespace(normalize_token=len), "not a string or None"),
        ("vectorizer", Length, "or an instance that has fit and transform"),
        ("vectorizer", vectorizer(list), "did not give a matrix of numbers"),
        ("vectorizer", vectorizer(lambda batch: [[1]]), "one row of finite numbers"),
        ("vectorizer", vectorizer(lambda batch: [[np.nan]] * len(batch)), "finite numbers"),
        ("vectorizer", vectorizer(lambda batch: np.eye(len(batch))), "number of columns"),
        ("classifier", classifier(lambda features: np.ones((1, 3))), r"shape \(1, 3\)"),
    ],
)
def test_a_broken_contract_is_named(setting, component, fault):
    with pytest.raises(shiwake.PluginError, match=fault):
        TextClassifier("fast", **{setting: component}).fit(TEXTS, LABELS).classify("wine")


class FirstSeen:
    """A classifier whose columns are in the order that it met the labels."""

    def __init__(self, n_jobs=1):
        self.workers = n_jobs + 1

    def fit(self, features, labels):
        self.classes_ = list(dict.fromkeys(labels))
        self.sums = np.vstack([features[labels == label].sum(axis=0).A for label in self.classes_])

    def decision_function(self, features):
        return features @ self.sums.T

    def predict(self, features):
        return np.take(self.classes_, self.decision_function(features).argmax(axis=1))


def test_scores_follow_the_classifiers_own_order_of_labels(offering, reloaded):
    registry = offering(classifiers={"first-seen": FirstSeen})
    model = TextClassifier("fast", classifier="first-seen", registry=registry).fit(TEXTS, LABELS)
    assert list(reloaded(model, registry=registry).predict(TEXTS)) == LABELS


def test_scores_for_pairs_of_labels_are_refused():
    with pytest.raises(shiwake.SettingsError, match="ovr"):
        TextClassifier(classifier=SVC(decision_function_shape="ovo")).fit(TEXTS, LABELS)


def test_scikit_learns_own_vectorizer_gets_the_normalized_texts():
    model = TextClassifier("fast", vectorizer=TfidfVectorizer(lowercase=False)).fit(TEXTS, LABELS)
    assert list(model.predict(["ＴＥＡ", "WINE"])) == ["tea", "wine"]


def test_a_hook_that_offers_an_object_is_told_to_offer_its_class(offering):
    registry = offering(vectorizers={"length": Length()})
    with pytest.raises(shiwake.PluginError, match="must give its class"):
        TextClassifier(vectorizer="length", registry=registry).fit(TEXTS, LABELS)


def test_a_batch_can_be_indexed():
    batch = shiwake.Batch(shiwake.Tokens.from_lists(map(str.split, TEXTS)), TEXTS, TEXTS)
    assert (batch[0], batch[-1]) == (["red", "wine"], ["tea"])
