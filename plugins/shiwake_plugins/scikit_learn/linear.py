"""Logistic regression and the linear support vector machine."""

from typing import Any, ClassVar

import numpy as np

from shiwake_plugins.scikit_learn.base import (
    DecisionFunctionMixin,
    Options,
    SampleWeightMixin,
    TrainingSet,
)
from shiwake_plugins.scikit_learn.forms import LinearModel
from shiwake_plugins.scikit_learn.matrices import dense

_SHARED_OPTIONS = "C class_weight fit_intercept max_iter tol verbose"


class LogisticRegression(SampleWeightMixin, DecisionFunctionMixin):
    """Logistic regression, by scikit-learn."""

    name = "logistic-regression"
    dense_weights = True
    option_names = f"{_SHARED_OPTIONS} l1_ratio solver"
    defaults: ClassVar = {"C": 10.0, "max_iter": 1000, "solver": "lbfgs"}
    forms = (LinearModel,)
    skips_empty_columns = True

    def _fit_and_export(self, training: TrainingSet, options: Options) -> LinearModel:
        from sklearn.linear_model import LogisticRegression
        from threadpoolctl import threadpool_limits

        if not (strength := options.pop("C")) > 0:
            raise ValueError("the 'C' parameter must be above 0.")
        estimator = LogisticRegression(alpha=1 / strength, random_state=self.random_state)
        # NumPy and SciPy each have BLAS threads, which spin and starve each other in L-BFGS.
        with threadpool_limits(1, "blas"):
            return export_linear(training.fit(estimator.set_params(**options)))


class LinearSVM(SampleWeightMixin, DecisionFunctionMixin):
    """A linear support vector machine, by scikit-learn."""

    name = "linear-svm"
    dense_weights = True
    option_names = f"{_SHARED_OPTIONS} dual intercept_scaling loss multi_class penalty"
    defaults: ClassVar = {"max_iter": 10_000}
    forms = (LinearModel,)

    def _fit_and_export(self, training: TrainingSet, options: Options) -> LinearModel:
        from sklearn.svm import LinearSVC

        return export_linear(training.fit(LinearSVC(random_state=self.random_state, **options)))


def export_linear(estimator: Any) -> LinearModel:
    weights = dense(estimator.coef_).T
    # Without an intercept, scikit-learn may give a single 0.
    return LinearModel(weights, np.zeros(weights.shape[1]) + estimator.intercept_)
