"""The checks of readers."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from shiwake.config.component import Component
from shiwake.config.specs import split_spec
from shiwake.contracts.protocols import Reader
from shiwake.data.source import FOLDER, Source
from shiwake.errors import MissingDependencyError, SettingsError, ShiwakeError
from shiwake.testing.outcomes import Fault, Skip, checks, format_fault, require
from shiwake.testing.subjects import Subject

ODD_FILES = {
    "an empty file": b"",
    "blank lines": b"\n\r\n \n",
    "plain words": "just some words\nと言葉\n".encode(),
    "a file that is cut short": b'{"text": ["a,\t<b',
    "binary data": bytes(range(256)),
}


class ReaderSubject(Subject):
    def make(self) -> Component[Any]:
        given, options = split_spec(self.spec)
        if isinstance(given, str):
            return self.factory.build(self.registry.find(self.kind, given), options)
        return self.factory.identify(self.kind, given)

    def set_up(self) -> object:
        if not isinstance(self.data, str | os.PathLike | None):
            raise SettingsError("The data for a reader is the path of a file.")
        return self.unfitted

    def read(self, path: Path) -> list[Any]:
        reader, source = self.make(), Source(path)
        if sheets := reader.capabilities.sheets:
            names = (reader.capabilities.data_sheets or sheets)(source)
            require(set(names) <= set(sheets(source)), "Its data_sheets are not among its sheets")
            sources = [source.at_sheet(name, one_of_several=True) for name in names]
        else:
            sources = [source]
        rows = [row for each in sources for row in reader.instance.read(each)]
        for row in rows:
            match row:
                case (int(), dict(values)) if all(isinstance(name, str) for name in values):
                    pass
                case _:
                    raise Fault(f"It gave {row!r:.80}, not (number, {{column: value}})")
        return rows


@checks("contract", 'A reader has read(source), and may have suffixes such as (".csv",).')
def reader_contract(subject: ReaderSubject) -> None:
    require(isinstance(subject.ready, Reader), "It has no method read")
    suffixes = subject.unfitted.capabilities.suffixes
    require(
        not isinstance(suffixes, str)
        and all(each == FOLDER or each == Path(f"a{each}").suffix.lower() for each in suffixes),
        f"Its suffixes, {suffixes!r}, must be a tuple, each in lower case with one leading dot",
    )


@checks("odd files", "For a file that it cannot read, raise source.error(cause, number).")
def odd_files(subject: ReaderSubject) -> None:
    suffix = next(iter(subject.unfitted.capabilities.suffixes), "")
    for description, content in ODD_FILES.items():
        with TemporaryDirectory() as folder:
            path = Path(folder, "odd.txt" if suffix == FOLDER else f"odd{suffix}")
            path.write_bytes(content)
            try:
                subject.read(path.parent if suffix == FOLDER else path)
            except MissingDependencyError:
                raise
            except ShiwakeError:
                continue
            except Exception as error:
                raise Fault(f"It failed on {description}. {format_fault(error)}") from error


@checks(
    "recognize",
    "recognize is asked about files of every format. Give a number from 0 to 1.",
    when=lambda subject: subject.has("recognize"),
)
def recognize(subject: ReaderSubject) -> None:
    with TemporaryDirectory() as folder:
        for description, content in ODD_FILES.items():
            (path := Path(folder, "odd")).write_bytes(content)
            try:
                confidence = subject.ready.recognize(Source(path))
            except ShiwakeError:
                continue
            require(0 <= (confidence or 0) <= 1, f"It gave {confidence!r} for {description}")


@checks("reading", "Yield (number, {column: value}) for each row, and the same rows every time.")
def reading(subject: ReaderSubject) -> None:
    if not isinstance(subject.data, str | os.PathLike):
        raise Skip("Give a file of its format with --data (data= in Python).")
    rows = subject.read(Path(subject.data))
    require(rows, f"It found no rows in {subject.data}")
    # By repr, because NaN does not equal itself.
    require(repr(rows) == repr(subject.read(Path(subject.data))), "A second reading differs")
