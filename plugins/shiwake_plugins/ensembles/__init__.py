"""Classifiers that combine whole pipelines."""

from collections.abc import Callable, Mapping

import shiwake
from shiwake_plugins.ensembles.voting import Voting


@shiwake.hookimpl
def shiwake_classifiers() -> Mapping[str, Callable[..., shiwake.Classifier]]:
    return {"voting": Voting}
