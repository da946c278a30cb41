"""Learning from unlabelled rows, from a teacher, and from the names of the categories."""

from collections import Counter
from random import Random

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import NearestNeighbors

import shiwake
from shiwake import Block, TextClassifier
from shiwake.data.neighbours import nearest_neighbours


def last_note(model):
    return next(x for x in model.describe(words=0)["notes"] if "nlabelled row" in x)


@pytest.fixture(scope="module")
def few(corpus):
    """Five rows for each of 30 labels, the rest of their texts, and test rows."""
    texts, labels = corpus("banking77")
    names, seen, chosen, others = sorted(set(labels))[:30], Counter(), [], []
    for text, label in zip(texts, labels, strict=True):
        if label in names:
            seen[label] += 1
            (chosen if seen[label] % 20 == 0 and seen[label] <= 100 else others).append(
                (text, label)
            )
    test = [pair for pair in zip(*corpus("banking77", "test"), strict=True) if pair[1] in names]
    return (
        *map(list, zip(*chosen, strict=True)),
        [x for x, _ in others],
        list(zip(*test, strict=True)),
    )


@pytest.fixture(scope="module")
def taught(few):
    texts, labels, others, _ = few
    return TextClassifier(validate="all").fit(texts, labels, unlabelled=others)


def test_unlabelled_rows_raise_the_accuracy_on_new_rows(few, taught):
    texts, labels, _, test = few
    assert "were used" in last_note(taught)
    assert taught.score(*test) > TextClassifier().fit(texts, labels).score(*test) + 0.03


def test_with_a_size_limit_the_figures_are_those_of_the_small_models(few):
    texts, labels, others, _ = few
    without, either = (
        TextClassifier("fast", max_size="60kB").fit(texts, labels, unlabelled=rows)
        for rows in (None, others[::3])
    )
    note = last_note(either)
    assert f"and {without.validation_['accuracy']:.1%} without" in note
    kept = "got {:.1%} of" if "were used" in note else "and {:.1%} without"
    assert kept.format(either.validation_["accuracy"]) in note


def test_guesses_are_no_evidence(few, taught):
    texts, _, others, _ = few
    assert taught.validation_["rows"] <= len(texts) == taught.describe()["rows"]
    assert taught.held_out_.rows.max() < len(texts)
    assert taught.has_seen(texts).all()
    assert not taught.has_seen(others[:200]).any()
    assert len(shiwake.suggest(taught, others[:200], 10)) == 10


@pytest.mark.parametrize("teacher", [None, "fast"])
def test_no_held_out_label_reaches_its_fold_through_a_guess(teacher, corpus):
    """Each text has unlabelled near copies, and a coin toss for a label."""
    texts, _ = corpus("sst2", rows=300)
    labels = Random(0).choices("ab", k=300)
    others = [f"{text} {word}" for text in texts for word in ("indeed", "really", "then")]
    model = TextClassifier("fast", teacher=teacher).fit(texts, labels, unlabelled=others)
    assert model.validation_["accuracy"] < 0.6


def test_rows_that_do_not_help_leave_the_model_as_it_was(english, corpus):
    texts, labels = english
    model = TextClassifier().fit(texts, labels, unlabelled=corpus("sst2", rows=1_000)[0])
    assert "left out" in last_note(model)
    assert (model.predict_proba(texts) == TextClassifier().fit(*english).predict_proba(texts)).all()


def test_the_bytes_do_not_depend_on_the_cores_and_keep_to_a_size(few, tmp_path):
    texts, labels, others, _ = few
    for n_jobs in (1, 2):
        model = TextClassifier(n_jobs=n_jobs, max_size="200kB")
        model.fit(texts, labels, unlabelled=others).save(tmp_path / str(n_jobs))
    assert "were used" in last_note(model)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
    assert (tmp_path / "1").stat().st_size <= 200_000


def test_a_teacher_is_reported_and_not_saved(few, tmp_path):
    texts, labels, others, test = few
    model = TextClassifier("classic", teacher="fast").fit(texts, labels, unlabelled=others)
    assert "Its teacher, fast, got" in last_note(model)
    assert model.score(*test) > TextClassifier("classic").fit(texts, labels).score(*test) + 0.03
    model.save(tmp_path / "model")
    loaded = shiwake.load(tmp_path / "model")
    assert loaded.teacher is None
    assert (loaded.predict_proba(texts) == model.predict_proba(texts)).all()


