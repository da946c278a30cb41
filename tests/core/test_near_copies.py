"""Near copies count as one piece of evidence. The wrappings are model-written."""

import re
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import shiwake
from shiwake import TextClassifier

ORIGINALS = 300
NAMES = {
    "sst2": [a + b for a in ("Al", "Bre", "Cor", "Dun", "El") for b in ("wick", "ton", "ley")],
    "massive-ja": [a + b for a in "青赤白黒緑" for b in "岡島沢"],
}
FOOTERS = {
    "sst2": "This mail is confidential. If it is not meant for you, tell the sender and delete it.",
    "massive-ja": "このメールには機密情報が含まれます。誤って受信された方は削除してください。",
}
KINDS = {
    "id": lambda text, name, number: f"{text} (case A{number})",
    "name": lambda text, name, number: f"{name}: {text}",
    "signature": lambda text, name, number: f"{text}\n--\n{name}\n{number}",
    "quotation": lambda text, name, number: f"{name} wrote:\n> {text}\nok {number}",
}


def copied(texts, kind, names, times=3):
    random = Random(0)
    return [
        KINDS[kind](text, random.choice(names), random.randrange(10**5)) for text in texts * times
    ]


def coin_tosses(count):
    return Random(0).choices("ab", k=count)


def copies_found(model):
    notes = " ".join(model.describe(words=0)["notes"])
    found = re.search(r"Found (?:about )?([\d,]+) rows? with an earlier copy", notes)
    return int(found[1].replace(",", "")) if found else 0


@pytest.fixture(scope="module")
def thrice(corpus):
    """Each text three times with another id. Its label is random, so 50% is the truth."""
    texts, _ = corpus("sst2", rows=ORIGINALS)
    return copied(texts, "id", [""]), coin_tosses(ORIGINALS) * 3


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", NAMES)
def test_random_labels_score_at_chance(corpus, name, kind):
    texts, _ = corpus(name, rows=ORIGINALS)
    model = TextClassifier("fast").fit(copied(texts, kind, NAMES[name]), coin_tosses(ORIGINALS) * 3)
    assert model.validation_["accuracy"] == pytest.approx(0.5, abs=0.1)
    assert model.validation_["rows"] == pytest.approx(ORIGINALS, rel=0.15)
    assert copies_found(model) == pytest.approx(2 * ORIGINALS, rel=0.1)


def test_a_changed_word_makes_no_new_text(corpus):
    random, texts = Random(0), []
    for text in corpus("sst2", rows=ORIGINALS)[0] * 3:
        words = text.split()
        words[random.randrange(len(words))] = random.choice(NAMES["sst2"])
        texts.append(" ".join(words))
    model = TextClassifier("fast").fit(texts, coin_tosses(ORIGINALS) * 3)
    assert model.validation_["accuracy"] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("name", NAMES)
def test_a_shared_footer_makes_no_copy(corpus, name):
    texts, labels = corpus(name, rows=ORIGINALS)
    model = TextClassifier("fast").fit([f"{text}\n{FOOTERS[name]}" for text in texts], labels)
    assert copies_found(model) < 0.05 * ORIGINALS


def test_long_texts_are_copies_only_if_one_quotes_the_other(corpus):
    texts = [text for text in corpus("imdb", rows=600)[0] if len(text.split()) > 200][:200]
    labels = coin_tosses(len(texts))
    assert copies_found(TextClassifier("fast").fit(texts, labels)) <= 2
    replies = [f"I agree with this part:\n> {text[200:700]}" for text in texts[:50]]
    found = copies_found(TextClassifier("fast").fit(texts + replies, labels + labels[:50]))
    assert found == pytest.approx(50, abs=2)


def test_a_promise_that_only_copies_could_keep_is_declined(thrice):
    with pytest.warns(shiwake.ShiwakeWarning, match="95%"):
        model = TextClassifier("fast", precision=0.95).fit(*thrice)
    assert model.classify("a film like no other").label is None


def test_compare_and_tune_count_copies_once(thrice):
    comparison = shiwake.compare(["fast"], *thrice)
    assert comparison.results["fast"].mean["accuracy"] == pytest.approx(0.5, abs=0.1)
    assert comparison.rows == pytest.approx(ORIGINALS, rel=0.05)
    folds = np.reshape(comparison.row_folds, (3, ORIGINALS))
    assert (folds == folds[0]).all()
    model = TextClassifier("fast", classifier="multinomial-nb")
    tuning = shiwake.tune(model, {"classifier__alpha": [0.1, 1]}, *thrice)
    assert tuning.test["accuracy"] < 0.7


