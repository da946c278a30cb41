"""The case of categories and tags, and the values that a model offers."""

from pathlib import Path

import pytest

import shiwake

RELEASED = Path(__file__).parents[1] / "fixtures" / "models" / "fields.shiwake"
VERSIONS = RELEASED.parents[1] / "fields" / "versions-0.1.0.shiwake"


def fitted(values, kind="auto", **settings):
    model = shiwake.TextClassifier(fields={"x": kind}, validate=False, **settings)
    return model.fit([{"x": value} for value in values], list("ab") * (len(values) // 2))


def scores(model, value, field="x"):
    return model.classify({"text": "", field: value}).scores


def offered(model):
    described = model.pipeline_.describe_fields()["x"]
    return described["values"], described["complete"]


@pytest.mark.parametrize("kind", ["category", "tags"])
def test_case_does_not_matter(kind, tmp_path):
    fitted(["pro", "Straße", "pro", "Straße", "Pro", "free"] * 3, kind).save(tmp_path / "model")
    model = shiwake.load(tmp_path / "model")
    assert offered(model) == (["Straße", "free", "pro"], True)
    assert scores(model, "PRO") == scores(model, "Pro") == scores(model, "pro")
    assert scores(model, "STRASSE") == scores(model, "Straße") != scores(model, "other")


def test_a_tag_in_two_cases_counts_once():
    model = fitted(["a, A", "b"] * 3, "tags")
    assert (
        scores(model, ["a", "A"])
        == scores(model, "a")
        == scores(fitted(["a", "b"] * 3, "tags"), "a")
    )


def test_a_cased_field_tells_them_apart(tmp_path):
    fitted(["K", "k"] * 3, ("category", {"cased": True})).save(tmp_path / "model")
    results = shiwake.load(tmp_path / "model").classify_many([{"x": "K"}, {"x": "k"}])
    assert [result.label for result in results] == ["a", "b"]


def test_a_released_model_keeps_its_answers_even_when_saved_again(tmp_path):
    shiwake.load(RELEASED).save(tmp_path / "model")
    for model in map(shiwake.load, (RELEASED, tmp_path / "model")):
        unseen, upper, known = (scores(model, x, "plan") for x in ("unseen", "Pro", "pro"))
        assert unseen == upper != known


@pytest.mark.parametrize("kind", ["category", "tags"])
def test_versions_keep_their_trailing_zeros(kind, tmp_path):
    fitted(["3.1", "3.10"] * 3, kind).save(tmp_path / "model")
    model = shiwake.load(tmp_path / "model")
    assert offered(model) == (["3.1", "3.10"], True)
    assert list(model.predict([{"x": 3.1}, {"x": "3.1"}, {"x": "3.10"}])) == ["a", "a", "b"]


def test_a_released_model_still_ignores_trailing_zeros(tmp_path):
    shiwake.load(VERSIONS).save(tmp_path / "model")
    for model in map(shiwake.load, (VERSIONS, tmp_path / "model")):
        assert scores(model, "3.10") == scores(model, "3.1") != scores(model, "other")


def test_a_contact_detail_is_known_in_any_case_and_never_offered():
    model = fitted(["Ann@example.com", "web"] * 3)
    assert scores(model, "ann@EXAMPLE.com") == scores(model, "Ann@example.com")
    assert scores(model, "ann@EXAMPLE.com") != scores(model, "other")
    assert offered(model) == (["web"], False)


def test_ids_are_not_offered():
    assert offered(fitted([f"id-{number}" for number in range(1002)])) == ([], False)


def test_a_value_of_few_rows_may_be_a_name_and_is_not_offered():
    assert offered(fitted(["web"] * 4 + ["Ann Example"] * 2)) == (["web"], False)
    assert offered(fitted(["web"] * 596 + ["Ann Example"] * 4)) == (["web"], False)


def test_a_released_model_does_not_know_which_values_are_common():
    plan = shiwake.load(RELEASED).pipeline_.describe_fields()["plan"]
    assert (plan["values"], plan["complete"]) == ([], False)


def test_an_ensemble_offers_the_values_of_its_members():
    members = [{"fields": ["x"], "validate": False}]
    model = shiwake.TextClassifier(classifier=("voting", {"members": members}), validate=False)
    assert offered(model.fit([{"x": "p"}, {"x": "q"}] * 3, ["a", "b"] * 3)) == (["p", "q"], True)
