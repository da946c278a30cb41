"""The array forms that fitted estimators are exported to. None of them needs scikit-learn."""

from shiwake_plugins.scikit_learn.forms.base import Form
from shiwake_plugins.scikit_learn.forms.examples import Kernel, Neighbours
from shiwake_plugins.scikit_learn.forms.polynomials import Gaussian, Linear
from shiwake_plugins.scikit_learn.forms.trees import Trees

__all__ = ["Form", "Gaussian", "Kernel", "Linear", "Neighbours", "Trees"]
