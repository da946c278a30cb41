"""Checks a place for output before the work that fills it begins."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from shiwake.errors import FileError
from shiwake.files import StrPath, atomic_write, file_errors

_STANDARD_INPUT = 0


class _Rehearsal(Exception):
    """Abandons a write that was only a trial."""


def check_destination(path: Path, sources: Iterable[StrPath]) -> None:
    """Refuse a path that cannot be written, or that would replace something being read.

    Args:
        sources: The files and folders that the command reads; "-" is standard input.
    """
    with file_errors("write", path):
        if path.exists():
            # Files are known by identity, since links and letter case give one file many names.
            real = path.resolve()
            at_risk = set(_identities([real, *real.parents]))
            for source in sources:
                if not at_risk.isdisjoint(_identities(_contents(source))):
                    raise FileError(
                        f"Cannot write {path}: that would overwrite what is being read from "
                        f"{'standard input' if source == '-' else source}. Choose another name."
                    )
        with suppress(_Rehearsal), atomic_write(path):
            raise _Rehearsal


def _contents(source: StrPath) -> Iterable[Path | int]:
    return [_STANDARD_INPUT] if source == "-" else [Path(source), *Path(source).rglob("*")]


def _identities(files: Iterable[Path | int]) -> Iterator[tuple[int, int]]:
    for file in files:
        with suppress(OSError):  # A missing source is for its reader to report.
            status = os.stat(file)  # noqa: PTH116 (a descriptor has no Path)
            yield status.st_dev, status.st_ino
