import errno
import os
import stat
import sys
from pathlib import Path

import pytest

from shiwake import FileError
from shiwake._util.files import atomic_write, file_errors


def test_the_file_and_then_its_folder_are_synced(tmp_path, monkeypatch):
    path, synced = tmp_path / "out", []

    def record(descriptor):
        synced.append((stat.S_ISDIR(os.fstat(descriptor).st_mode), path.exists()))

    monkeypatch.setattr(os, "fsync", record)
    with atomic_write(path) as file:
        file.write(b"new")
    assert synced == [(False, False), (True, True)]


def test_no_draft_is_left_where_read_only_files_cannot_be_deleted(tmp_path, monkeypatch):
    def as_on_windows(file, missing_ok=False):
        if not file.stat().st_mode & stat.S_IWRITE:
            raise PermissionError
        os.unlink(file)  # noqa: PTH108 (Path's own is the one replaced)

    path = tmp_path / "out"
    path.touch(0o444)
    monkeypatch.setattr(Path, "unlink", as_on_windows)
    with pytest.raises(KeyboardInterrupt), atomic_write(path):
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(("platform", "raised"), [("win32", BrokenPipeError), ("linux", FileError)])
def test_an_invalid_write_is_a_closed_pipe_on_windows(monkeypatch, platform, raised):
    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(raised), file_errors("write", "to standard output"):
        raise OSError(errno.EINVAL, "Invalid argument")
