"""Where a model is saved to and loaded from: a path, or a binary file object."""

import io
import os
from collections.abc import Callable
from typing import IO, Any, BinaryIO

from shiwake._util.files import StrPath, atomic_write, file_errors
from shiwake.errors import ModelFileError


def write_model(write: Callable[[BinaryIO], None], target: StrPath | IO[bytes]) -> None:
    if isinstance(target, str | os.PathLike):
        with atomic_write(target) as file:
            return write(file)
    name = _checked_name(target, "write")
    # A zip file's bytes depend on where it starts, and on whether its writer can seek.
    write(buffer := io.BytesIO())
    with file_errors("write", name):
        written = target.write(content := buffer.getvalue())
        # A file with no buffer, such as a socket's, may take only a part.
        while isinstance(target, io.RawIOBase) and (content := content[written or 0 :]):
            written = target.write(content)
    return None


def open_model(source: StrPath | IO[bytes]) -> tuple[StrPath, BinaryIO | None]:
    """What errors call it and, unless that is its path, the rest of its content."""
    if isinstance(source, str | os.PathLike):
        return source, None
    with file_errors("read", name := _checked_name(source, "read")):
        content = source.read()
    if not content:
        raise ModelFileError(f"{name} has nothing left to read. After writing it, call seek(0).")
    return name, io.BytesIO(content)


def _checked_name(file: Any, method: str) -> str:
    if isinstance(file, bytes | bytearray | memoryview):
        raise ModelFileError("Give a path or a file object, not bytes. Wrap them in io.BytesIO.")
    if not hasattr(file, method):
        raise ModelFileError(f"Give a path or a file object, not {type(file).__name__}.")
    if getattr(file, "closed", False) is True:
        raise ModelFileError("The file object is closed.")
    if getattr(file, "encoding", None) or isinstance(file, io.TextIOBase):
        raise ModelFileError(f'A model is not text. Open its file with the mode "{method[0]}b".')
    name = getattr(file, "name", None)
    return name if isinstance(name, str) and name else f"<{type(file).__name__}>"
