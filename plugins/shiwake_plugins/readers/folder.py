"""A folder of documents or mail, with a subfolder or a mailbox for each class."""

import re
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from shiwake import DataError, FileError, MissingDependencyError, Reader, Registry, Source
from shiwake.plugin import ColumnRequest, NotTextError, NumberedRow, listed, readers_of, track
from shiwake_plugins.readers.documents import HtmlReader
from shiwake_plugins.readers.folder_files import Listed, list_files
from shiwake_plugins.readers.mail.files import (
    EmlReader,
    MailReader,
    MboxReader,
    is_mbox,
    is_message,
    mailbox_name,
    start_of,
)
from shiwake_plugins.readers.mail.message import EMPTY_MESSAGE
from shiwake_plugins.readers.mail.threads import Threads
from shiwake_plugins.readers.unreadable import (
    NOT_TEXT,
    OUTLOOK,
    TEXT_COLUMNS,
    UNREADABLE,
    Omissions,
    unreadable,
    within_limit,
)

SPLIT_NAMES = {"train", "training", "test", "testing", "dev", "val", "valid", "validation"}
ABOUT_THE_CORPUS = re.compile(
    r"(?i:readme|licen[cs]e|copying)([-_][A-Z]{2,6})?([._][a-z]{2})?(?i:\.(txt|md|rst|html?))?"
)
"""Such as LICENSE-MIT and README.ja.md, but not license-renewal.txt."""
TABLE_READERS = {"csv", "tsv", "xlsx", "xls", "xlsb", "ods", "jsonl", "json", "parquet"}
"""In a folder, a file of these formats is one document like any other text."""
TRASHED = re.compile(r"[:;!]2,[A-Z]*T[A-Za-z]*$")
"""The end of the name of a Maildir's message that was moved or deleted, but is not yet erased."""
SYSTEM_MAILBOX = re.compile(
    r"(?i)sent( (items|mail|messages))?|trash|deleted (items|messages)|drafts|templates|outbox"
    r"|unsent messages|送信済み(アイテム|トレイ|メール)?|送信トレイ"
    r"|ごみ箱|ゴミ箱|削除済みアイテム|下書き"
)


@dataclass(frozen=True)
class File:
    """`reader` is None for plain text."""

    entry: Listed
    source: Source
    reader: Reader | None
    label: str


class FolderReader:
    """A folder of documents or mail, labelled by the subfolders or mailboxes that they are in."""

    suffixes = ("/",)
    group_column = "thread"

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._mail = {"eml": EmlReader(registry), "mbox": MboxReader(registry)}
        self._readers: dict[str, Reader | None] = {}

    def read(self, source: Source) -> Iterator[NumberedRow]:
        source.unit, labelled, omissions = "file", source.columns.labelled, Omissions("file")
        # Going through the folder again costs less than holding the name of every file.
        survey = Survey()
        with closing(Threads(survey.messages(self._files(source)))) as threads:
            if labelled:
                survey.check_classes(source)
            # A lone mailbox is an inbox, unless labels are needed.
            has_labels = labelled or survey.has_class_folders or len(survey.classes) > 1
            if survey.has_mail:
                source.unit = "document"
            number, system_mailboxes = 0, survey.system_mailboxes()
            for file in track(self._files(source), "Reading files", survey.files):
                description = _reason_to_pass_over(file, labelled, has_labels)
                if labelled and file.label in system_mailboxes:
                    description = f"in the mail program's own {file.label!r}"
                if description:
                    omissions.leave_out(file.entry.name, description)
                    continue
                label = {"label": file.label} if has_labels else {}
                for values in _documents(file, threads, labelled=labelled):
                    number += 1
                    if _is_kept(values, file, omissions, labelled=labelled):
                        values = _as_mail(values) if survey.has_mail else _as_text(values)
                        yield number, {"file": file.entry.name, **label, **values}
        for note in omissions.notes():
            source.warn(note)

    def _files(self, folder: Source) -> Iterator[File]:
        if folder.path is None:
            raise folder.error("it is not a folder.")
        unlabelled = replace(folder, columns=ColumnRequest(labelled=False))
        for entry in list_files(folder.path):
            source = unlabelled.part(path := folder.path / entry.name)
            reader = self._mail[entry.reader] if entry.reader else self._reader_for(source)
            is_mailbox = isinstance(reader, MboxReader) and not entry.label
            yield File(entry, source, reader, mailbox_name(path) if is_mailbox else entry.label)

    def _reader_for(self, file: Source) -> Reader | None:
        suffix = file.suffix
        if suffix not in self._readers:
            claimants = readers_of(suffix, self._registry).items()
            others = (reader for name, reader in claimants if name not in TABLE_READERS)
            self._readers[suffix] = next(others, None)
        if self._readers[suffix] or suffix == ".txt":
            return self._readers[suffix]
        with suppress(DataError, FileError):  # Reading it will give the reason.
            if is_mbox(start := start_of(file)):
                return self._mail["mbox"]
            if is_message(start):
                return self._mail["eml"]
        return None


