"""Logistic regression and the linear support vector machine."""

from typing import Any, ClassVar

import numpy as np

from shiwake_plugins.scikit_learn.base import GivesScores, Options, Training, Weighted
from shiwake_plugins.scikit_learn.forms import Linear
from shiwake_plugins.scikit_learn.matrices import dense

_SHARED_OPTIONS = "C class_weight dual fit_intercept intercept_scaling max_iter tol verbose"


class LogisticRegression(Weighted, GivesScores):
    """Logistic regression, by scikit-learn."""

    name = "logistic-regression"
    accepts = f"{_SHARED_OPTIONS} l1_ratio solver"
    defaults: ClassVar = {"C": 10.0, "max_iter": 1000}
    forms = (Linear,)

    def _learn(self, training: Training, options: Options) -> Linear:
        from sklearn.linear_model import LogisticRegression

        return export(training.fit(LogisticRegression(random_state=self.random_state, **options)))


class LinearSVM(Weighted, GivesScores):
    """A linear support vector machine, by scikit-learn."""

    name = "linear-svm"
    accepts = f"{_SHARED_OPTIONS} loss multi_class penalty"
    defaults: ClassVar = {"max_iter": 10_000}
    forms = (Linear,)

    def _learn(self, training: Training, options: Options) -> Linear:
        from sklearn.svm import LinearSVC

        return export(training.fit(LinearSVC(random_state=self.random_state, **options)))


def export(estimator: Any) -> Linear:
    weights = dense(estimator.coef_).T
    # Without an intercept, scikit-learn may give a single 0.
    return Linear(weights, np.zeros(weights.shape[1]) + estimator.intercept_)
