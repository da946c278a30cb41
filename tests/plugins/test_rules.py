import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_matrix
from sklearn.tree import DecisionTreeClassifier

import shiwake
from shiwake import TextClassifier

REGISTRY = shiwake.Registry()


def make(**options):
    return REGISTRY.find("classifier", "rules").factory(**options)


def read_aloud(notes, x):
    """The number and the label of the first printed rule that a row meets."""
    for number, note in enumerate(notes):
        test, label = re.fullmatch(r"(?:if (.*) then|otherwise|always) (\d) \(.*\)", note).groups()
        if test is None or eval(test, {"x": x}):
            return number, int(label)
    raise AssertionError("No rule applies.")


@given(
    arrays(float, (40, 3), elements=st.integers(-2, 2), fill=st.nothing()),
    st.integers(0, 999),
    st.sampled_from([np.array, csr_matrix]),
)
def test_the_printed_rules_are_the_model(features, seed, form):
    random = np.random.default_rng(seed)
    labels = (features[:, 0] < -1) + (features[:, 1] + random.normal(size=40) > 0).astype(int)
    rules = make().fit(form(features), labels)
    unseen = random.integers(-5, 6, (30, 3)) / 2
    expected = [read_aloud(rules.notes, row)[1] for row in unseen]
    assert rules.predict(form(unseen)).tolist() == expected
    assert_allclose(rules.predict_proba(form(unseen)).sum(axis=1), 1)
    numbers, said = np.array([read_aloud(rules.notes, row) for row in features]).T
    for number, note in enumerate(rules.notes):
        rows, wrong = (numbers == number).sum(), ((numbers == number) & (said != labels)).sum()
        assert re.search(rf"\({rows} rows?, {wrong} wrong\)$", note)


@pytest.mark.parametrize("seed", range(5))
def test_a_test_divides_the_rows_where_scikit_learn_does(seed):
    random = np.random.default_rng(seed)
    x, weights = random.normal(size=(300, 1)) + 9 * (-1) ** seed, random.random(300) + 0.1
    labels = (x[:, 0] + random.normal(size=300) / 2 > x.mean()).astype(int)
    stump = DecisionTreeClassifier(criterion="entropy", max_depth=1).fit(x, labels, weights)
    rules = make(max_rules=1, max_conditions=1).fit(x, labels, weights)
    assert_array_equal(rules.predict(x), stump.predict(x))


def test_probabilities_are_a_rules_rows_and_one_usual_row():
    rules = make().fit(np.array([[1.0]] * 4 + [[0.0]] * 6), np.array([1] * 4 + [0] * 6))
    assert rules.notes == ["if x[0] <= 0 then 0 (6 rows, 0 wrong)", "otherwise 1 (4 rows, 0 wrong)"]
    assert_allclose(rules.predict_proba([[0.0], [1.0]]), [[6.6 / 7, 0.4 / 7], [0.6 / 5, 4.4 / 5]])


def test_a_test_that_informs_but_saves_no_errors_is_pruned():
    x, labels = np.repeat([[0.0], [1.0]], 10, axis=0), np.array([0] * 9 + [1] * 4 + [0] * 7)
    assert make().fit(x, labels).notes == ["always 0 (20 rows, 4 wrong)"]


def test_rules_on_fields_are_in_the_fields_own_terms(reloaded):
    films = [
        {"genre": genre, "runtime": runtime}
        for genre in ("comedy", "drama", "horror")
        for runtime in (80, 90, 104, 120, 150)
    ] * 4
    labels = ["good" if f["genre"] == "comedy" and f["runtime"] <= 104 else "bad" for f in films]
    model = TextClassifier(fields=["genre", "runtime"], classifier="rules").fit(films, labels)
    assert model.predict(films).tolist() == labels
    notes = "\n".join(reloaded(model).describe()["notes"])
    assert re.search(r"if genre \S+ comedy then bad \(40 rows, 0 wrong\)", notes)
    assert "if runtime <= 104 then good (12 rows, 0 wrong)" in notes


def test_rules_on_text_name_words():
    texts = [f"{verb} order {n}" for n in range(6) for verb in ("refund", "track", "find", "ship")]
    labels = ["billing" if "refund" in text else "delivery" for text in texts]
    assert TextClassifier(classifier="rules", validate=False).fit(texts, labels).describe()[
        "notes"
    ] == [
        'if lacks "refund" then delivery (18 rows, 0 wrong)',
        "otherwise billing (6 rows, 0 wrong)",
    ]


def test_it_learns_real_questions_about_as_well_as_a_tree(corpus):
    train, test = corpus("trec", rows=2000), corpus("trec", "test")
    rules, tree = (
        TextClassifier(classifier=name, validate=False).fit(*train).score(*test)
        for name in ("rules", "decision-tree")
    )
    assert rules > tree - 0.05


def test_its_limits_hold():
    random = np.random.default_rng(0)
    x, labels = random.integers(0, 2, (300, 30)).astype(float), random.integers(0, 2, 300)
    assert len(make().fit(x, labels).notes) > 6
    notes = make(max_rules=5, max_conditions=2, max_features=4).fit(x, labels).notes
    assert 1 < len(notes) <= 6
    assert all(note.count("x[") <= 2 for note in notes)
    assert len(set(re.findall(r"x\[\d+", "".join(notes)))) <= 4


def test_weights_count_and_their_scale_does_not():
    x, labels = np.zeros((4, 1)), np.array([0, 0, 0, 1])
    heavy, light = (make().fit(x, labels, np.array([1, 1, 0, 5]) * unit) for unit in (1, 1e-6))
    assert heavy.notes == ["always 1 (3 rows, 2 wrong)"]
    assert_allclose(heavy.predict_proba(x), light.predict_proba(x))


@pytest.mark.parametrize("labels", [["a", "b", "c"], [["a"], ["b"], ["a", "c"]]], ids=str)
def test_one_example_of_each_label(labels):
    texts = ["red wine", "green tea", "black coffee"]
    assert list(TextClassifier(classifier="rules").fit(texts, labels).predict(texts)) == labels


@pytest.mark.parametrize(
    "damage",
    [
        {"lengths": np.array([0, 1])},
        {"lengths": np.array([5, 0])},
        {"columns": np.array([-1])},
        {"thresholds": np.array([np.nan])},
        {"probabilities": -np.ones((2, 2))},
        {"probabilities": np.ones((2, 3))},
        {"texts": []},
        {"unknown": 1},
    ],
    ids=str,
)
def test_unsound_state_is_refused(damage):
    state = make().fit(np.eye(2), np.arange(2)).get_state()
    make().set_state(state)
    with pytest.raises(ValueError, match="fitted rules"):
        make().set_state(state | {"rules": state["rules"] | damage})


@pytest.mark.parametrize("options", [{"min_rows": 0}, {"confidence": 0.9}, {"max_rules": "9"}])
def test_bad_options_are_named(options):
    with pytest.raises(shiwake.SettingsError, match=next(iter(options))):
        make(**options)
