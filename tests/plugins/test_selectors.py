import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import shiwake
from shiwake import TextClassifier

REGISTRY = shiwake.Registry()
SELECTORS = [("chi2", {"k": 0.8}), ("las-vegas", {"tries": 4})]


def make(name, **options):
    return REGISTRY.find("selector", name).factory(**options)


class Judge:
    """Stands in for the classifier, and scores columns by a function of them."""

    def __init__(self, score):
        self.score, self.asked = score, []

    def cross_validator(self, *_):
        def evaluate(columns):
            self.asked.append(tuple(columns.tolist()))
            return {"macro_f1": self.score(columns)}

        return evaluate


def kept(model):
    return model.describe()["selector"]["features"]


@given(
    arrays(float, (6, 4), elements=st.integers(0, 5)),
    st.permutations("aabbbc") | arrays(bool, (6, 3)).filter(lambda flags: flags.any(0).all()),
    st.sampled_from([np.array, csr_matrix]),
)
def test_chi2_scores_are_those_of_scikit_learn(counts, labels, form):
    expected = np.nan_to_num(chi2(counts, labels)[0])
    assert_allclose(make("chi2").scores(form(counts), np.array(labels)), expected, atol=1e-9)


def test_a_pipeline_with_chi2_is_that_of_scikit_learn(english):
    texts, labels = english
    settings = {"vectorizer": "count", "classifier": "multinomial-nb", "tokenizer": "words"}
    counter = CountVectorizer(analyzer=TextClassifier(**settings).analyze)
    scores = np.sort(chi2(counter.fit_transform(texts), labels)[0])[::-1]
    k = 20 + int(np.argmax(scores[20:] < scores[19] - 1e-9))  # Not among ties.
    theirs = make_pipeline(counter, SelectKBest(chi2, k=k), MultinomialNB()).fit(texts, labels)
    ours = TextClassifier(**settings, selector=("chi2", {"k": k})).fit(texts, labels)
    expected = theirs[-1].predict_joint_log_proba(theirs[:-1].transform(texts))
    assert_allclose(ours.decision_function(texts), expected, rtol=1e-5)


@pytest.mark.parametrize(("k", "count"), [(1, 1), (99, 4), (0.5, 2), (0.01, 1), (1.0, 4)])
def test_k_is_a_count_or_a_share(k, count):
    model = TextClassifier("classic", selector=("chi2", {"k": k}))
    assert kept(model.fit(["red wine", "green tea"], ["a", "b"])) == count


def test_chi2_refuses_negative_features():
    with pytest.raises(shiwake.SettingsError, match=r"'chi2'.*negative"):
        make("chi2").select(csr_matrix([[1.0, 0.0], [0.0, -1.0]]), np.arange(2), None)


@given(st.integers(1, 12), st.integers(0, 99))
def test_las_vegas_keeps_the_best_subset_and_then_the_smallest(width, seed):
    judge = Judge(lambda columns: float(0 in columns))
    selector = make("las-vegas", tries=15, random_state=seed)
    chosen = selector.select(np.zeros((2, width)), np.arange(2), judge)
    assert judge.asked[0] == tuple(range(width))
    assert len(set(judge.asked)) == len(judge.asked) == min(16, 2**width - 1)
    assert 0 in chosen
    assert len(chosen) == min(len(columns) for columns in judge.asked if 0 in columns)


def test_las_vegas_follows_its_seed():
    def draws(seed):
        judge = Judge(len)
        make("las-vegas", random_state=seed).select(np.zeros((2, 99)), np.arange(2), judge)
        return judge.asked

    assert len(draws(1)) == 21
    assert draws(1) == draws(1) != draws(2)


@pytest.mark.parametrize("options", [{}, {"metric": "f1", "positive": True}], ids=str)
def test_las_vegas_finds_the_field_that_matters(options):
    numbers = np.random.default_rng(0).normal(size=(200, 5))
    rows, labels = [dict(zip("abcde", row, strict=True)) for row in numbers], numbers[:, 2] > 0
    settings = {"fields": list("abcde"), "validate": False}
    settings["classifier"] = "knn", {"metric": "euclidean"}
    plain = TextClassifier(**settings).fit(rows[:100], labels[:100])
    selected = TextClassifier(**settings, selector=("las-vegas", {"tries": 60, **options}))
    assert kept(selected.fit(rows[:100], labels[:100])) == 1
    assert selected.score(rows[100:], labels[100:]) > plain.score(rows[100:], labels[100:]) + 0.05


def test_a_selector_may_try_the_classifier_itself():
    class BestAlone:
        def select(self, features, labels, classifier):
            def hits(column):
                alone = features[:, [column]]
                return (classifier.fit(alone, labels).predict(alone) == labels).sum()

            return [max(range(features.shape[1]), key=hits)]

    model = TextClassifier(vectorizer="one-hot", classifier="rules", selector=BestAlone())
    for labels in (list("aabb"), [["a"], ["a"], [], []]):
        model.fit(["x red", "y red", "x", "y"], labels)
        assert '"red"' in model.describe()["notes"][0]


@pytest.mark.parametrize("selector", SELECTORS, ids=lambda spec: spec[0])
class TestEverySelector:
    def test_one_example_of_each_label(self, selector):
        texts, labels = ["red wine", "green tea", "black coffee"], ["wine", "tea", "coffee"]
        model = TextClassifier("classic", selector=selector).fit(texts, labels)
        assert model.predict(texts).tolist() == labels

    @pytest.mark.parametrize("classifier", ["nbsvm", "logistic-regression"])
    def test_several_labels_to_a_row(self, selector, classifier):
        labels = [["tea"], ["wine"], ["tea", "wine"], []] * 8
        texts = [f"{' '.join(each)} order n{n % 7}" for n, each in enumerate(labels)]
        model = TextClassifier(vectorizer="one-hot", classifier=classifier, selector=selector)
        assert model.fit(texts, labels).predict(texts) == labels
        assert kept(model) < 10

    def test_it_is_saved(self, selector, english, reloaded):
        model = TextClassifier("classic", selector=selector).fit(*english)
        assert_array_equal(*(each.predict_proba(english[0]) for each in (model, reloaded(model))))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        *(("chi2", {"k": k}, "k must be") for k in (0, 1.5, "all", True)),
        ("las-vegas", {"tries": 0}, "tries must be"),
        ("las-vegas", {"folds": 1}, "folds must be"),
        ("las-vegas", {"metric": "f1"}, "with a positive label"),
        ("las-vegas", {"metric": "f1", "positive": "z"}, "not 'z'"),
    ],
)
def test_bad_options_are_named(name, options, message):
    with pytest.raises(shiwake.SettingsError, match=message):
        TextClassifier("classic", selector=(name, options)).fit(["red", "green"], ["a", "b"])
