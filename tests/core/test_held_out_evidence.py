"""Calibrating on held-out rows that come in clusters, or that have labels the model lacks."""

import numpy as np
import pytest
from scipy.stats import binomtest

from shiwake import TextClassifier
from shiwake.data.labels import Targets
from shiwake.training.calibrating import HeldOutScores, calibrate


def calibrated(truth, clusters, **settings):
    """A model of "a" and "b", calibrated on rows that it scores alike, and as "a"."""
    several = truth.ndim == 2
    model = TextClassifier("fast").fit(["x", "y"], [["a"], ["b"]] if several else ["a", "b"])
    targets = Targets(np.array(["a", "b", "new"], object), truth, "lists" if several else "single")
    held_out = HeldOutScores(np.tile([1.0, -1.0], (len(truth), 1)), targets, None, clusters)
    calibrate(model.pipeline_, held_out, model.set_params(**settings).settings)
    return model


@pytest.mark.parametrize("mistakes", [0, 10])
def test_ten_copies_of_each_row_are_worth_one(mistakes):
    truth, rows = (np.arange(100) < mistakes).astype(int), np.arange(100)
    once = calibrated(truth, rows, precision=0.7, recall={"a": 0.5})
    copied = calibrated(truth.repeat(10), rows.repeat(10), precision=0.7, recall={"a": 0.5})
    interval = binomtest(100 - mistakes, 100).proportion_ci(method="wilson")
    assert once.validation_["accuracy_interval"] == pytest.approx(list(interval))
    assert copied.validation_["accuracy_interval"] == pytest.approx(list(interval), abs=0.002)
    for own, others in (
        (once.promise_, copied.promise_),
        (x.promise_["labels"][0] for x in (once, copied)),
    ):
        assert own["within_reach"] == pytest.approx(others["within_reach"], abs=0.002)


def test_clusters_never_narrow_a_margin():
    truth = (np.arange(1_000) % 10 == 0).astype(int)
    alike, distinct = (calibrated(truth, np.arange(1_000) // size) for size in (10, 1))
    assert alike.validation_ == distinct.validation_


@pytest.mark.parametrize("several", [False, True])
def test_labels_that_were_never_learned_count_as_mistakes(several):
    truth = np.repeat([0, 1, 2], [600, 100, 300])
    truth = truth[:, None] == np.arange(3) if several else truth
    model = calibrated(truth, np.arange(1_000), precision=0.5)
    assert model.validation_["accuracy"] <= 0.6
    assert model.promise_["within_reach"] < 0.6
    assessment = model.pipeline_.calibration.assess(np.array([[1.0, -1.0]]), np.ones(1))
    assert assessment.confidence[0] == pytest.approx(0.6, abs=0.02)
