"""A classifier whose model is a list of readable rules."""

from collections.abc import Callable, Mapping

import shiwake
from shiwake_plugins.rules.classifier import Rules


@shiwake.hookimpl
def shiwake_classifiers() -> Mapping[str, Callable[..., shiwake.Classifier]]:
    return {"rules": Rules}
