"""The default classifier: linear SVMs and naive Bayes, weighed against each other."""

from collections.abc import Callable

import shiwake
from shiwake_plugins.nbsvm.classifier import Nbsvm


@shiwake.hookimpl
def shiwake_classifiers() -> dict[str, Callable[..., shiwake.Classifier]]:
    return {"nbsvm": Nbsvm}