@pytest.mark.parametrize(
    "options",
    [
        {"preset": "streaming"},
        {"selector": ("chi2", {"k": 500})},
        {"classifier": "knn"},
        {"class_weight": "balanced"},
        {"classifier": ("voting", {"members": ["fast", "incremental"]}), "validate": False},
    ],
    ids=str,
)
def test_any_pipeline_takes_them(options, english):
    texts, labels = english
    model = TextClassifier(**options).fit(texts[:60], labels[:60], unlabelled=texts[60:])
    assert "The 40 unlabelled rows were" in last_note(model)
    assert model.score(texts[:60], labels[:60]) > 0.5


@pytest.mark.parametrize("way", ["groups", "times", "validation"])
def test_each_way_of_holding_out_decides(way, few):
    texts, labels, others, test = few
    values = {"groups": np.arange(len(texts)) % 7, "times": np.arange(len(texts)) % 5}
    given = {way: values.get(way, tuple(test))}
    model = TextClassifier().fit(texts, labels, unlabelled=others, categories=labels, **given)
    assert f"of {model.validation_['rows']:,} held-out rows" in last_note(model)


def test_several_labels_a_row(few):
    texts, labels, others, _ = few
    lists = [[label, label.split("_")[0] + "!"] for label in labels]
    model = TextClassifier(validate=False).fit(texts, lists, unlabelled=others)
    assert np.mean([a in b for a, b in zip(labels, model.predict(texts), strict=True)]) > 0.9


def test_names_alone_give_a_model_that_claims_nothing(few, tmp_path):
    _, labels, others, test = few
    alone = TextClassifier().fit([], [], categories=labels)
    TextClassifier().fit([], [], categories=labels, unlabelled=others).save(tmp_path / "model")
    model = shiwake.load(tmp_path / "model")
    assert model.score(*test) > alone.score(*test) + 0.03 > 0.4
    assert (model.validation_, model.describe()["rows"]) == (None, 0)


def test_names_help_beside_rows_and_are_never_scored(few):
    texts, labels, _, test = few
    model = TextClassifier(validate="all").fit(texts, labels, categories=labels)
    assert model.score(*test) > TextClassifier().fit(texts, labels).score(*test)
    assert model.held_out_.rows.max() < len(texts) == model.describe()["rows"]


@pytest.mark.parametrize("form", [str, lambda label: [label]], ids=["single", "lists"])
def test_a_category_with_no_rows_is_learned_from_its_description(form, english):
    texts, labels = english
    model = TextClassifier().fit(texts, list(map(form, labels)), categories={"pets": "hamster"})
    assert model.classify("hamster").label == "pets"


@pytest.mark.parametrize(
    ("settings", "given", "message"),
    [
        ({"teacher": "fast"}, {"categories": ["tea", "wine"]}, "give --unlabelled"),
        ({"teacher": "fats"}, {"categories": ["tea", "wine"], "unlabelled": ["x"]}, "'fats'"),
        ({"precision": 0.9}, {"categories": ["tea", "wine"]}, "measured on labelled rows"),
        ({}, {"categories": ["tea"]}, "at least two labels"),
        ({}, {"categories": [1, 2]}, "no words to go by"),
        ({}, {"categories": "tea"}, "must be a list"),
        ({}, {"unlabelled": ["tea"]}, "no rows"),
    ],
)
def test_what_cannot_work_is_named(settings, given, message):
    with pytest.raises(shiwake.ShiwakeError, match=message):
        TextClassifier(**settings).fit([], [], **given)


def test_a_table_of_labels_gains_no_column():
    table = pd.DataFrame({"tea": [1, 0], "wine": [0, 1]})
    with pytest.raises(shiwake.DataError, match="no column 'beer'"):
        TextClassifier().fit(["green", "red"], table, categories=["tea", "beer"])


@pytest.mark.parametrize("dense", [False, True])
def test_the_neighbours_are_scikit_learns(dense, corpus):
    matrix = TfidfVectorizer().fit_transform(corpus("banking77", rows=200)[0])
    halves = [matrix[:, :100].toarray() if dense else matrix[:, :100], matrix[:, 100:]]
    _, cosines = nearest_neighbours(list(map(Block.from_matrix, halves)), 70, 1)
    distances, _ = NearestNeighbors(n_neighbors=5, metric="cosine").fit(matrix).kneighbors()
    np.testing.assert_allclose(cosines[:, :5], 1 - distances, atol=1e-5)


def test_validation_rows_are_not_learned_as_unlabelled_rows(english):
    texts, labels = english
    model = TextClassifier("fast", teacher="fast").fit(
        texts[:50], labels[:50], unlabelled=texts[50:], validation=(texts[70:], labels[70:])
    )
    assert "The 20 unlabelled rows were" in last_note(model)


