"""Reading and writing files without tracebacks or half-written results."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from shiwake.errors import FileError, MissingFileError, SettingsError, ShiwakeError

StrPath = str | os.PathLike[str]


@contextmanager
def file_errors(action: str, path: StrPath) -> Iterator[None]:
    """Turn an OSError into a FileError: "Cannot read notes.csv: Permission denied"."""
    try:
        yield
    except (ShiwakeError, BrokenPipeError):
        raise
    except OSError as error:
        kind = MissingFileError if isinstance(error, FileNotFoundError) else FileError
        raise kind(f"Cannot {action} {path}: {error.strerror or error}.") from error


def read_toml(path: StrPath) -> dict[str, Any]:
    import tomllib

    try:
        with file_errors("read", path):
            return tomllib.loads(Path(path).read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise SettingsError(f"{path} is not valid TOML in UTF-8: {error}") from error


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only once it is complete and synced to disk."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise FileError(f"Cannot write {path}: it is a folder or a device, not a file.")
    temporary = target.with_name(f".{os.urandom(8).hex()}.part")
    with file_errors("write", path):
        try:
            with temporary.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, temporary)
                yield file
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
