"""What is saved gives the same answers, and damage to it is refused."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import shiwake

from .estimators import (
    ESTIMATORS,
    FEW,
    QUICK,
    each_classifier,
    fitted,
    make,
    restored,
    sample,
    scores,
)


@each_classifier
@pytest.mark.parametrize(
    "labels",
    [
        np.array(["c", "a", "b"], object),
        np.array([7, -1]),
        np.array([0.5, 0.25]),
        np.array([True, False]),
    ],
)
def test_one_example_a_label_is_enough(name, labels):
    rows = sparse.eye(len(labels), format="csr")
    options = {"n_estimators": 25} if QUICK[name] else {}
    model = restored(name, make(name, **options).fit(rows, labels).get_state())
    assert_array_equal(model.predict(rows), labels, strict=True)


def test_many_labels_with_one_example_each_give_no_warning():
    rows, labels = sparse.eye(30, format="csr"), np.arange(30)
    assert_array_equal(make("linear-svm").fit(rows, labels).predict(rows), labels)


@each_classifier
def test_the_same_seed_gives_the_same_state(name):
    one, two = (make(name, n_jobs=n, **QUICK[name]).fit(*sample(3)) for n in (None, 2))
    assert pickle.dumps(one.get_state()) == pickle.dumps(two.get_state())


def test_another_seed_gives_another_forest():
    rows, labels = sample(3)
    other = make("random-forest", random_state=1, **FEW).fit(rows, labels)
    assert not np.allclose(scores(other, rows), scores(fitted("random-forest"), rows))


def test_loading_and_predicting_do_not_import_scikit_learn():
    rows, _ = sample(3, seed=1)
    cases = [(n, QUICK[n], fitted(n).get_state(), fitted(n).predict(rows)) for n in ESTIMATORS]
    program = """
import pickle, sys, shiwake
registry = shiwake.Registry()
assert "scipy" not in sys.modules
rows, cases = pickle.load(sys.stdin.buffer)
for name, options, state, expected in cases:
    model = registry.find("classifier", name).factory(**options)
    model.set_state(state)
    assert (model.predict(rows) == expected).all(), name
assert "sklearn" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], input=pickle.dumps((rows, cases)), check=True)


def damaged(array):
    """Versions of an array that no sound state holds."""
    yield "text"
    if sparse.issparse(array):
        stray = array.copy()
        stray.indices[0] = array.shape[1]
        yield from (stray, array[:, :-1], array * np.nan)
    else:
        yield array[..., None]
        yield array.astype(complex)
        yield array * np.nan if array.dtype.kind == "f" else array + 10**6
        yield array.astype(object) if array.dtype.kind == "f" else array - 10**6


@pytest.mark.parametrize("name", ["linear-svm", "sklearn-gaussian-nb", "svm", "knn", "bagging"])
def test_damage_to_any_part_of_the_state_is_refused(name):
    state = fitted(name).get_state()
    parts = state["arrays"]
    changes = [{"classes": [0, 1]}, {"classes": [2, 1, 0]}, {"form": "other"}, {"arrays": {}}]
    for key, part in parts.items():
        if hasattr(part, "shape"):
            changes += [{"arrays": parts | {key: bad}} for bad in damaged(part)]
        elif not isinstance(part, bool):
            changes += [{"arrays": parts | {key: bad}} for bad in (None, np.nan, [part])]
    for change in changes:
        with pytest.raises(ValueError, match="not the state of a fitted"):
            restored(name, state | change)


@pytest.mark.parametrize("children", [(0, 0), (1, 0), (1, -1)])
def test_a_tree_that_could_loop_is_refused(children):
    state = pickle.loads(pickle.dumps(fitted("decision-tree").get_state()))
    state["arrays"]["children"][0] = children
    with pytest.raises(ValueError, match="after its parent"):
        restored("decision-tree", state)


@each_classifier
def test_a_saved_model_classifies_text_as_before(name, tmp_path):
    texts = [f"{topic} number{n}" for topic in ("parcel", "invoice", "login") for n in range(8)]
    labels = [text.split()[0].upper() for text in texts]
    model = shiwake.TextClassifier(classifier=(name, QUICK[name])).fit(texts, labels)
    model.save(tmp_path / "model")
    loaded = shiwake.load(tmp_path / "model")
    assert loaded.predict(texts).tolist() == labels
    assert_array_equal(loaded.predict_proba(texts), model.predict_proba(texts))
