"""Readers for a file of one message, and for an mbox."""

import io
import re
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, pairwise
from pathlib import Path

from shiwake import Registry, Source
from shiwake.plugin import NumberedRow
from shiwake_plugins.readers.mail.message import EMPTY_MESSAGE, MessageParser
from shiwake_plugins.readers.mail.threads import HEADER_BYTES, Threads, headers_of
from shiwake_plugins.readers.unreadable import (
    OFFICE_SIGNATURE,
    OUTLOOK,
    UNREADABLE,
    Omissions,
    within_limit,
)

BYTE_ORDER_MARK = b"\xef\xbb\xbf"
ADDRESSING = {b"from", b"to", b"subject"}
TRANSPORT = {b"date", b"message-id", b"mime-version", b"content-type", b"received", b"return-path"}

_HEADER_NAME = re.compile(rb"^([A-Za-z][\w.-]*+):", re.MULTILINE)
_ENVELOPE = re.compile(rb"From .{0,300}? [A-Z][a-z]{2},? [A-Z][a-z]{2} +\d\d? +\d\d?:\d\d")
_ESCAPED_FROM = re.compile(rb">+From ")
_NOT_SHOWN = re.compile(rb"^X-Mozilla-Status: [0-9a-fA-F]{3}[89a-fA-F]|^X-IMAP: \d", re.MULTILINE)
"""A message that Thunderbird has moved or deleted but not yet erased, or a server's own record."""


class MailReader:
    """A row for each of the `messages` of a file."""

    group_column = "thread"
    labels_as_text = True

    def __init__(self, registry: Registry) -> None:
        self._registry = registry

    def messages(self, source: Source) -> Iterator[bytes]:
        raise NotImplementedError

    def label(self, source: Source) -> str:
        raise source.error(
            "its mail has no label. Put the messages in a folder or an mbox file for each class."
        )

    def read(self, source: Source) -> Iterator[NumberedRow]:
        source.unit, request, omissions = "message", source.columns, Omissions("message")
        label = {"label": self.label(source)} if request.labelled and not request.labels else {}
        with closing(Threads(self.messages(source))) as threads:
            for number, values in enumerate(self.rows(source, threads), 1):
                if omissions.keeps(values, number, labelled=request.labelled):
                    yield number, {"file": source.name, **label, **values}
        for note in omissions.notes():
            source.warn(note)

    def rows(self, source: Source, threads: Threads) -> Iterator[dict[str, object]]:
        html = self._registry.find("normalizer", "html").factory(lines=True)
        parser = MessageParser(html.normalize_text, source.encoding)
        for number, message in enumerate(self.messages(source), 1):
            if message.startswith(OFFICE_SIGNATURE):
                values = EMPTY_MESSAGE | {UNREADABLE: OUTLOOK}
            else:
                values = parser.parse(message)
            yield within_limit({"number": number, **values, "thread": threads.thread_of(message)})


class EmlReader(MailReader):
    """One mail message."""

    suffixes = (".eml", ".emlx")

    def recognize(self, source: Source) -> float:
        # Outlook's files only get a reason, so their suffix is left for a plugin to claim.
        if source.suffix == ".msg" and source.startswith(OFFICE_SIGNATURE):
            return 1
        return 0.95 if is_message(start_of(source)) else 0

    def messages(self, source: Source) -> Iterator[bytes]:
        with source.open() as file:
            data = file.read().removeprefix(BYTE_ORDER_MARK).lstrip()
        # Apple Mail writes the message's length before it, and a list of flags after it.
        length, _, rest = data.partition(b"\n")
        yield rest[: int(length)] if len(length) < 20 and length.strip().isdigit() else data


class MboxReader(MailReader):
    """An mbox file of mail. For training, its name is the label of its messages."""

    suffixes = (".mbox", ".mbx")

    def recognize(self, source: Source) -> float:
        return 0.95 if is_mbox(start_of(source)) else 0

    def label(self, source: Source) -> str:
        return mailbox_name(source.path) if source.path else super().label(source)

    def messages(self, source: Source) -> Iterator[bytes]:
        for message in _split_mbox(source):
            if not _NOT_SHOWN.search(headers_of(message)):
                yield message


def _split_mbox(source: Source) -> Iterator[bytes]:
    """`mailbox.mbox` needs an unpacked file with a path, and keeps an index of all messages."""
    start = start_of(source)
    if start and not (start.startswith(b"From ") or is_message(start)):
        raise source.error("it is not an mbox file, which starts with a line such as 'From ...'.")
    # Latin-1 keeps every byte, and the wrapper knows all three kinds of line ending.
    with source.open() as file, io.TextIOWrapper(file, "latin-1") as text:
        lines = (line.encode("latin-1") for line in text)
        first = next(lines, b"").removeprefix(BYTE_ORDER_MARK)
        message = bytearray()
        for line, following in pairwise(chain([first], lines, [b""])):
            if line.startswith(b"From ") and (not message or _starts_message(line, following)):
                if message:
                    yield bytes(message)
                message.clear()
            elif message or line.strip():
                message += line[1:] if _ESCAPED_FROM.match(line) else line
        if message:
            yield bytes(message)


def _starts_message(line: bytes, following: bytes) -> bool:
    """Not every program escapes a sentence that starts with "From"."""
    header = _HEADER_NAME.match(following)
    name = header[1].lower() if header else b""
    return bool(_ENVELOPE.match(line)) or name in ADDRESSING | TRANSPORT or name.startswith(b"x-")


def start_of(source: Source) -> bytes:
    with source.open() as file:
        start = file.read(HEADER_BYTES).removeprefix(BYTE_ORDER_MARK).lstrip()
    return b"\n".join(start.splitlines())


def is_message(start: bytes) -> bool:
    """Whether it has headers that a program wrote, and not just a memo's From and Subject."""
    if not _HEADER_NAME.match(start):
        return False
    names = {name.lower() for name in _HEADER_NAME.findall(headers_of(start))}
    return bool(names & TRANSPORT) and len(names & (ADDRESSING | TRANSPORT)) > 2


def is_mbox(start: bytes) -> bool:
    line, _, rest = start.partition(b"\n")
    if not line.startswith(b"From "):
        return False
    return is_message(rest) or bool(_ENVELOPE.match(line) and _HEADER_NAME.match(rest))


def mailbox_name(path: Path) -> str:
    """Without its suffixes. Apple Mail exports the mailbox X as the file X.mbox/mbox."""
    name = path.absolute().parent.name if path.name == "mbox" else path.name
    return re.sub(r"(?i)(?<=.)(\.(mbox|mbx|sbd|txt))?(\.gz)?$", "", name)
