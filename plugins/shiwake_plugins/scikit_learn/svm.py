"""The support vector machine with a kernel."""

from typing import ClassVar

from shiwake_plugins.scikit_learn import linear
from shiwake_plugins.scikit_learn.base import (
    DecisionFunctionMixin,
    Options,
    SampleWeightMixin,
    TrainingSet,
)
from shiwake_plugins.scikit_learn.forms import ArrayModel, KernelSvmModel, LinearModel
from shiwake_plugins.scikit_learn.forms.instances import KERNELS
from shiwake_plugins.scikit_learn.matrices import Matrix, dense, squared, transposed


class SVM(SampleWeightMixin, DecisionFunctionMixin):
    """A support vector machine with a kernel (RBF by default), by scikit-learn."""

    name = "svm"
    option_names = (
        "C break_ties cache_size class_weight coef0 degree gamma kernel max_iter shrinking tol "
        "verbose"
    )
    choices: ClassVar = {"kernel": KERNELS}
    forms = (KernelSvmModel, LinearModel)

    def _fit_and_export(self, training: TrainingSet, options: Options) -> ArrayModel:
        from sklearn.svm import SVC

        estimator = training.fit(SVC(**options))
        if estimator.kernel == "linear" and training.n_labels == 2:
            return linear.export_linear(estimator)
        return KernelSvmModel(
            examples=transposed(estimator.support_vectors_),
            counts=estimator.n_support_,
            coefficients=dense(estimator.dual_coef_).T,
            intercepts=estimator.intercept_,
            kernel=estimator.kernel,
            gamma=_gamma(estimator.gamma, training.features),
            coef0=float(estimator.coef0),
            degree=int(estimator.degree),
            break_ties=bool(estimator.break_ties),
        )


def _gamma(option: str | float, features: Matrix) -> float:
    """The number that the option stands for, which scikit-learn keeps private."""
    if option == "auto":
        return float(1 / features.shape[1])
    if option == "scale":
        variance = squared(features).mean() - features.mean() ** 2
        return float(1 / (features.shape[1] * variance)) if variance > 0 else 1.0
    return float(option)
