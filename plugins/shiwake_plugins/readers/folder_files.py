"""Lists the documents in a folder, with the class of each. It knows how mail programs file mail."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from shiwake import Source
from shiwake.plugin import file_errors
from shiwake_plugins.readers.mail.files import is_message, mailbox_name, start_of

IGNORED_NAMES = {
    "thumbs.db",
    "ehthumbs.db",
    "desktop.ini",
    "__macosx",
    "__pycache__",
    "icon\r",
    "@eadir",
}
MAILDIR_FOLDERS = {"cur", "new", "tmp"}
THUNDERBIRD_FILES = {"msgFilterRules.dat", "popstate.dat", "filterlog.html", "junklog.html"}
APPLE_MAIL_FILES = {"table_of_contents", "Info.plist"}


@dataclass(frozen=True)
class Listed:
    """A file or a folder.

    Attributes:
        parts: Its path from the top folder.
        label: The class of the folder that it is in, if any.
        reader: "eml" or "mbox", if its place shows that it is mail.
    """

    parts: tuple[str, ...] = ()
    label: str = ""
    reader: str | None = None

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    def child(self, name: str, **changes: str | None) -> Listed:
        return replace(self, parts=(*self.parts, name), **changes)  # type: ignore[arg-type]


def list_files(folder: Path) -> Iterator[Listed]:
    """In the same order on every system."""
    return _walk(folder, Listed(), ())


def _walk(folder: Path, here: Listed, ancestors: tuple[Path, ...]) -> Iterator[Listed]:
    with file_errors("read", folder):
        real = folder.resolve()
        if real in ancestors:  # A link back up would never end.
            return
        entries = _entries(folder)
        is_maildir = _is_maildir(folder, entries)
        mailboxes = {name.removesuffix(".msf") for name in entries if name.endswith(".msf")}
        clutter = {f"{name}.msf" for name in mailboxes} | (
            THUNDERBIRD_FILES if mailboxes else set()
        )
        clutter |= APPLE_MAIL_FILES if "mbox" in entries else set()
        for name, is_folder in entries.items():
            if not is_folder:
                # Beside a Maildir's own folders, files are the server's indexes.
                if not (is_maildir or name in clutter or name.startswith(".")):
                    yield here.child(name, reader="mbox" if name in mailboxes else here.reader)
            elif inside := _subfolder(folder / name, here, in_maildir=is_maildir):
                yield from _walk(folder / name, inside, (*ancestors, real))


def _subfolder(path: Path, parent: Listed, *, in_maildir: bool) -> Listed | None:
    name = path.name
    if in_maildir and name in MAILDIR_FOLDERS:  # Mail in tmp is still being delivered.
        return None if name == "tmp" else parent.child(name, reader="eml")
    if name.startswith("."):
        if not ((path / "cur").is_dir() or (path / "new").is_dir()) or name == ".git":
            return None
        if not _is_maildir(path, _entries(path)):
            return None
        return parent.child(name, label=parent.label or _maildir_label(name))
    label = mailbox_name(path) if name.lower().endswith((".mbox", ".sbd")) else name
    return parent.child(name, label=parent.label or label)


def _entries(folder: Path) -> dict[str, bool]:
    """Whether each name is a folder."""
    with os.scandir(folder) as found:
        entries = (
            (entry.name, entry.is_dir())
            for entry in found
            if not (entry.name.startswith("~$") or entry.name.lower() in IGNORED_NAMES)
            and (entry.is_dir() or entry.is_file() or entry.is_symlink())
        )
        return dict(sorted(entries))


def _is_maildir(folder: Path, entries: dict[str, bool]) -> bool:
    """A copy may have lost its empty folders. But "new" is also a fair name for a class."""
    folders = {name for name, is_folder in entries.items() if is_folder and name[0] != "."}
    if folders >= MAILDIR_FOLDERS:
        return True
    if "cur" not in folders and not folders <= MAILDIR_FOLDERS:
        return False
    files = (x for name in folders & {"cur", "new"} for x in (folder / name).iterdir())
    return any(file.is_file() and is_message(start_of(Source(file))) for file in files)


def _maildir_label(name: str) -> str:
    """Maildir++ keeps Billing/Refunds as .Billing.Refunds, in IMAP's variant of UTF-7."""

    def decoded(run: re.Match[str]) -> str:
        return (
            f"+{run[1].replace(',', '/')}-".encode().decode("utf-7", "replace") if run[1] else "&"
        )

    top = name.removeprefix(".INBOX.").lstrip(".").partition(".")[0]
    return re.sub(r"&([A-Za-z0-9+,]*)-", decoded, top)
