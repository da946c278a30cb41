import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import shiwake
from shiwake_plugins.fields import FieldVectorizer


def batch_of(**table):
    blank = [""] * len(next(iter(table.values())))
    return shiwake.Batch(None, blank, blank, table)


def fitted(values, kind="auto"):
    return FieldVectorizer({"x": kind}).fit(batch_of(x=values))


def features(vectorizer, values):
    return vectorizer.transform(batch_of(x=values)).to_matrix().toarray()


def present(vectorizer, value):
    [row] = features(vectorizer, [value])
    return [vectorizer.describe_threshold(column, 0)[1] for column in np.flatnonzero(row)]


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([1, 2.5, None], "number"),
        (["1", " -2.5e3", "", "N/A", "０"], "number"),
        ([1, 2, 10**18], "number"),
        (["1", "2", str(10**18)], "number"),
        (["007", "12", "13"], "category"),
        (["007", "12", "13", ""], "category"),
        ([10**17, 10**17 + 1], "category"),
        (["1_000", "2_000"], "category"),
        ([True, False], "category"),
        (["NA", "EU"], "category"),
        (["1", "2", "S", "M"], "category"),
        (["Tokyo, Japan", "Paris, France"], "category"),
        (["(none)", "(other)"], "category"),
        ([None, None], "category"),
        ([["a"], [], None], "tags"),
        (["['a', 'b']", "[]", ""], "tags"),
        ([[3, 7], [1, 9]], "tags"),
        ([[0, 0, 1], [0, 1, 0]], "vector"),
        ([np.array([0.5, 1]), None], "vector"),
        (["[0.5 1. ]", "[2. 3.]"], "vector"),
    ],
)
def test_kinds_are_worked_out(values, kind):
    assert fitted(values).kinds == {"x": kind}


@pytest.mark.parametrize(
    ("kind", "other", "spellings"),
    [
        ("number", 20, [12, "12", " 12.0 ", "１２", np.int8(12), "1.2e1"]),
        ("number", 5, [1, True, "TRUE"]),
        ("number", 5, [None, np.nan, "", "NA", "n/a", "#N/A", "null"]),
        (("number", {"decimal": "."}), 5000, [1234.5, "1,234.5", "1 234.5"]),
        (("number", {"decimal": ","}), 5000, [1234, "1.234", "1234,0"]),
        ("category", True, [1, 1.0, "1", "1.0", "１"]),
        ("category", 1, [True, "TRUE", "true", np.True_]),
        ("category", "7", ["007", " 007"]),
        ("category", "NA", [None, np.nan, "", " "]),
        ("category", 10**17, [10**17 + 1, str(10**17 + 1)]),
        ("category", "x", [pd.Timestamp("2024-01-15"), "2024-01-15"]),
        ("tags", "z", [["a b", 1], "a b, 1.0", "1,a b,1", '["a b", 1]', "['a b' '1']", {1, "a b"}]),
        ("tags", "z", [["it's", 'a "b", \\'], str(["it's", 'a "b", \\'])]),
        ({"kind": "tags", "separator": "|"}, "a", [["a, b", "c"], "a, b|c"]),
        ("vector", [3, 0], [[0.5, 2], "[0.5, 2]", "[0.5\n 2. ]", "0.5,2", "0.5 2", (0.5, "2")]),
        ("vector", [3, 0], [np.array([0.5, 2]), str(list(np.array([0.5, 2])))]),
        ("vector", [3, 0], [None, "", "NA", [], [None, np.nan], "[nan nan]"]),
    ],
)
def test_spellings_of_one_value_give_the_same_features(kind, other, spellings):
    *same, different = features(fitted([spellings[0], other] * 3, kind), [*spellings, other])
    assert (np.array(same) == same[0]).all()
    assert (different != same[0]).any()


