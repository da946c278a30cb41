"""What each preset promises, whichever n-grams it picks."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import shiwake
from shiwake import TextClassifier

REGISTRY = shiwake.Registry()


def proposal(preset, texts, **chosen):
    return REGISTRY.find("preset", preset).factory(shiwake.Survey(texts, 2, chosen=chosen))


def tokenizers(model):
    return {code: each["name"] for code, each in model.describe()["tokenizers"].items()}


@pytest.mark.parametrize(
    ("name", "analyzer", "ngram_range"),
    [("trec", "word", (1, 2)), ("massive-ja", "char", (1, 3)), ("thucnews-titles", "char", (1, 2))],
)
def test_the_default_keeps_up_with_an_svm_tuned_to_the_script(corpus, name, analyzer, ngram_range):
    training, test = corpus(name, rows=1_000), corpus(name, "test", rows=500)
    tfidf = TfidfVectorizer(analyzer=analyzer, ngram_range=ngram_range, sublinear_tf=True)
    peer = make_pipeline(tfidf, LinearSVC(random_state=0)).fit(*training)
    assert TextClassifier().fit(*training).score(*test) > peer.score(*test) - 0.01


def test_one_model_for_two_languages_keeps_up_with_one_for_each(corpus):
    training = {name: corpus(name, rows=1_500) for name in ("massive-en", "massive-ja")}
    (english, labels), (japanese, more_labels) = training.values()
    both = TextClassifier("fast").fit(english + japanese, labels + more_labels)
    for name, rows in training.items():
        test = corpus(name, "test")
        assert both.score(*test) > TextClassifier("fast").fit(*rows).score(*test) - 0.02


def test_default_runs_janome_and_fast_never_does(tickets):
    assert tokenizers(TextClassifier().fit(*tickets))["ja"] == "janome"
    assert "janome" not in tokenizers(TextClassifier("fast").fit(*tickets)).values()


def test_default_leaves_janome_out_of_a_large_corpus_and_says_so():
    texts = ["荷物がまだ届きません。" * 1_000, "返金してください。" * 1_000] * 500
    assert "ja" not in proposal("default", texts).tokenizer
    assert any("Janome was left out" in note for note in proposal("default", texts).notes)
    named = proposal("default", texts, tokenizer="janome")
    assert not any("Janome was left out" in note for note in named.notes)


def test_the_order_of_the_rows_does_not_decide_the_features(tickets):
    by_turns, _ = tickets
    assert proposal("default", by_turns) == proposal("default", sorted(by_turns))


@pytest.mark.parametrize("preset", ["default", "fast"])
def test_naming_another_classifier_gets_plain_word_tfidf(english, preset):
    model = TextClassifier(preset, classifier="linear-svm").fit(*english)
    [block] = model.describe()["vectorizers"]
    words = {word for text in english[0] for word in model.analyze(text)}
    assert (block["name"], block["features"]) == ("tfidf", len(words))


def test_naming_the_presets_own_classifier_changes_nothing(english):
    named = TextClassifier(classifier="nbsvm").fit(*english)
    assert named.describe() == TextClassifier().fit(*english).describe()


@pytest.mark.parametrize(("preset", "vectorizer"), [("classic", "tfidf"), ("incremental", "count")])
def test_the_textbook_presets(tickets, preset, vectorizer):
    model = TextClassifier(preset).fit(*tickets)
    assert tokenizers(model) == {"en": "nltk", "ja": "janome", "und": "words"}
    assert model.analyze("The Parcels were not delivered.") == ["parcel", "not", "deliv"]
    assert model.analyze("荷物が届かなかった。") == ["荷物", "届く", "ない"]
    assert [block["name"] for block in model.describe()["vectorizers"]] == [vectorizer]
    assert model.describe()["classifier"]["name"] == "multinomial-nb"


def test_incremental_adds_one_to_each_count_and_ignores_unseen_words():
    model = TextClassifier("incremental").fit(["wine wine red", "wine", "tea"], ["a", "a", "b"])
    joint = [2 / 3 * (3 + 1) / (4 + 3), 1 / 3 * (0 + 1) / (1 + 3)]
    assert np.exp(model.label_scores(["wine unseen"])[0]) == pytest.approx(joint)
