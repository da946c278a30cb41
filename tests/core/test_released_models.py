"""Models that were saved by an earlier shiwake give the answers that they gave then."""

import json
import zipfile
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import shiwake

MODELS = sorted((Path(__file__).parent.parent / "fixtures" / "models").glob("*.shiwake"))
SAVED_KINDS = ("language", "tokenizer", "normalizer", "vectorizer", "selector", "classifier")
# Features are float32, whose last digit may depend on the processor.
CLOSE = {"rtol": 1e-5, "atol": 1e-6}


def assert_answers(model, rows, expected):
    results = model.classify_many(rows)
    assert [result.labels for result in results] == expected["labels"]
    assert_allclose([result.confidence for result in results], expected["confidence"], **CLOSE)
    assert_allclose(model.predict_proba(rows), expected["probabilities"], **CLOSE)
    assert_allclose(model.decision_function(rows), expected["scores"], **CLOSE)


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_a_released_model_answers_as_it_did(path, reloaded):
    expected = json.loads(path.with_suffix(".json").read_bytes())
    model, rows = shiwake.load(path), expected["rows"]
    assert_answers(model, rows, expected["answers"])
    assert_answers(reloaded(model), rows, expected["answers"])
    assert model.describe()["rows"]
    assert model.explain(rows[0]).label == model.classify(rows[0], min_confidence=0).label
    if "lesson" in expected:
        assert_answers(model.partial_fit(*expected["lesson"]), rows, expected["after_lesson"])


def test_every_built_in_component_is_in_a_released_model():
    saved = set()

    def notice(record):
        if record.get("provider") == "shiwake":
            saved.add((record["kind"], record["name"]))
        return record

    for path in MODELS:
        with zipfile.ZipFile(path) as archive:
            json.loads(archive.read("manifest.json"), object_hook=notice)
    registry = shiwake.Registry()
    built_in = {
        (kind, name)
        for kind in SAVED_KINDS
        for name, entry in registry.entries(kind).items()
        if entry.provider == "shiwake"
    }
    assert built_in - saved == set(), "Add a recipe to tests/fixtures/models/write_missing.py."
