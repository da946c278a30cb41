"""The file of answers: JSON Lines that are only ever added to, so that a crash spoils none."""

import json
import os
import stat
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

from shiwake._util.files import atomic_write, file_errors, locked
from shiwake.errors import DataError, FileError

SUFFIX = ".answers.jsonl"
FORMAT, VERSION = "shiwake answers", 1
ASKED = ("model", "random", "list", "review")
"""How a row came before the person: chosen by the model, drawn at random, found, or doubted."""

type Entry = dict[str, Any]


def answers_beside(data: Path) -> Path:
    data = data if data.name not in ("", "..") else data.resolve()
    return data.with_name(data.name + SUFFIX)


def is_answer_file(path: Path | None) -> bool:
    return path is not None and path.name.endswith(SUFFIX)


def exclusive(path: Path) -> AbstractContextManager[None]:
    """Refuse a second writer, whose page would not know of the first one's answers."""

    def refuse() -> None:
        raise FileError(f"Another shiwake label has {path} open. Use its page, or stop it.")

    if not os.access(folder := path.resolve().parent, os.W_OK) and folder.is_dir():
        raise FileError(
            f"Cannot write in {folder}. Keep the answers elsewhere, with --answers FILE{SUFFIX}."
        )
    # Not the file's own lock, for which the writing of it would wait.
    digest = blake2b(os.fsencode(path.resolve().name), digest_size=4).hexdigest()
    return locked(path.resolve().with_name(f"shiwake-label-{digest}"), refuse)


class AnswerFile:
    """A header, and then an entry for each thing that the person did.

    Attributes:
        header: Where the data is, and the options that it was read with. The last one counts.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.header: Entry = {}
        self.entries: list[Entry] = []
        self._header_on_disk: Entry = {}
        with file_errors("read", path), suppress(FileNotFoundError):
            self._parse(path.read_bytes())

    @property
    def data_path(self) -> Path | None:
        """The data that the answers are about. The two may have been renamed together."""
        beside = self.path.with_name(self.path.name.removesuffix(SUFFIX))
        named = self.header.get("data") and self.path.parent / self.header["data"]
        paths = (beside, named) if self.header.get("beside", True) else (named,)
        return next((path for path in paths if path and path.exists()), None)

    def describe_data(self, data: Path | None, reading: Mapping[str, Any]) -> None:
        """Set the header, which is written with the next entry."""
        self.header = {
            "format": FORMAT,
            "version": VERSION,
            "data": data and self.relative(data),
            "beside": bool(data and answers_beside(data).resolve() == self.path.resolve()),
            "reading": dict(reading),
        }

    def relative(self, path: Path) -> str:
        with suppress(ValueError):  # On Windows, no relative path leads to another drive.
            path = path.resolve().relative_to(self.path.parent.resolve(), walk_up=True)
        return path.as_posix()

    def append(self, entry: Entry) -> None:
        """Returns only once the entry is on the disk."""
        with file_errors("write", self.path):
            if self.path.exists() and self.path.stat().st_size:
                self._add_lines([self.header] * (self.header != self._header_on_disk) + [entry])
            else:  # It is new, or someone has just deleted it.
                self._write_whole([self.header, *self.entries, entry])
        self._header_on_disk = self.header
        self.entries.append(entry)

    def _add_lines(self, entries: list[Entry]) -> None:
        with self.path.open("a+b", buffering=0) as file:
            end = file.seek(-1, os.SEEK_END) + 1
            unwritten = (b"" if file.read(1) == b"\n" else b"\n") + _encoded(entries)
            try:
                while unwritten:
                    unwritten = unwritten[file.write(unwritten) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(end)
                raise

    def _write_whole(self, entries: list[Entry]) -> None:
        with atomic_write(self.path) as file:
            # It quotes the data, so it is for those who may read that.
            readers = self.data_path.stat().st_mode if self.data_path else 0
            with suppress(OSError):  # Some file systems have no permissions.
                os.fchmod(file.fileno(), readers & 0o666 | stat.S_IRUSR | stat.S_IWUSR)
            file.write(_encoded(entries))

    def _parse(self, content: bytes) -> None:
        for number, line in enumerate(content.splitlines(), 1):
            try:
                entry = json.loads(line)
            except ValueError:
                # A crash cut it short, before its answer was shown as taken.
                if not line.strip(b"\0 \t") or (self.header and _is_cut_short(line)):
                    continue
                entry = None
            if isinstance(entry, dict) and entry.get("format") == FORMAT:
                self.header = self._header_on_disk = self._checked_header(entry)
            elif self.header and _is_entry(entry):
                self.entries.append(entry)
            else:
                raise DataError(
                    f"{self.path}, line {number}: this is not as shiwake label writes it. "
                    "Mend the line, or remove it."
                )

    def _checked_header(self, header: Entry) -> Entry:
        match header:
            case {"version": int(version)} if version > VERSION:
                raise DataError(f"{self.path} was written by a later shiwake. Upgrade to open it.")
            case {"version": int(), "data": str() | None, "reading": dict()}:
                return header
        raise DataError(f"{self.path}: its header is damaged.")


def _encoded(entries: list[Entry]) -> bytes:
    lines = (json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries)
    # UTF-8 cannot hold a lone surrogate, and Python's escape for one is JSON's too.
    return "".join(lines).encode(errors="backslashreplace")


def _is_cut_short(line: bytes) -> bool:
    """Whether it is sound as far as it goes, unlike a line that was edited by hand."""
    try:
        json.loads(text := line.rstrip(b"\0").decode(errors="ignore"))
    except json.JSONDecodeError as error:
        # The longest token that can be cut is an escape such as \ud83d.
        is_at_end = error.pos >= len(text) - 6 and not text.rstrip().endswith("}")
        return text.startswith("{") and (is_at_end or error.msg.startswith("Unterminated string"))
    return False


def _is_entry(entry: object) -> bool:
    match entry:
        case {"id": str(), "action": "label", "label": label, "asked": asked, "texts": [*texts]}:
            labels = label if isinstance(label, list) else [label]
            return asked in ASKED and all(isinstance(each, str) for each in [*labels, *texts])
        case {"id": str(), "action": "skip", "asked": asked, "texts": [*texts]}:
            return asked in ASKED and all(isinstance(each, str) for each in texts)
        case {"id": str(), "action": "rename", "label": str(), "to": str()}:
            return True
        case {"id": str(), "action": "undo", "of": str()}:
            return True
    return False
