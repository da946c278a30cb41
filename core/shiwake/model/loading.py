"""Reading a saved model."""

from collections.abc import Iterable
from dataclasses import replace
from typing import IO

from shiwake import storage
from shiwake._util.files import StrPath
from shiwake.model.classifier import TextClassifier
from shiwake.model.files import open_model
from shiwake.registry import Registry


def load(
    path: StrPath | IO[bytes],
    *,
    trusted: Iterable[str] = (),
    registry: Registry | None = None,
    n_jobs: int | None = None,
) -> TextClassifier:
    """Read a saved model, from a path or a binary file object. No code that the file brings is run.

    Args:
        trusted: The full names of types that a foreign scikit-learn estimator may consist of.
        registry: Where the model's components are looked up.
        n_jobs: The most cores that it is to use. A file does not keep this.
    """
    name, file = open_model(path)
    with storage.reporting_damage(name):
        model = storage.read_model(name, TextClassifier.from_parts, trusted, registry, file)
        if not isinstance(model, TextClassifier) or not model.__sklearn_is_fitted__():
            raise ValueError("it holds no fitted model")
        # Using it shows whether its parts fit together.
        model.assess(model.schema.probe())
        model.describe(words=0)
    model.n_jobs = replace(model.settings, n_jobs=n_jobs).n_jobs
    return model
