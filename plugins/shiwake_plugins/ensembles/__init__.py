"""Classifiers that combine whole pipelines."""

from collections.abc import Callable, Mapping

import shiwake
from shiwake_plugins.ensembles.meta_features import MetaFeatures
from shiwake_plugins.ensembles.stacking import Stacking
from shiwake_plugins.ensembles.voting import Voting


@shiwake.hookimpl
def shiwake_classifiers() -> Mapping[str, Callable[..., shiwake.Classifier]]:
    return {"stacking": Stacking, "voting": Voting}


@shiwake.hookimpl
def shiwake_vectorizers() -> Mapping[str, Callable[..., shiwake.Vectorizer]]:
    return {"opinions": MetaFeatures}
