"""With labels shuffled there is nothing to learn, and no score may say otherwise.

Each test also learns from all the rows first, to show that this shortcut would flatter.
"""

import numpy as np
import pytest

import shiwake
from shiwake import TextClassifier

ROWS, SEEDS = 40, range(6)
# The mean of 6 x 40 guesses has a standard error of 0.03.
CHANCE = pytest.approx(0.5, abs=0.07)
# Hashed, so that a column means the same in every fold.
WORDS = {"vectorizer": ("hashing", {"n_features": 256}), "language": "en"}


class Remembering:
    """A selector that gives its first answer ever after."""

    def __init__(self, name, options):
        self.selector = shiwake.Registry().find("selector", name).factory(**options)
        self.columns = None

    def select(self, *arguments):
        if self.columns is None:
            self.columns = self.selector.select(*arguments)
        return self.columns


def noise(seed):
    random = np.random.default_rng(seed)
    texts = [" ".join(f"w{n}" for n in words) for words in random.integers(0, 500, (ROWS, 30))]
    return texts, random.permutation(np.arange(ROWS) % 2)


def balanced_accuracies(settings, texts, labels):
    """As `validation_` and `compare` report it."""
    validation = TextClassifier(**settings).fit(texts, labels).validation_
    comparison = shiwake.compare({"it": settings}, texts, labels, random_state=1, n_jobs=1)
    return [
        np.mean([each["recall"] for each in validation["classes"]]),
        comparison.results["it"].mean["balanced_accuracy"],
    ]


@pytest.mark.parametrize(
    "selector", [("chi2", {"k": 20}), ("las-vegas", {"tries": 25})], ids=lambda spec: spec[0]
)
def test_selection_is_at_chance(selector):
    inside, outside = [], []
    for data in map(noise, SEEDS):
        settings = WORDS | {"classifier": "multinomial-nb"}
        inside.append(balanced_accuracies(settings | {"selector": selector}, *data))
        settings["selector"] = Remembering(*selector)
        TextClassifier(**settings, validate=False).fit(*data)
        outside.append(balanced_accuracies(settings, *data))
    assert np.mean(inside, axis=0) == CHANCE
    assert np.mean(outside, axis=0).min() > 0.58


def test_stacking_is_at_chance():
    members = [WORDS | {"classifier": "multinomial-nb", "selector": ("chi2", {"k": 20})}]
    members.append(WORDS | {"classifier": "nearest-mean"})
    stacking = {"classifier": ("stacking", {"members": members, "features": True})}
    alone = [TextClassifier(**member, validate=False) for member in members]
    final = {"fields": ["0", "1"], "classifier": "logistic-regression"}
    inside, outside = [], []
    for texts, labels in map(noise, SEEDS):
        inside.append(balanced_accuracies(stacking, texts, labels))
        said = [each.fit(texts, labels).predict_proba(texts)[:, 1] for each in alone]
        rows = [dict(zip("01", row, strict=True)) for row in np.transpose(said).tolist()]
        outside.append(balanced_accuracies(final, rows, labels))
    assert np.mean(inside, axis=0) == CHANCE
    assert np.mean(outside, axis=0).min() > 0.8
