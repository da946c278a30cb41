"""Naive Bayes in log space, on sparse rows, learning all at once or a document at a time."""

from collections.abc import Callable, Mapping

import shiwake
from shiwake_plugins.naive_bayes.counting import ComplementNB, MultinomialNB
from shiwake_plugins.naive_bayes.gaussian import GaussianNB


@shiwake.hookimpl
def shiwake_classifiers() -> Mapping[str, Callable[..., shiwake.Classifier]]:
    return {
        "multinomial-nb": MultinomialNB,
        "complement-nb": ComplementNB,
        "gaussian-nb": GaussianNB,
    }
