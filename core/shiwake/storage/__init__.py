"""Model files: one zip of a JSON manifest and plain arrays. See docs/reference/model-files.md."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from shiwake._util.files import StrPath
from shiwake.config.settings import Settings
from shiwake.errors import FileError, MissingDependencyError, ModelFileError, ShiwakeWarning
from shiwake.pipeline.pipeline import Pipeline
from shiwake.registry import Registry


def save(settings: Settings, pipeline: Pipeline, file: BinaryIO) -> None:
    from shiwake.storage.archive import write_archive
    from shiwake.storage.encoding import Encoder
    from shiwake.storage.paths import with_paths
    from shiwake.storage.versions import versions_of

    encoder = Encoder(settings.factory)
    tree = encoder.model(vars(settings), pipeline)
    if encoder.shorter_paths:
        tree = with_paths(tree, encoder.shorter_paths)
    tree["saved_with"] = versions_of(encoder.packages, settings.factory.registry)
    write_archive(file, tree, encoder.members)


def file_size(settings: Settings, pipeline: Pipeline) -> int:
    save(settings, pipeline, file := io.BytesIO())
    return file.tell()


def read_model(
    path: StrPath,
    make_model: Callable[[dict[str, Any], Pipeline | None], Any],
    trusted: Iterable[str],
    registry: Registry | None,
    file: BinaryIO | None = None,
) -> Any:
    from shiwake.storage.archive import read_archive
    from shiwake.storage.decoding import Decoder

    tree, members = read_archive(path, file)
    types = {trusted} if isinstance(trusted, str) else set(trusted)
    return Decoder(members, make_model, registry, types).decode(tree)


@contextmanager
def reporting_damage(path: StrPath) -> Iterator[None]:
    """A manifest can be wrong in any way, and each has the same meaning for the user."""
    try:
        yield
    except FileError, MissingDependencyError, ModelFileError, ShiwakeWarning:
        raise
    except MemoryError as error:
        raise ModelFileError(f"{path} is too large for the free memory, or is damaged.") from error
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise ModelFileError(f"{path} is damaged, or was altered ({cause}).") from error