class Survey:
    """What a first pass over the folder finds."""

    def __init__(self) -> None:
        self.files = self.depth = 0
        self.classes: set[str] = set()
        self.has_mail = self.has_class_folders = False

    def messages(self, files: Iterator[File]) -> Iterator[bytes]:
        """Yields all the mail, for its threads, and meanwhile counts the files."""
        for file in files:
            self.files += 1
            self.depth = max(self.depth, len(file.entry.parts))
            self.classes |= {file.label} - {""}
            self.has_class_folders |= bool(file.entry.label)
            if isinstance(file.reader, MailReader):
                self.has_mail = True
                with suppress(DataError, FileError):  # Reading it will give the reason.
                    yield from file.reader.messages(file.source)

    def system_mailboxes(self) -> set[str]:
        """Such as Sent and Trash. They are classes only where there would be too few without."""
        names = set(filter(SYSTEM_MAILBOX.fullmatch, self.classes)) if self.has_mail else set()
        return names if len(self.classes - names) > 1 else set()

    def check_classes(self, source: Source) -> None:
        if not self.classes:
            raise source.error(
                "it has no subfolder with files, so there are no labels. Put the documents in a "
                "folder for each class or, if its files are tables, name those files."
            )
        if {name.lower() for name in self.classes} <= SPLIT_NAMES and self.depth > 2:
            raise source.error(
                f"its folders, {listed(sorted(self.classes))}, look like parts of a corpus and not "
                f"classes. Name one of them, such as {Path(source.name, max(self.classes))}."
            )


def _reason_to_pass_over(file: File, labelled: bool, has_labels: bool) -> str | None:
    name = file.entry.parts[-1]
    if labelled and not file.label:
        return "in no class's folder"
    if labelled and file.entry.reader and TRASHED.search(name):
        return "marked as deleted"
    if has_labels and ABOUT_THE_CORPUS.fullmatch(name) and not isinstance(file.reader, MailReader):
        return "named as a licence or a README"
    return None


def _documents(file: File, threads: Threads, *, labelled: bool) -> Iterator[dict[str, Any]]:
    source, reader = file.source, file.reader
    try:
        if isinstance(reader, MailReader):
            yield from reader.rows(source, threads)
        elif reader is None:
            yield within_limit({"text": source.text()})
        else:
            for _, values in reader.read(source):
                if values.keys().isdisjoint(TEXT_COLUMNS):
                    raise source.error("its reader gives no column called 'text'.")
                yield within_limit({x: values[x] for x in values if x not in ("file", "label")})
    except NotTextError:
        yield {"text": "", UNREADABLE: OUTLOOK if source.suffix == ".msg" else NOT_TEXT}
    except (DataError, FileError, MissingDependencyError) as error:
        # A wrong encoding or a missing file is to be mended before anything is learned.
        is_text = reader is None or isinstance(reader, HtmlReader)
        if labelled and (is_text or isinstance(error, FileError)):
            raise
        yield unreadable(error, source)


def _is_kept(values: dict[str, Any], file: File, omissions: Omissions, *, labelled: bool) -> bool:
    in_mbox = isinstance(file.reader, MboxReader) and "number" in values
    place = f"{file.entry.name}, message {values['number']}" if in_mbox else file.entry.name
    if not omissions.keeps(values, place, labelled=labelled):
        return False
    if labelled and not _whole_text(values).strip():
        omissions.leave_out(place, "with an empty text")
        return False
    return True


def _whole_text(values: dict[str, Any]) -> str:
    return "\n".join(str(values[name]) for name in TEXT_COLUMNS if values.get(name))


def _as_text(values: dict[str, Any]) -> dict[str, Any]:
    others = {name: value for name, value in values.items() if name not in TEXT_COLUMNS}
    return {"text": _whole_text(values), **others}


def _as_mail(values: dict[str, Any]) -> dict[str, Any]:
    """Beside mail, another document's text is a body, so that all rows have the same columns."""
    columns = {("body" if name == "text" else name): value for name, value in values.items()}
    return {"number": 1, **EMPTY_MESSAGE, "thread": "", **columns}
