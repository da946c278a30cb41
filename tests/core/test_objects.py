"""Components that are given as objects or functions behave as those given by name."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.decomposition import TruncatedSVD
from sklearn.ensemble import BaggingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline

import shiwake
from shiwake import TextClassifier


def class_of(kind, name):
    return shiwake.Registry().find(kind, name).factory


def scores(english, **settings):
    return TextClassifier("fast", **settings).fit(*english).decision_function(english[0])


@pytest.mark.parametrize("seed", [0, 5])
@pytest.mark.parametrize(
    ("kind", "name"),
    [("classifier", "nbsvm"), ("classifier", "random-forest"), ("selector", "chi2")],
)
def test_an_object_gives_the_model_that_its_name_does(english, kind, name, seed):
    by_name = scores(english, random_state=seed, **{kind: name})
    assert_array_equal(
        scores(english, random_state=seed, **{kind: class_of(kind, name)()}), by_name
    )


@pytest.mark.parametrize(
    "estimator",
    [SGDClassifier(), make_pipeline(SGDClassifier()), BaggingClassifier(BernoulliNB(), 3)],
    ids=["plain", "nested", "ensemble"],
)
def test_the_seed_reaches_a_scikit_learn_estimator(english, estimator):
    before = repr(estimator)
    first, again, other = (scores(english, classifier=estimator, random_state=s) for s in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.array_equal(first, other)
    assert repr(estimator) == before


def test_the_seed_reaches_an_estimator_that_a_plugin_makes(english, offering):
    registry = offering(classifiers={"sgd": lambda: SGDClassifier()})
    expected = scores(english, classifier=SGDClassifier(random_state=7), validate=False)
    by_name = scores(english, classifier="sgd", registry=registry, random_state=7, validate=False)
    assert_array_equal(by_name, expected)


def test_an_estimator_keeps_a_seed_of_its_own(english):
    settings = {"classifier": SGDClassifier(random_state=3), "validate": False}
    assert_array_equal(*(scores(english, random_state=seed, **settings) for seed in (1, 2)))


def test_functions_serve_as_tokenizer_and_normalizer(english):
    model = TextClassifier("fast", tokenizer=str.split, normalizers=[str.upper]).fit(*english)
    assert model.analyze("late, again") == ["LATE,", "AGAIN"]
    assert pickle.loads(pickle.dumps(model)).classify("late") == model.classify("late")
    assert TextClassifier(tokenizer={"ja": list}).analyze("届かない") == [*"届かない"]


@pytest.mark.parametrize(
    ("settings", "hook"),
    [({"tokenizer": str.split}, "tokenizers"), ({"normalizers": [lambda t: t]}, "normalizers")],
)
def test_saving_a_function_says_how_to_make_it_a_plugin(english, tmp_path, settings, hook):
    model = TextClassifier("fast", **settings).fit(*english)
    with pytest.raises(shiwake.ModelFileError, match=f"as a function.*plugin.*shiwake_{hook}"):
        model.save(tmp_path / "model.shiwake")
    assert not list(tmp_path.iterdir())


def test_a_function_that_a_plugin_offers_can_be_saved(english, offering, tmp_path):
    registry = offering(tokenizers={"split": lambda: str.split})
    TextClassifier(tokenizer="split", registry=registry).fit(*english).save(tmp_path / "model")
    assert shiwake.load(tmp_path / "model", registry=registry).analyze("a, b") == ["a,", "b"]


@pytest.mark.parametrize("normalizers", [None, ["lowercase", "stopwords"]])
def test_an_option_goes_to_the_normalizer_that_has_it(normalizers):
    model = TextClassifier("classic", normalizers=normalizers)
    assert model.analyze("Please help") != ["help"]
    assert model.set_params(normalizers__extra=["please"]).analyze("Please help") == ["help"]


def test_an_option_goes_to_the_named_vectorizers_that_have_it(english):
    model = TextClassifier("fast", vectorizer=["hashing", "tfidf"])
    model.set_params(vectorizer__max_features=7).fit(*english)
    assert [each["features"] for each in model.describe()["vectorizers"]] == [2**18, 7]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"selector__k": 5}, r"No selector is named for the option 'k'.*\('NAME', {'k': 5}\)"),
        ({"normalizers__extra": ["a"]}, "no option 'extra'.*another normalizer's, give the two"),
    ],
)
def test_an_option_that_nothing_has_says_how_to_name_its_component(english, params, message):
    with pytest.raises(shiwake.SettingsError, match=message):
        TextClassifier("fast").set_params(**params).fit(*english)


def test_a_scikit_learn_pipeline_that_tokenizes_is_given_the_texts(english):
    reduced = make_pipeline(TfidfVectorizer(), TruncatedSVD(30))
    whole = make_pipeline(TfidfVectorizer(), SGDClassifier())
    for settings in ({"vectorizer": reduced}, {"classifier": whole}):
        assert TextClassifier(**settings).fit(*english).score(*english) > 0.7
