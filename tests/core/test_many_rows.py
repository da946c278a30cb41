"""With very many rows, samples stand in for the whole. The texts are made by rule."""

import re
import string
from random import Random

import pytest

from shiwake import TextClassifier

ROWS = 120_000


def words(count, seed=0):
    random = Random(seed)
    return ["".join(random.choices(string.ascii_lowercase, k=6)) for _ in range(count)]


def notes(model):
    return " ".join(model.describe(words=0)["notes"])


@pytest.mark.parametrize("times", [2, 20])
def test_near_copies_are_held_out_together(times):
    """The labels are coin tosses, so only a copy in training could make a held-out row right."""
    random, vocabulary = Random(0), words(3_000)
    originals = [" ".join(random.choices(vocabulary, k=7)) for _ in range(ROWS // times)]
    labels = random.choices("ab", k=len(originals)) * times
    texts = [f"{text} case {random.randrange(10**5)}" for text in originals * times]
    model = TextClassifier(vectorizer=("tfidf", {"ngram_range": (2, 2)})).fit(texts, labels)
    assert model.score(texts[:2_000], labels[:2_000]) > 0.95
    assert model.validation_["rows"] >= 1_000
    assert model.validation_["accuracy"] == pytest.approx(0.5, abs=0.04)
    found = re.search(r"Found (?:about )?([\d,]+) rows", notes(model))[1]
    assert int(found.replace(",", "")) == pytest.approx(ROWS - len(originals), rel=0.05)


@pytest.mark.parametrize(("length", "times"), [(4, 2), (6, 30)])
def test_copies_with_a_typo_are_held_out_together(length, times):
    """Half of the rows are such copies, and the others have none. The labels are coin tosses."""
    random, vocabulary = Random(0), words(3_000)
    texts, labels = [], []
    for count in [times] * (ROWS // 2 // times) + [1] * (ROWS // 2):
        original = " ".join(random.choices(vocabulary, k=length))
        places = (7 * random.randrange(length) + 3 for _ in range(count - 1))
        texts += [
            original,
            *(original[:at] + random.choice("xyz") + original[at:] for at in places),
        ]
        labels += random.choice("ab") * count
    model = TextClassifier(vectorizer=("tfidf", {"ngram_range": (2, 2)})).fit(texts, labels)
    assert "Found about" in notes(model)
    assert model.validation_["accuracy"] == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(("separator", "verdict"), [(" ", "were left out"), ("", "are used")])
def test_a_trial_keeps_characters_only_where_words_do_not_tell(separator, verdict):
    """The word that tells the label stands alone, or is joined to one that never comes again."""
    labels = Random(0).choices(["refund", "parcel"], k=ROWS + 500)
    pairs = zip(labels, words(len(labels)), strict=True)
    texts = [f"{label}{separator}{word}" for label, word in pairs]
    texts = [f"the {text}" for text in texts]
    model = TextClassifier().fit(texts[:ROWS], labels[:ROWS])
    assert f"The costliest features {verdict}" in notes(model)
    assert model.score(texts[ROWS:], labels[ROWS:]) == 1
    assert len(model.describe(words=0)["vectorizers"]) == 1 + (verdict == "are used")


def test_rows_without_text_get_no_trial_of_characters():
    rows = [{"size": size} for size in range(ROWS)]
    model = TextClassifier(fields=["size"]).fit(rows, [2 * size < ROWS for size in range(ROWS)])
    assert model.validation_["accuracy"] > 0.99
    assert "costliest features" not in notes(model)
