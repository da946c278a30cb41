"""Naive Bayes classifiers for sparse features, with exact incremental learning."""

from collections.abc import Callable, Mapping

import shiwake
from shiwake_plugins.naive_bayes.discrete import ComplementNB, MultinomialNB
from shiwake_plugins.naive_bayes.gaussian import GaussianNB


@shiwake.hookimpl
def shiwake_classifiers() -> Mapping[str, Callable[..., shiwake.Classifier]]:
    return {
        "multinomial-nb": MultinomialNB,
        "complement-nb": ComplementNB,
        "gaussian-nb": GaussianNB,
    }
