"""AROW, an online linear classifier that needs a fixed amount of memory."""

from collections.abc import Callable, Mapping

import shiwake
from shiwake_plugins.arow.classifier import Arow


@shiwake.hookimpl
def shiwake_classifiers() -> Mapping[str, Callable[..., shiwake.Classifier]]:
    return {"arow": Arow}
