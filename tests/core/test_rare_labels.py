"""Reported scores hold on new rows when many labels are rare, and later rows bring new ones."""

import numpy as np
import pytest

import shiwake
from shiwake import TextClassifier

ROWS = 500
LETTERS = list("abcdefghijklmnopqrstuvwxyz")


def long_tail(seed, *, several):
    """Each text names its topic. Every fourth row has a label that no other row will ever have."""
    random, texts, labels = np.random.default_rng(seed), [], []
    for row in range(ROWS):
        topic = ["zebra", "mango", "hammer"][row % 3]
        words = ["".join(random.choice(LETTERS, 6)) for _ in range(8)]
        rare = [] if row % 4 else [words[0]]
        texts.append(" ".join([*words, topic]))
        labels.append([topic, *rare] if several else [*rare, topic][0])
    return texts, labels


@pytest.mark.parametrize(
    "holdout",
    [{}, {"groups": np.arange(ROWS) // 2}, {"times": np.arange(ROWS)}],
    ids=["folds", "groups", "times"],
)
@pytest.mark.parametrize("classifier", ["nbsvm", "complement-nb"])
def test_with_several_labels_a_row_a_new_label_is_missed(classifier, holdout):
    model = TextClassifier("fast", classifier=classifier, vectorizer="tfidf")
    model.fit(*long_tail(0, several=True), **holdout)
    # Of five labels, the four topics are found and the new one is not: 2 * 4 / (4 + 5).
    assert model.validation_["micro_f1"] == pytest.approx(8 / 9, abs=0.02)
    on_new_rows = shiwake.evaluate(model, *long_tail(1, several=True))
    assert on_new_rows["micro_f1"] == pytest.approx(8 / 9, abs=0.02)


@pytest.mark.parametrize("classifier", ["nbsvm", "complement-nb"])
@pytest.mark.parametrize("source", ["texts", "threads"])
def test_with_one_label_a_row_a_new_label_is_a_mistake(tmp_path, classifier, source):
    rows, labels = long_tail(0, several=False)
    if source == "threads":
        for row, (text, label) in enumerate(zip(rows, labels, strict=True)):
            (folder := tmp_path / label).mkdir(exist_ok=True)
            head = f"From: a@example.com\nMessage-ID: <{row}@x>\nIn-Reply-To: <t{row // 2}@x>"
            (folder / f"{row}.eml").write_text(f"{head}\n\n{text}\n", encoding="utf-8")
        rows = shiwake.read(tmp_path)
        labels = rows.labels
    model = TextClassifier("fast", classifier=classifier, vectorizer="tfidf").fit(rows, labels)
    assert any("250 groups" in x for x in model.describe()["notes"]) == (source == "threads")
    assert model.validation_["accuracy"] == pytest.approx(3 / 4, abs=0.02)


def test_a_comparison_counts_new_labels_too():
    comparison = shiwake.compare(["fast"], *long_tail(0, several=False))
    assert comparison.results["fast"].mean["accuracy"] == pytest.approx(3 / 4, abs=0.02)


def test_the_best_of_several_labels_is_right_as_often_as_its_confidence_says(corpus):
    model = TextClassifier().fit(*corpus("cooking"))
    assert shiwake.evaluate(model, *corpus("cooking", "test"))["calibration_error"] < 0.055


def test_confidence_holds_where_even_a_wide_lead_is_often_wrong(corpus):
    """Each question keeps only its first tag, so another of its tags often leads by far."""
    texts, tags = corpus("cooking")
    order = np.random.default_rng(0).permutation(len(texts))
    texts, labels = [texts[row] for row in order], [tags[row][0] for row in order]
    model = TextClassifier().fit(texts[:8_000], labels[:8_000])
    assert shiwake.evaluate(model, texts[-3_000:], labels[-3_000:])["calibration_error"] < 0.06
