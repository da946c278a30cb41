"""The support vector machine with a kernel."""

from typing import ClassVar

from shiwake_plugins.scikit_learn import linear
from shiwake_plugins.scikit_learn.base import GivesScores, Options, Training, Weighted
from shiwake_plugins.scikit_learn.forms import Form, Kernel, Linear
from shiwake_plugins.scikit_learn.forms.examples import KERNELS
from shiwake_plugins.scikit_learn.matrices import Matrix, dense, squared, transposed


class SVM(Weighted, GivesScores):
    """A support vector machine with a kernel (RBF by default), by scikit-learn."""

    name = "svm"
    accepts = (
        "C break_ties cache_size class_weight coef0 degree gamma kernel max_iter shrinking tol "
        "verbose"
    )
    choices: ClassVar = {"kernel": KERNELS}
    forms = (Kernel, Linear)

    def _learn(self, training: Training, options: Options) -> Form:
        from sklearn.svm import SVC

        estimator = training.fit(SVC(**options))
        if estimator.kernel == "linear" and training.n_labels == 2:
            return linear.export(estimator)
        return Kernel(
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
