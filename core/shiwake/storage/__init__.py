"""Model files: one zip of a JSON manifest and plain arrays. See docs/model-files.md."""

from collections.abc import Iterable
from typing import BinaryIO

from shiwake._util.files import StrPath
from shiwake.errors import FileError, MissingDependencyError, ModelFileError
from shiwake.model import TextClassifier
from shiwake.pipeline.pipeline import Pipeline
from shiwake.registry import Registry


def save(model: TextClassifier, pipeline: Pipeline, file: BinaryIO) -> None:
    """Write a model's settings, with the pipeline that they gave."""
    from shiwake.storage.archive import write_archive
    from shiwake.storage.encoding import Encoder

    encoder = Encoder(model._workshop())
    write_archive(file, encoder.model(model, pipeline), encoder.members)


def load(
    path: StrPath, *, trusted: Iterable[str] = (), registry: Registry | None = None
) -> TextClassifier:
    """Read a saved model. No code that the file brings is run.

    Args:
        trusted: The full names of types that a foreign scikit-learn estimator may consist of.
        registry: Where the model's components are looked up.
    """
    from shiwake.storage.archive import read_archive
    from shiwake.storage.decoding import Decoder

    types = {trusted} if isinstance(trusted, str) else set(trusted)
    try:
        tree, members = read_archive(path)
        model = Decoder(members, registry, types).decode(tree)
        if not isinstance(model, TextClassifier) or not model.__sklearn_is_fitted__():
            raise ValueError("it holds no fitted model")
        # Using it shows whether its parts fit together.
        model.assess(model.schema.probe())
        model.describe(words=0)
    except (FileError, MissingDependencyError, ModelFileError):
        raise
    except MemoryError as error:
        raise ModelFileError(f"{path} is too large for the free memory, or is damaged.") from error
    except Exception as error:
        # The manifest can be wrong in any way, and each has the same meaning for the user.
        cause = f"{type(error).__name__}: {error}"
        raise ModelFileError(f"{path} is damaged, or was altered ({cause}).") from error
    return model
