import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shiwake

WORDS = {"fruit": "apple pear plum", "tools": "hammer wrench drill", "birds": "robin finch crow"}


@pytest.fixture
def easy():
    """Twelve different texts for each label, which no model can mistake."""
    rows = [(f"{words} {n}", label) for n in range(12) for label, words in WORDS.items()]
    return [text for text, _ in rows], [label for _, label in rows]


@pytest.mark.parametrize("model", [None, "classic", {"classifier": "nearest-mean"}])
def test_wrong_labels_come_first_with_the_right_one(easy, model):
    texts, labels = easy
    labels[3], labels[7] = "birds", "fruit"
    found = shiwake.audit(texts, labels, model)
    assert {(each.position, each.label, each.suggested, each.text) for each in found} == {
        (3, "birds", "fruit", texts[3]),
        (7, "fruit", "tools", texts[7]),
    }
    assert 1 >= found[0].doubt >= found[1].doubt > 0.5
    assert pd.DataFrame(found).reason.tolist() == ["unlikely label"] * 2


def test_sound_labels_give_nothing_and_the_model_is_left_alone(easy):
    model = shiwake.TextClassifier("fast", precision=0.999)
    found = shiwake.audit(*easy, model)
    assert (list(found), found.conflicts) == ([], [])
    assert repr(model) == "TextClassifier(preset='fast', precision=0.999)"
    assert not hasattr(model, "classes_")


def test_most_changed_labels_of_a_real_corpus_are_found(corpus):
    texts, labels = corpus("trec", rows=1000)
    names, changed = sorted(set(labels)), range(0, 1000, 20)
    for row in changed:
        labels[row] = names[names.index(labels[row]) - 1 - row % 3]
    audits = [shiwake.audit(texts, labels, {"preset": "fast", "random_state": n}) for n in range(5)]
    assert (
        np.mean([sum(each.position in changed for each in found[:100]) for found in audits]) >= 38
    )


def test_labels_keep_their_type(easy):
    texts, _ = easy
    labels = np.array([10, 20, 30] * 12)
    labels[0] = 30
    [suspect] = shiwake.audit(texts, labels, {"class_weight": {10: 2}})
    assert (suspect.label, suspect.suggested, type(suspect.suggested)) == (30, 10, int)


@pytest.mark.parametrize(
    ("text", "label", "suggested"),
    [
        ("apple pear", "friut", "fruit"),
        ("hammer drill", "Ｂｉｒｄｓ", "birds"),  # The spelling outweighs the text.
        ("hammer drill", "fr", "fruit"),
        ("hammer drill", "hardware", "tools"),
    ],
)
def test_a_label_with_one_row_is_judged_by_its_spelling_and_text(easy, text, label, suggested):
    texts, labels = easy
    [suspect] = shiwake.audit([*texts, text], [*labels, label], {"class_weight": {label: 2}})
    assert (suspect.position, suspect.suggested, suspect.reason) == (36, suggested, "rare label")
    assert suspect.doubt == 1


def test_a_long_tail_of_labels_does_not_bury_a_typo(easy):
    texts, labels = easy
    tail = list("ABCDEFGHIJK")
    found = shiwake.audit([*texts, *tail, "apple"], [*labels, *tail, "fruits"])
    assert (len(found), found[0].label) == (12, "fruits")
    assert found[1].doubt < 1


def test_a_typo_beside_the_only_real_label():
    [suspect] = shiwake.audit(["a b", "a c", "a d", "a e"], ["配送", "配送", "配達", "配送"])
    assert (suspect.position, suspect.suggested) == (2, "配送")


def test_copies_with_different_labels_are_reported_and_outvote_the_model(easy):
    texts, labels = easy
    copies = ["apple crow crow", "Apple  crow crow", "ａｐｐｌｅ crow crow"] * 4
    found = shiwake.audit([*texts, *copies, texts[0]], [*labels, *["tools"] * 11, "birds", "fruit"])
    assert found.conflicts == [list(range(36, 48))]
    assert [(s.position, s.suggested, s.reason) for s in found] == [
        (47, "tools", "copies disagree")
    ]


