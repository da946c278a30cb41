"""Reading and writing files without tracebacks or half-written results."""

import errno
import os
import shutil
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, BinaryIO

from shiwake.errors import FileError, MissingFileError, SettingsError, ShiwakeError

StrPath = str | os.PathLike[str]


@contextmanager
def file_errors(action: str, path: StrPath) -> Iterator[None]:
    """Turn an OSError into a FileError: "Cannot read notes.csv: Permission denied"."""
    try:
        yield
    except ShiwakeError, BrokenPipeError:
        raise
    except OSError as error:
        is_invalid_write = action == "write" and error.errno == errno.EINVAL and not error.filename
        if is_invalid_write and sys.platform == "win32":  # That is how it reports a closed pipe.
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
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
            with temporary.open("x+b") as file:
                if target.exists():
                    _copy_owner(target, file)
                    shutil.copymode(target, temporary)
                yield file
                file.flush()
                os.fsync(file.fileno())
            # Only where a lock is in use, so that plain writes need no support for locks.
            with locked(target) if _lock_file(target).exists() else nullcontext():
                temporary.replace(target)
        except BaseException:
            with suppress(OSError):
                temporary.chmod(stat.S_IWRITE)  # Windows deletes no read-only file.
            temporary.unlink(missing_ok=True)
            raise
        _sync_folder(target.parent)


@contextmanager
def locked(path: StrPath, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Make other threads and processes wait before they lock or replace a file.

    The system releases the lock of a process that dies. The next holder removes its lock file.
    """
    from filelock import FileLock, Timeout

    lock_file = _lock_file(Path(path).resolve())
    with file_errors("lock", path):
        # Any user who may replace the file must be able to open a lock file that another left.
        lock = FileLock(lock_file, mode=0o666, is_singleton=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            on_wait()
            lock.acquire()
    try:
        yield
    finally:
        # Removed while it is held, since filelock then has any waiter start again on a new one.
        if lock.lock_counter == 1:
            with suppress(OSError):
                lock_file.unlink()
        lock.release()


def _sync_folder(folder: Path) -> None:
    """Make a rename outlast a power cut. Windows and some file systems cannot sync a folder."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _lock_file(target: Path) -> Path:
    """The name is cut short, since the target's may be as long as a name can be."""
    return target.with_name(f".{target.name[:60]}.lock")


def _copy_owner(original: Path, file: BinaryIO) -> None:
    """As far as this process may: only root can give a file away, and others to their groups."""
    if hasattr(os, "fchown"):
        status = original.stat()
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.fchown(file.fileno(), owner, group)