@pytest.mark.parametrize(
    ("kind", "values", "message"),
    [
        ("number", [1, "78 min"], "'x' holds '78 min', which is not a number"),
        ("auto", [*"123456789", "abc"], "'x' holds 'abc', which is not a number"),
        ("auto", ["1,5", "2,25"], "'1,5'.*decimal"),
        (("number", {"decimal": ","}), ["1.5"], "'1.5'"),
        (("number", {"decimal": "."}), ["1,5"], "'1,5'"),
        ("number", [1, [2, 3]], r"'x' holds '\[2, 3\]'"),
        ("number", [10**400], "'x' holds '1000"),
        ("category", [["a"]], "not one category"),
        ("tags", [[["a"]]], "not a list of tags"),
        ("vector", [[1], [1, 2], [3, 4]], r"'x' holds vectors of 2 numbers, but '\[1\]' has 1"),
        ("vector", ["[1, 2, ..., 9]"], "'x' holds '...'"),
    ],
)
def test_a_wrong_value_is_named_with_its_field(kind, values, message):
    with pytest.raises(shiwake.DataError, match=message):
        fitted(values, kind)


def test_new_vectors_must_have_the_training_length():
    with pytest.raises(shiwake.DataError, match="vectors of 2 numbers"):
        features(fitted([[0.5, 1]]), [[1, 2, 3]])


@pytest.mark.parametrize(
    "fields",
    [{"x": "numeric"}, {"x": {"sep": ","}}, {"x": {"separator": ""}}, {"x": {"decimal": 1}}],
)
def test_wrong_settings_are_refused(fields):
    with pytest.raises(shiwake.SettingsError):
        shiwake.TextClassifier(fields=fields).fit([{"x": 1}, {"x": 2}], [0, 1])


def test_unseen_names_are_ignored_and_lower_familiarity():
    tags = fitted([["a", "b"], ["a"], ["b"]])
    assert present(tags, ["b", "new"]) == ["x has b"]
    familiarity = tags.transform(batch_of(x=[["a"], ["b", "new"], ["new"], None])).familiarity
    assert familiarity.tolist() == [1, 0.5, 0, 0]
    category = fitted(["NA", "NA", None])
    assert [present(category, each) for each in ("NA", "", "EU")] == [
        ["x = NA"],
        ["x is missing"],
        [],
    ]
    assert category.transform(batch_of(x=["NA", None, "EU"])).familiarity.tolist() == [1, 0, 0]


def test_a_missing_number_is_the_median_with_a_mark():
    vectorizer = fitted([1, 2, 90, None])
    assert vectorizer.describe_threshold(2, 0) == ("x is given", "x is missing")
    missing, median = features(vectorizer, [None, 2])
    assert (missing > median).tolist() == [False, False, True]
    assert (missing >= median).all()


def test_an_outlier_leaves_the_other_numbers_their_room():
    values = np.random.default_rng(0).normal(size=300).tolist()
    clean = features(fitted(values), values)[:, 0]
    spoilt = features(fitted([*values, 1e300, -np.inf]), values)[:, 0]
    assert np.corrcoef(values, spoilt)[0, 1] > 0.98
    assert spoilt.std() > 0.9 * clean.std()


def test_many_columns_vary_no_more_than_unit_rows():
    table = {
        f"n{i}": row.tolist() for i, row in enumerate(np.random.default_rng(0).random((500, 40)))
    }
    batch = batch_of(**table)
    for weight in (1, 3):
        matrix = (
            FieldVectorizer(list(table), weight).fit(batch).transform(batch).to_matrix().toarray()
        )
        assert matrix.shape == (40, 500)
        assert matrix.var(axis=0).sum() == pytest.approx(weight**2, rel=1e-4)


@given(st.lists(st.floats(allow_nan=False), min_size=1), st.lists(st.floats(allow_nan=False)))
def test_scaling_keeps_order_and_range(training, new):
    matrix = features(fitted(training, "number"), sorted(new))
    assert ((matrix >= 0) & (matrix <= 2)).all()
    assert (np.diff(matrix[:, 0]) >= 0).all()


@given(st.lists(st.integers(-1000, 1000), min_size=2, unique=True), st.integers(0, 1), st.data())
def test_a_threshold_in_words_divides_the_rows_as_the_feature_does(values, column, data):
    vectorizer = fitted(values)
    feature = features(vectorizer, values)[:, column]
    levels = np.unique(feature)
    threshold = data.draw(st.sampled_from(((levels[1:] + levels[:-1]) / 2).tolist()))
    at_most, above = vectorizer.describe_threshold(column, threshold)
    for words, rows in ((at_most, feature <= threshold), (above, feature > threshold)):
        sign, limit = re.fullmatch(r"x (<=|>) (\S+)", words).groups()
        assert ((np.array(values) > float(limit)) == (sign == ">")).tolist() == rows.tolist()