def test_several_labels_a_row():
    pairs = [("fruit", "tools"), ("birds", "tools"), ("birds", "fruit"), ("fruit",), ("birds",)]
    labels = [list(pair) for pair in pairs * 12]
    fillers = map("".join, np.random.default_rng(0).choice(list("qxzjv"), (60, 6)))
    texts = [
        " ".join([*map(WORDS.get, row), *[filler] * 4])
        for row, filler in zip(labels, fillers, strict=True)
    ]
    labels[0], labels[1], labels[3] = ["fruit"], ["birds", "tols"], ["fruit", "tools"]
    found = shiwake.audit(texts, labels)
    assert {each.position: each.suggested for each in found[:3]} == {
        0: ["fruit", "tools"],
        1: ["birds", "tools"],
        3: ["fruit"],
    }
    assert (found[0].position, found[0].reason) == (1, "rare label")


def test_fields_are_learned_from_and_tell_copies_apart():
    rows = [{"text": f"hello {n // 2}", "size": n % 2 * 100 + n / 10} for n in range(40)]
    labels = ["small", "large"] * 20
    rows[4]["text"], labels[4] = "hello", "large"
    found = shiwake.audit(rows, labels, {"fields": ["size"]})
    assert (found[0].position, found[0].suggested, found.conflicts) == (4, "small", [])


@pytest.mark.parametrize(
    ("labels", "cause"),
    [("aaa", "two labels or more"), ("abc", "No row can be held out"), ("ab", "3 texts but 2")],
)
def test_what_cannot_be_audited_is_refused(labels, cause):
    with pytest.raises(shiwake.DataError, match=cause):
        shiwake.audit(["one", "two", "three"], list(labels))


@settings(max_examples=25)
@given(st.lists(st.tuples(st.text("ab ", max_size=3), st.sampled_from("xyz")), max_size=12))
def test_every_suspect_differs_from_its_suggestion_and_every_conflict_is_found(rows):
    texts, labels = zip(("one", "x"), ("two", "x"), ("six", "y"), *rows, strict=True)
    found = shiwake.audit(texts, labels, "fast")
    assert all(labels[s.position] == s.label != s.suggested and 0 <= s.doubt <= 1 for s in found)
    assert [s.doubt for s in found] == sorted((s.doubt for s in found), reverse=True)
    keys = [text.replace(" ", "") for text in texts]
    groups = [[row for row, key in enumerate(keys) if key == each] for each in dict.fromkeys(keys)]
    assert found.conflicts == [each for each in groups if len({labels[row] for row in each}) > 1]


@pytest.fixture
def customers(easy):
    """One customer's twelve texts, which share a signature and are all wrongly labelled."""
    texts, labels = easy
    own = [f"apple {x * 2} {x * 3} zed {x * 4} {x * 5} quux {x * 6}" for x in "bcdfghjklmnv"]
    return texts + own, labels + ["tools"] * 12, [None] * len(texts) + ["zed"] * 12


def test_a_group_does_not_vouch_for_its_own_rows(customers):
    texts, labels, groups = customers
    assert not list(shiwake.audit(texts, labels, "fast"))
    found = shiwake.audit(texts, labels, "fast", groups=groups)
    assert sorted((x.position, x.suggested) for x in found) == [(n, "fruit") for n in range(36, 48)]


def test_the_groups_of_a_reader_are_held_out_unasked(customers):
    texts, labels, groups = customers
    data = shiwake.Dataset(texts, rows=[{"thread": x} for x in groups], group_columns=["thread"])
    assert {each.position for each in shiwake.audit(data, labels, "fast")} == set(range(36, 48))


def test_a_label_that_one_group_alone_has_is_not_doubted_for_that(easy):
    texts, labels = easy
    groups = ["aviary" if label == "birds" else None for label in labels]
    assert not list(shiwake.audit(texts, labels, "fast", groups=groups))
