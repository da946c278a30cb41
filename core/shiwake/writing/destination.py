"""Checks an output path before the work begins."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from shiwake._util.files import StrPath, atomic_write, file_errors
from shiwake.answers.file import AnswerFile, is_answer_file
from shiwake.errors import FileError

_STANDARD_INPUT = 0


class _DryRun(Exception):
    """Abandons a write that was only a trial."""


def check_destination(path: Path | None, sources: Iterable[StrPath | None]) -> None:
    """Refuse a path that cannot be written, or that would replace something being read.

    A source is a file, a folder, or "-" for standard input. None is an option that was not given.
    """
    if path is None:
        return
    if is_answer_file(path) or is_answer_file(path.resolve()):
        raise FileError(f"Cannot write {path}: that name is for the answers of shiwake label.")
    with file_errors("write", path):
        for source in filter(None, sources):
            if path.exists() and _identity(path) in _files_of(source):
                raise FileError(
                    f"Cannot write {path}: that would overwrite what is being read from "
                    f"{'standard input' if source == '-' else source}. Choose another name."
                )
        with suppress(_DryRun), atomic_write(path):
            raise _DryRun


def _files_of(source: StrPath) -> set[tuple[int, int]]:
    """The identities of a source, of all that it holds and of the data that it answers."""
    found = set()
    pending: list[Path | int] = [_STANDARD_INPUT if source == "-" else Path(source)]
    while pending:
        file = pending.pop()
        with suppress(OSError):  # What cannot be read is for the reader to report.
            if (identity := _identity(file)) not in found:
                found.add(identity)
                if isinstance(file, Path) and file.is_dir():
                    pending += file.iterdir()
                elif isinstance(file, Path) and is_answer_file(file):
                    pending += filter(None, [AnswerFile(file).data_path])
    return found


def _identity(file: Path | int) -> tuple[int, int]:
    """The device and inode, which are the same through any link and in any letter case."""
    status = os.stat(file)  # noqa: PTH116 (a descriptor has no Path)
    return status.st_dev, status.st_ino
