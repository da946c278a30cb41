"""A linear classifier that learns row by row, in fixed memory."""

from collections.abc import Callable, Mapping

import shiwake
from shiwake_plugins.arow.classifier import Arow


@shiwake.hookimpl
def shiwake_classifiers() -> Mapping[str, Callable[..., shiwake.Classifier]]:
    return {"arow": Arow}