def test_a_stream_holds_copies_back_together(corpus):
    texts, _ = corpus("sst2", rows=4_000)
    texts, labels = copied(texts, "id", [""], times=4), coin_tosses(4_000) * 4
    model = TextClassifier("streaming", classifier=("arow", {"bits": 20}))
    model.fit_batches([(texts, labels)])
    assert model.validation_["accuracy"] == pytest.approx(0.5, abs=0.07)
    assert copies_found(model) == pytest.approx(12_000, rel=0.1)
    assert model.describe(words=0)["rows"] == 16_000


def test_audit_finds_a_wrong_label_that_its_copies_share(english):
    texts, labels = english
    wrong = next(label for label in labels if label != labels[0])
    copies = [f"{texts[0]} (case A{number})" for number in range(4)]
    audit = shiwake.audit(copies + texts[1:], [wrong] * 4 + labels[1:], "fast")
    assert {0, 1, 2, 3} <= {finding.position for finding in audit}


def test_suggest_picks_no_two_copies(thrice):
    picked = shiwake.suggest(None, thrice[0], 150)
    assert len({position % ORIGINALS for position in picked}) == 150


@given(st.lists(st.text(max_size=30), min_size=1, max_size=8))
def test_a_text_is_always_a_copy_of_itself(texts):
    texts = [f"word {text}" for text in texts]
    picked = shiwake.suggest(None, texts * 2, 2 * len(texts))
    assert len({texts[position % len(texts)] for position in picked}) == len(picked)


def test_the_order_of_a_file_does_not_choose_which_copy_counts(corpus):
    texts, _ = corpus("sst2", rows=ORIGINALS)
    model = TextClassifier("fast").fit(texts * 2, ["a"] * ORIGINALS + ["b"] * ORIGINALS)
    rows = [each["rows"] for each in model.validation_["classes"]]
    assert rows == pytest.approx([ORIGINALS / 2] * 2, rel=0.2)


def test_copies_among_test_rows_narrow_no_interval(corpus):
    texts, labels = corpus("sst2", rows=1_000)
    training, once = (texts[100:], labels[100:]), (texts[:100], labels[:100])
    often = copied(once[0], "id", [""], times=10), once[1] * 10
    model = TextClassifier("fast").fit(*training)
    widths = [np.ptp(shiwake.evaluate(model, *test)["accuracy_interval"]) for test in (once, often)]
    assert widths[1] == pytest.approx(widths[0], rel=0.15)
    spreads = [
        shiwake.compare({"old": model}, *test).results["old"].spread["accuracy"]
        for test in (once, often)
    ]
    assert spreads[1] == pytest.approx(spreads[0], rel=0.2)


def test_an_update_with_copies_of_learned_rows_raises_no_confidence(corpus):
    texts, labels = corpus("sst2", rows=2_400)
    model = TextClassifier("incremental").fit(texts[:2_000], labels[:2_000])
    before = model.assess(texts[2_000:]).confidence.mean()
    model.update([(copied(texts[:600], "id", [""], times=1), labels[:600])])
    assert model.assess(texts[2_000:]).confidence.mean() == pytest.approx(before, abs=0.04)


@pytest.mark.parametrize("name", NAMES)
def test_typing_mistakes_make_no_new_text(corpus, name):
    random, texts = Random(0), []
    for text in corpus(name, rows=ORIGINALS)[0] * 3:
        at = random.randrange(len(text))
        texts.append(text[:at] + text[at : at + 2][::-1] + text[at + 2 :])
    model = TextClassifier("fast").fit(texts, coin_tosses(ORIGINALS) * 3)
    assert model.validation_["accuracy"] == pytest.approx(0.5, abs=0.1)


def test_a_label_that_is_one_template_is_still_measured(english):
    alerts = [f"Disk {number} of the backup server is full" for number in range(30)]
    model = TextClassifier("fast").fit([*english[0], *alerts], [*english[1], *["alert"] * 30])
    [scores] = (each for each in model.validation_["classes"] if each["label"] == "alert")
    assert (scores["rows"], scores["recall"]) == (30, 1)