def test_thresholds_in_words():
    numbers = fitted([90, 120, 120, None])
    assert numbers.describe_threshold(0, features(numbers, [105])[0, 0]) == (
        "x <= 105",
        "x > 105 (or missing)",
    )
    assert numbers.describe_threshold(2, 0.1) == ("x is given", "x is missing")
    assert fitted(["a", "b"]).describe_threshold(1, 0.5) == ("x != b", "x = b")
    assert fitted([["a"]]).describe_threshold(0, 0.5) == ("x lacks a", "x has a")


@pytest.fixture(scope="module")
def films():
    """A film is good if it is long or a comedy."""
    random, rows = np.random.default_rng(0), 240
    frame = pd.DataFrame(
        {
            "runtime": random.lognormal(4.5, 1, rows),
            "year": pd.array(random.choice([1999, 2005, None], rows), "Int64"),
            "region": random.choice(["NA", "007", "日本", None], rows),
            "new": random.choice([True, False], rows),
            "opened": pd.to_datetime(random.choice(["2024-01-15", "2024-02-20"], rows)),
            "genre": [[["comedy"], ["drama", "war"], []][i] for i in random.integers(0, 3, rows)],
            "look": list(random.normal(size=(rows, 2)).round(4)),
        }
    )
    good = (frame["runtime"] > 150) | frame["genre"].map(lambda tags: "comedy" in tags)
    return frame, np.where(good, "good", "bad")


@pytest.mark.parametrize(
    "classifier",
    [
        "nbsvm",
        "multinomial-nb",
        "gaussian-nb",
        "knn",
        "svm",
        "logistic-regression",
        "decision-tree",
    ],
)
def test_classifiers_learn_from_one_skewed_number_untuned(films, classifier):
    frame, labels = films[0], films[0]["runtime"] > 90
    model = shiwake.TextClassifier(fields=["runtime"], classifier=classifier)
    model.fit(frame[:160], labels[:160].tolist())
    assert model.score(frame[160:], labels[160:].tolist()) > 0.85


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
def test_a_saved_model_predicts_the_same_from_a_file_as_from_a_frame(
    films, suffix, tmp_path, reloaded
):
    frame, labels = films
    model = shiwake.TextClassifier(fields=list(frame)).fit(frame, labels)
    path = tmp_path / f"films.{suffix}"
    if suffix == "jsonl":
        frame.to_json(path, orient="records", lines=True, date_format="iso")
    elif suffix == "xlsx":
        frame.to_excel(path, engine="xlsxwriter")
    else:
        frame.to_csv(path)
    data = shiwake.read(path, fields=list(frame), labelled=False)
    expected = pytest.approx(model.predict_proba(frame), abs=1e-5)
    assert reloaded(model).predict_proba(data) == expected
    assert (
        shiwake.TextClassifier(fields=list(frame)).fit(data, labels).predict_proba(frame)
        == expected
    )


def test_strongest_features_read_as_conditions(films):
    model = shiwake.TextClassifier(fields=list(films[0])).fit(*films)
    words = {each["label"]: each["words"] for each in model.describe()["strongest"]}
    assert set(words["good"][:2]) == {"genre has comedy", "high runtime"}
    assert words["bad"][0] == "low runtime"
    json.dumps(model.describe())


@pytest.mark.parametrize(
    "damage",
    [
        lambda state: state.update(kinds=["number"]),
        lambda state: state.update(kinds=["number", "date"]),
        lambda state: state.update(marks=[["a", "a"]]),
        lambda state: state.update(scales=state["scales"][1:]),
        lambda state: state.update(scales=-state["scales"]),
        lambda state: state.update(usually_known=0),
        lambda state: state["measures"].update(gappy=np.array([4])),
        lambda state: state["measures"].update(lengths=np.array([2])),
        lambda state: state["measures"].update(knots=state["measures"]["knots"][::-1]),
    ],
)
def test_unsound_state_is_refused(damage):
    state = FieldVectorizer(["n", "c"]).fit(batch_of(n=[1, 2, None], c=["a", "b", "a"])).get_state()
    FieldVectorizer(["n", "c"]).set_state(state)
    damage(state)
    with pytest.raises(ValueError, match=r"."):
        FieldVectorizer(["n", "c"]).set_state(state)