def test_names_do_not_move_the_time_from_which_rows_are_held_out(english):
    texts, labels = english
    words = {label: [f"{label} {letter * 3}" for letter in "abcdefghijklm"] for label in labels}
    model = TextClassifier("fast").fit(texts, labels, times=range(100), categories=words)
    assert "The latest 20 rows were held out, from 80 on." in model.describe(words=0)["notes"]
    assert model.validation_["rows"] == 20


def test_rows_of_no_weight_do_not_lighten_the_guesses(english):
    seen = []

    class Recording(MultinomialNB):
        def fit(self, features, labels, sample_weight=None):
            seen.append(set(sample_weight.tolist()))
            return super().fit(features, labels, sample_weight)

    texts, labels = english
    model = TextClassifier("fast", classifier=Recording(), validate=False)
    model.fit(texts[:80], labels[:80], [1] * 40 + [0] * 40, unlabelled=texts[80:])
    assert min(seen[-1] - {0}) / max(seen[-1]) == pytest.approx(0.15)


def test_an_unused_code_teaches_nothing_and_a_described_one_is_named(english):
    texts, labels = english
    numbers = np.unique(labels, return_inverse=True)[1]
    model = TextClassifier("fast").fit(texts, numbers, categories={8: None, 9: "hamster"})
    assert model.classes_.tolist() == [*np.unique(numbers), 9]
    assert any(x.endswith("Only those teach 9.") for x in model.describe(words=0)["notes"])


def test_a_name_stands_for_the_one_path_that_it_ends(english):
    texts, labels = english
    levels = pd.DataFrame({"coarse": ["p" if x == labels[0] else "q" for x in labels], "b": labels})
    model = TextClassifier("fast").fit(texts, levels, categories={labels[0]: "hamster"})
    assert len(model.classes_) == len(set(labels))
    assert model.predict(["hamster"])[0] == f"p > {labels[0]}"
    levels = pd.DataFrame({"coarse": ["p", "q"] * 50, "fine": "other"})
    with pytest.raises(shiwake.DataError, match="'p > other' and 'q > other'"):
        TextClassifier("fast").fit(texts, levels, categories=["other"])


def test_a_model_of_fields_alone_learns_no_names():
    table, labels = pd.DataFrame({"size": np.arange(40) / 7}), ["small"] * 20 + ["large"] * 20
    plain, named = (
        TextClassifier("fast", fields=["size"], text_column=[]).fit(table, labels, categories=names)
        for names in (None, ["small", "large", "huge"])
    )
    assert np.array_equal(named.predict_proba(table), plain.predict_proba(table))


@pytest.mark.parametrize(("labelled", "validate"), [(True, False), (False, False), (False, True)])
def test_contact_details_are_warned_of_once_if_the_model_learns_them(labelled, validate, recwarn):
    texts = ["green tea", "red wine" + " for a@example.com" * labelled]
    model = TextClassifier("fast", normalizers=["nfkc"], validate=validate)
    model.fit(texts, ["tea", "wine"], unlabelled=["black tea for b@example.com"])
    assert ("was used" in last_note(model)) == (not validate)
    assert sum("contact details" in str(x.message) for x in recwarn) == (not validate)


def test_a_model_does_not_learn_the_contact_details_of_unlabelled_rows(english):
    texts, labels = english
    others = [f"{text} zebra quagga@example.com" for text in texts[60:]]
    model = TextClassifier("classic", validate=False).fit(
        texts[:60], labels[:60], unlabelled=others
    )
    assert model.familiarity(["zebra", "quagga"]).astype(bool).tolist() == [True, False]


def test_an_audit_passes_over_a_teacher_and_a_comparison_refuses_it(english):
    model = TextClassifier("fast", teacher="fast")
    assert shiwake.audit(*english, model=model) == shiwake.audit(*english, model="fast")
    with pytest.raises(shiwake.SettingsError, match="Leave out the teacher"):
        shiwake.compare({"student": model}, *english)


def test_names_in_another_script_than_the_texts_are_refused(english):
    with pytest.raises(shiwake.DataError, match="next to nothing in common"):
        TextClassifier().fit([], [], categories=["請求", "配送"], unlabelled=english[0])


def test_a_name_matches_its_label_in_any_case_or_spacing():
    model = TextClassifier().fit(["a", "b"], ["Tea", "Wine"], categories=["tea", "Beer ", "beer"])
    assert model.classes_.tolist() == ["Beer", "Tea", "Wine"]
