"""Which sheets of each workbook are read."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from shiwake._util.wording import listed, option
from shiwake.data.source import Source
from shiwake.errors import DataError, SettingsError
from shiwake.reading.formats import ReaderComponent

Input = tuple[Source, ReaderComponent]


@dataclass
class Workbook:
    """An input whose reader has `sheets`, and those of them that were asked for by name."""

    source: Source
    reader: ReaderComponent
    sheets: Sequence[str]
    named: list[str] = field(default_factory=list)

    def find(self, name: str) -> str | None:
        """The real name of a sheet, from its name in any case or width, or its position."""
        if name in self.sheets:
            return name
        choices = {str(position): sheet for position, sheet in enumerate(self.sheets, 1)}
        choices |= {_fold(sheet): sheet for sheet in self.sheets}
        return choices.get(_fold(name))

    def inputs(self, *, every: bool) -> list[Input]:
        tables = self._data_sheets(every=every) if every or not self.named else []
        chosen = list(dict.fromkeys([*tables, *self.named]))
        several = len(chosen) > 1
        sources = [self.source.at_sheet(name, one_of_several=several) for name in chosen]
        sources[0].notes += self.source.notes
        others = [name for name in self.sheets if name not in chosen]
        if several or others:
            rest = f", and not {listed(others)}" if others else ""
            sources[0].notes.append(f"Read the sheet{'s' * several} {listed(chosen)}{rest}.")
        self.source.release()
        return [(source, self.reader) for source in sources]

    def _data_sheets(self, *, every: bool) -> Sequence[str]:
        data_sheets = self.reader.capabilities.data_sheets
        tables = data_sheets(self.source) if data_sheets else self.sheets
        if not tables and not self.named:
            raise self.source.error(
                f"no visible sheet has a table. Choose among {listed(self.sheets) or 'none'} "
                f"with {option('sheet')}."
            )
        if len(tables) > 1 and not every:
            example = f"{self.source.name}:{tables[0]}"
            raise self.source.error(
                f"the sheets {listed(tables)} could each hold the data. Choose with "
                f"{option('sheet')}, as in {example!r}, or read them all with "
                f"{option('all_sheets')}."
            )
        return tables


def select_sheets(inputs: list[Input], names: Sequence[str], *, every: bool) -> list[Input]:
    """An input for each sheet that is to be read. Inputs that have no sheets stay as they are."""
    books = {
        position: Workbook(source, reader, sheets(source))
        for position, (source, reader) in enumerate(inputs)
        if (sheets := reader.capabilities.sheets)
    }
    for name in names:
        if not _assign(name, list(books.values())):
            inputs[0][0].warn(f"The sheet {name!r} is for no workbook among these files.")
    return [
        each
        for position, whole in enumerate(inputs)
        for each in (books[position].inputs(every=every) if position in books else [whole])
    ]


def _assign(name: str, books: list[Workbook]) -> bool:
    """Give `NAME` or `FILE:NAME` to the workbooks that have it, or raise if none has.

    False means that it may be for the files of another option, such as the validation rows.
    """
    file, _, sheet = name.rpartition(":")
    if file and not any(book.find(name) for book in books):
        name, books = sheet, _books_called(file, books)
        if not books and not Path(file).is_file():
            raise SettingsError(f"The sheet {sheet!r} is named for {file}, which is not an input.")
    having = [(book, found) for book in books if (found := book.find(name))]
    if books and not having:
        lacking = (
            f"{book.source.name}: it has no sheet {name!r}, only {listed(book.sheets)}."
            for book in books
        )
        raise DataError(" ".join([*lacking, f"Give one of those to {option('sheet')}."]))
    for book, found in having:
        book.named.append(found)
    return bool(books)


def _books_called(file: str, books: list[Workbook]) -> list[Workbook]:
    """Those at a path or, if there is none, those with that name in any folder."""
    paths = [(book, book.source.path or Path("-")) for book in books]
    at_path = [book for book, path in paths if path.resolve() == Path(file).resolve()]
    return at_path or [book for book, path in paths if file in (path.name, path.stem)]


def _fold(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()
