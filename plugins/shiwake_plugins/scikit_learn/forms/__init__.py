"""Fitted estimators as plain arrays, which predict without scikit-learn.

A model file records which of these classes it holds under the key "form".
"""

from shiwake_plugins.scikit_learn.forms.base import ArrayModel
from shiwake_plugins.scikit_learn.forms.instances import KernelSvmModel, NeighboursModel
from shiwake_plugins.scikit_learn.forms.polynomials import GaussianModel, LinearModel
from shiwake_plugins.scikit_learn.forms.trees import TreeEnsembleModel

__all__ = [
    "ArrayModel",
    "GaussianModel",
    "KernelSvmModel",
    "LinearModel",
    "NeighboursModel",
    "TreeEnsembleModel",
]
