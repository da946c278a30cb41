"""The default classifier: a linear blend of an SVM, an NBSVM and naive Bayes."""

from collections.abc import Callable

import shiwake
from shiwake_plugins.nbsvm.classifier import Nbsvm


@shiwake.hookimpl
def shiwake_classifiers() -> dict[str, Callable[..., shiwake.Classifier]]:
    return {"nbsvm": Nbsvm}
