"""`update` keeps a model's confidence true."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import shiwake
from shiwake import TextClassifier


@pytest.fixture(scope="module", params=["massive-en", "massive-ja"])
def rows(request, corpus):
    """Texts and labels, (2, 5000). The first 3,000 are to learn from, and the others are fresh."""
    table = np.array(corpus(request.param), object)
    return table[:, np.random.default_rng(1).permutation(table.shape[1])[:5000]]


def updated(preset, first, *updates):
    options = {"classifier": ("arow", {"bits": 20})} if preset == "streaming" else {}
    model = TextClassifier(preset, **options).fit(*first)
    for update in updates:
        model.update([tuple(update)])
    return model


def error(model, rows):
    return shiwake.evaluate(model, *rows[:, 3000:])["calibration_error"]


def calibration(model):
    fitted = model.pipeline_.calibration
    return np.hstack([fitted.scale, fitted.correction, fitted.least_evidence])


@pytest.mark.parametrize("preset", ["incremental", "streaming"])
def test_after_a_large_update(preset, rows):
    assert error(updated(preset, rows[:, :200], rows[:, 200:3000]), rows) < 0.06


@pytest.mark.parametrize("preset", ["incremental", "streaming"])
def test_after_new_labels(preset, rows):
    late = np.isin(rows[1, :1000], sorted(set(rows[1]))[::3])
    assert error(updated(preset, rows[:, :1000][:, ~late], rows[:, 1000:3000]), rows) < 0.06


def test_small_updates_add_up_through_the_model_file(rows, reloaded):
    model = updated("incremental", rows[:, :200])
    for update in np.array_split(rows[:, 200:2000], 45, axis=1):
        model = reloaded(model.update([tuple(update)]))
    assert error(model, rows) < 0.06
    assert model.validation_ is None


@pytest.mark.parametrize("kind", ["tiny", "one label", "copies", "corrections"])
def test_an_unrepresentative_update_leaves_the_calibration(kind, corpus):
    rows = np.array(corpus("trec"), object)
    model, later = updated("incremental", rows[:, :2500]), rows[:, 2500:]
    update = {
        "tiny": later[:, :30],
        "one label": later[:, later[1] == later[1, 0]],
        "copies": np.tile(later[:, :30], 25),
        "corrections": later[:, model.predict(later[0]) != later[1]],
    }[kind]
    before = calibration(model)
    assert_array_equal(calibration(model.update([tuple(update)])), before)


@pytest.mark.parametrize("preset", ["incremental", "streaming"])
@pytest.mark.parametrize("form", ["{}", "ticket {}", "a{:x}", None])
@pytest.mark.parametrize("sizes", [[1500], [400, 400]])
def test_ids_and_unfamiliar_texts_leave_the_calibration(preset, form, sizes, corpus):
    rows = np.array(corpus("trec"), object)
    model, later = updated(preset, rows[:, :1500]), rows[:, 1500 : 1500 + sum(sizes)].copy()
    ids = range(100_000, 100_000 + 317 * sum(sizes), 317)
    later[0] = list(map(form.format, ids)) if form else corpus("massive-ja", rows=sum(sizes))[0]
    before = calibration(model)
    for update in np.split(later, len(sizes), axis=1):
        model.update([tuple(update)])
    assert_array_equal(calibration(model), before)
    # Nor do they count later, beside ordinary rows.
    assert error(model.update([tuple(rows[:, -600:])]), rows[:, :-600]) < 0.07


def test_a_model_of_a_few_rows_becomes_calibrated_unless_it_does_not_validate(tickets):
    texts, labels = tickets
    for validate in (True, False):
        model = TextClassifier("incremental", validate=validate).fit(texts[:12], labels[:12])
        assert not model.describe()["calibrated"]
        assert model.update([(texts[12:], labels[12:])]).describe()["calibrated"] is validate
