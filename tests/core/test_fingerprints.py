"""A model knows the rows that it learned from, and scores allow for them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score

import shiwake
from shiwake import TextClassifier


@pytest.fixture(scope="module")
def old(tickets):
    return TextClassifier("fast").fit(tickets[0][:40], tickets[1][:40])


@pytest.fixture(scope="module")
def new(tickets):
    return TextClassifier("fast").fit(tickets[0][20:120], tickets[1][20:120])


def test_it_knows_its_rows_however_they_are_spaced_or_cased(old, tickets, reloaded):
    texts = [f" {text.upper().replace(' ', '　')}\r\n" for text in tickets[0]]
    assert reloaded(old).has_seen(texts).tolist() == [True] * 40 + [False] * 160


@given(st.lists(st.text("ab配\ud800", min_size=1, max_size=4), min_size=2), st.text("ab配"))
def test_a_row_is_seen_if_and_only_if_it_was_taught(texts, other):
    model = TextClassifier("incremental", tokenizer="words", normalizers=[])
    for text in texts:
        model.partial_fit([text], ["label"])
    assert model.has_seen([*texts, other]).tolist() == [True] * len(texts) + [other in texts]


def test_fields_count_whether_or_not_numbers_are_text():
    rows = [{"text": "hello", "amount": amount} for amount in (1, 2, 3, 4)]
    model = TextClassifier("fast", fields={"amount": "number"}).fit(rows, list("aabb"))
    later = [{"text": "hello", "amount": amount} for amount in ("1", 2.0, 5, None)]
    assert model.has_seen(later).tolist() == [True, True, False, False]


def test_evaluate_also_scores_without_them(old, tickets):
    texts, labels = tickets
    scores = shiwake.evaluate(old, texts, labels)
    assert (scores["rows"], scores["trained_on"], scores["unseen"]["rows"]) == (200, 40, 160)
    assert scores["accuracy"] == accuracy_score(labels, old.predict(texts))
    assert scores["unseen"]["accuracy"] == accuracy_score(labels[40:], old.predict(texts[40:]))
    assert shiwake.evaluate(old, texts[40:], labels[40:]) == scores["unseen"]
    all_seen = shiwake.evaluate(old, texts[:40], labels[:40])
    assert (all_seen["trained_on"], all_seen.get("unseen")) == (40, None)


def test_a_tight_size_drops_them_and_compare_says_so(tickets, old):
    small = TextClassifier("fast", max_size="12kB").fit(tickets[0][:160], tickets[1][:160])
    assert not small.has_seen(tickets[0]).any()
    assert "No fingerprints" in str(shiwake.compare({"old": old, "small": small}, *tickets))
    assert TextClassifier("fast", max_size="9MB").fit(*tickets).has_seen(tickets[0]).all()


def test_compare_uses_rows_that_neither_has_seen_and_lists_what_changed(old, new, tickets):
    texts, labels = tickets
    comparison = shiwake.compare({"old": old, "new": new}, texts, labels)
    before, after = old.predict(texts), new.predict(texts)
    assert comparison.rows == 80
    assert comparison.results["old"].mean["accuracy"] == accuracy_score(labels[120:], before[120:])
    [changes] = comparison.changes
    for found, right, wrong in [(changes.fixed, after, before), (changes.broke, before, after)]:
        rows = [row for row in range(120, 200) if right[row] == labels[row] != wrong[row]]
        assert rows
        assert [tuple(vars(change).values()) for change in found] == [
            (row, texts[row], labels[row], before[row], after[row]) for row in rows
        ]


def test_compare_refuses_when_every_row_was_seen(old, new, tickets):
    with pytest.raises(shiwake.DataError, match="Every row was trained on"):
        shiwake.compare({"old": old, "new": new}, tickets[0][:120], tickets[1][:120])
