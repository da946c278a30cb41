"""The scores in `validation_` come from rows that the scoring model never saw."""

from random import Random

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from shiwake import TextClassifier

CLASSIFIERS = ["nbsvm", "multinomial-nb"]


class Leaky:
    """A vectorizer that hands the classifier the label of any text that it learned from."""

    def fit(self, batch, labels):
        self.labels = dict(zip(batch.texts, labels, strict=True))

    def transform(self, batch):
        return np.array(
            [[self.labels.get(text) == label for label in "ab"] for text in batch.texts]
        )


def coin_tosses(count):
    random = Random(0)
    return [random.choice("ab") for _ in range(count)]


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_it_foretells_the_accuracy_on_new_rows(corpus, classifier):
    texts, labels = corpus("trec", rows=2_000)
    model = TextClassifier("fast", classifier=classifier).fit(texts[::2], labels[::2])
    accuracy = model.score(texts[1::2], labels[1::2])
    assert model.validation_["accuracy"] == pytest.approx(accuracy, abs=0.05)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize(
    "copies", [[], [str, str], [str.upper]], ids=["once", "thrice", "also in capitals"]
)
def test_random_labels_score_at_chance_however_often_rows_repeat(corpus, classifier, copies):
    texts, _ = corpus("sst2", rows=500)
    texts += [copy(text) for copy in copies for text in texts]
    labels = coin_tosses(500) * (1 + len(copies))
    model = TextClassifier("fast", classifier=classifier).fit(texts, labels)
    assert model.validation_["accuracy"] == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_a_vectorizer_that_learns_from_labels_is_fitted_inside_the_folds(classifier):
    texts, labels = [f"row {number}" for number in range(200)], coin_tosses(200)
    model = TextClassifier("fast", vectorizer=Leaky(), classifier=classifier).fit(texts, labels)
    assert model.score(texts, labels) == 1
    assert model.validation_["accuracy"] < 0.6


def test_the_final_model_has_learned_from_every_row(english):
    validated = TextClassifier("classic").fit(*english)
    unvalidated = TextClassifier("classic", validate=False).fit(*english)
    assert validated.validation_["rows"] == len(english[0])
    assert unvalidated.validation_ is None
    assert_array_equal(*(each.decision_function(english[0]) for each in (validated, unvalidated)))


@pytest.mark.parametrize("classifier", ["nbsvm", "complement-nb", "linear-svm"])
@pytest.mark.parametrize(
    "rare",
    [["zebra giraffe"], ["zebra giraffe"] * 3, ["zebra giraffe", "giraffe zebra zebra"]],
    ids=["one row", "one row thrice", "two rows"],
)
def test_a_class_with_fewer_rows_than_folds_can_be_predicted(english, classifier, rare):
    texts, labels = english
    model = TextClassifier("fast", classifier=classifier)
    model.fit([*texts, *rare], [*labels, *["zoo"] * len(rare)])
    assert model.classify("zebra giraffe").label == "zoo"


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_one_example_a_class_is_enough_and_leaves_nothing_to_validate(classifier):
    texts = [f"word{number}" for number in range(60)]
    model = TextClassifier("fast", classifier=classifier).fit(texts, range(60))
    assert model.predict(texts).tolist() == list(range(60))
    assert model.validation_ is None


def test_a_fold_that_is_left_without_features_does_not_stop_the_fit():
    texts, labels = ["red wine", "white wine", "tea", "coffee"], ["cold", "cold", "hot", "hot"]
    model = TextClassifier("classic", vectorizer=("count", {"min_df": 2})).fit(texts, labels)
    assert model.classify("wine").label is not None


def test_the_seed_decides_the_folds(english):
    def validation(seed):
        return TextClassifier("classic", random_state=seed).fit(*english).validation_

    assert validation(1) == validation(1) != validation(2)


def test_a_label_too_small_to_test_is_named_and_nothing_is_calibrated_on_the_other():
    texts = [f"order {number} is fine" for number in range(50)] + ["you fools"]
    description = TextClassifier("fast").fit(texts, ["ok"] * 50 + ["abuse"]).describe()
    assert not description["calibrated"]
    assert any("too few rows: 'abuse'" in note for note in description["notes"])
