"""`arow`, and the preset `streaming` that is built on it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import shiwake
from shiwake import Block, TextClassifier


@pytest.fixture
def arow():
    return shiwake.Registry().find("classifier", "arow").factory


def blocks(rows):
    return [Block.from_matrix(np.array(rows, float))]


def test_its_steps_are_those_of_the_paper(arow):
    # The rows share no feature, so their order is no matter. With x = (0.6, 0.8) and r = 1, the
    # first pass gives w = x / 2, variances 1 / (1 + x²) and a score of 1/2.
    doubt = 0.36 / 1.36 + 0.64 / 1.64
    expected = 0.5 + 0.5 * doubt / (doubt + 1)
    rows = blocks([[0.6, 0.8, 0, 0], [0, 0, 0.8, 0.6]])
    model = arow(softness=1).fit(rows, np.array([[True, False], [False, True]]))
    assert_allclose(model.decision_function(rows), expected * np.array([[1, -1], [-1, 1]]), 1e-6)


def test_a_row_that_weighs_nothing_teaches_nothing(arow):
    rows = blocks(np.eye(3))
    model = arow().fit(rows, np.array(["a", "b", "a"]), np.array([1.0, 1.0, 0.0]))
    assert_allclose(model.decision_function(rows)[2], model.linear_weights(0)[1])


def test_its_explanations_add_up(tickets):
    explanation = TextClassifier("streaming").fit(*tickets).explain("I was charged twice")
    assert (explanation.label, explanation.exact) == ("billing", True)
    strongest = max(explanation.spans, key=lambda span: span.weight)
    assert explanation.text[strongest.start : strongest.end] in ("charged", "twice")


def test_a_run_of_one_label_does_not_crowd_out_the_other(corpus):
    texts, labels = map(np.array, corpus("imdb", rows=12_000), [object] * 2, strict=True)
    old, test, later = (np.arange(12_000) % 3 == part for part in range(3))
    model = TextClassifier("streaming", validate=False).fit(texts[old], labels[old])
    before = model.score(texts[test], labels[test])
    run = later & (labels == labels[0])
    model.update([(texts[run], labels[run])])
    assert model.score(texts[test], labels[test]) > before - 0.015 > 0.85


def test_its_size_does_not_grow_with_the_rows(corpus, tmp_path):
    texts, labels = corpus("imdb", rows=12_000)
    model, sizes = TextClassifier("streaming", classifier=("arow", {"bits": 16})), []
    for half in (slice(0, None, 2), slice(1, None, 2)):
        model.partial_fit(texts[half], labels[half]).save(tmp_path / "model")
        sizes.append((tmp_path / "model").stat().st_size)
    assert sizes[1] == pytest.approx(sizes[0], rel=0.02)
