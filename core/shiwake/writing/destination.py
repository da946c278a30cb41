"""Checks a place for output before the work that fills it begins."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from shiwake._util.files import StrPath, atomic_write, file_errors
from shiwake.errors import FileError

_STANDARD_INPUT = 0


class _Rehearsal(Exception):
    """Abandons a write that was only a trial."""


def check_destination(path: Path, sources: Iterable[StrPath]) -> None:
    """Refuse a path that cannot be written, or that would replace something being read.

    Args:
        sources: The files and folders that the command reads; "-" is standard input.
    """
    with file_errors("write", path):
        for source in sources:
            if path.exists() and _identity(path) in _files_of(source):
                raise FileError(
                    f"Cannot write {path}: that would overwrite what is being read from "
                    f"{'standard input' if source == '-' else source}. Choose another name."
                )
        with suppress(_Rehearsal), atomic_write(path):
            raise _Rehearsal


def _files_of(source: StrPath) -> set[tuple[int, int]]:
    """The identities of a source and of all that it holds, through any links."""
    found = set()
    pending: list[Path | int] = [_STANDARD_INPUT if source == "-" else Path(source)]
    while pending:
        file = pending.pop()
        with suppress(OSError):  # What cannot be read is for the reader to report.
            if (identity := _identity(file)) not in found:
                found.add(identity)
                if isinstance(file, Path) and file.is_dir():
                    pending += file.iterdir()
    return found


def _identity(file: Path | int) -> tuple[int, int]:
    """What stays the same under all the names that links and letter case give a file."""
    status = os.stat(file)  # noqa: PTH116 (a descriptor has no Path)
    return status.st_dev, status.st_ino
