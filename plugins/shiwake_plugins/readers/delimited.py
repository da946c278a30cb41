"""CSV and TSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from operator import itemgetter

from shiwake import DataError, Source
from shiwake.plugin import NumberedRow
from shiwake_plugins.readers.headers import (
    CLEAR_EVIDENCE,
    HEADER_SEARCH_ROWS,
    Header,
    RawRow,
    filled_width,
    find_header,
)
from shiwake_plugins.readers.stray_quotes import checked_records
from shiwake_plugins.readers.tables import table_rows

TAB = "\t"
NO_SEPARATOR = "\udfff"
"""For a table of one column, whose commas are text. No decoded file holds this character."""
LARGEST_CELL = 2**24
"""More than any text may have. Without a limit, an unclosed quote takes in the rest of the file."""
LONGEST_HEADING = 32_767
SEPARATOR_HINT = re.compile(r"sep=.")
"""A first line that Excel obeys, and does not show as a row."""


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoted: bool = True
    spaced: bool = False

    def records(self, source: Source, *, strict: bool = True) -> Iterator[RawRow]:
        """The rows, numbered as in a spreadsheet, where a line break in a cell starts none."""
        return enumerate(map(itemgetter(1), self._parse(source, strict=strict)), 1)

    def line_of(self, source: Source, row: int) -> int:
        return next(islice(self._parse(source, strict=False), row - 1, None), (row, []))[0]

    def _parse(self, source: Source, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
        """Each row's first line, and its cells."""
        csv.field_size_limit(LARGEST_CELL)
        parser = csv.reader(
            source.lines(),
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            strict=strict,
        )
        start = 1
        try:
            for cells in parser:
                if start > 1 or not SEPARATOR_HINT.fullmatch(self.separator.join(cells)):
                    yield start, cells
                start = parser.line_num + 1
        except csv.Error as error:
            if "limit" in str(error):
                if not strict:
                    return
                raise source.error(
                    f"a cell has more than {LARGEST_CELL:,} characters, or a double quote opens "
                    "it and does not close it.",
                    start,
                    unit="line",
                ) from error
            raise source.error(
                "a double quote opens a cell and does not close it"
                + (f" properly, by line {parser.line_num}" if "after" in str(error) else "")
                + '. Inside a quoted cell, a quote is written twice ("").',
                start,
                unit="line",
            ) from error

    def head(self, source: Source) -> list[RawRow]:
        """The first rows, with no more of each cell than it takes to find the header."""
        records = islice(self.records(source, strict=False), HEADER_SEARCH_ROWS)
        return [(number, [cell[:LONGEST_HEADING] for cell in cells]) for number, cells in records]


@dataclass(frozen=True)
class Layout:
    """The first rows of a file as one dialect parses them, and the header found there."""

    dialect: Dialect
    head: list[RawRow]
    header: Header | None

    @classmethod
    def of(cls, source: Source, dialect: Dialect) -> Layout:
        head = dialect.head(source)
        return cls(dialect, head, find_header(head, source))

    @property
    def regularity(self) -> float:
        """The share of data rows with as many cells as the first row, if that has several."""
        start = self.header.number if self.header else 0
        widths = [len(cells) for number, cells in self.head if number >= start and cells]
        if len(widths) < 2 or widths[0] < 2:
            return 0
        return widths[1:].count(widths[0]) / len(widths[1:])

    @property
    def rank(self) -> tuple[int, bool, float]:
        return *(self.header.rank if self.header else (0, False)), self.regularity


class CsvReader:
    """A table with commas, semicolons, tabs or bars between its cells."""

    suffixes: tuple[str, ...] = (".csv",)
    separators: tuple[str, ...] = (",", TAB, ";", "|")

    def recognize(self, source: Source) -> float:
        layout = self._layout(source)
        header = layout.header
        if header is None:
            # Prose has commas on every line, but not tabs.
            tabbed = layout.dialect.separator == TAB and layout.regularity == 1
            is_table = (tabbed or source.columns.by_number) and layout.regularity > 0
        elif len(header.cells) == 1:
            is_table = header.number == 1 and header.evidence >= CLEAR_EVIDENCE
        else:
            is_table = header.evidence > CLEAR_EVIDENCE or layout.regularity > 0.5
        if not is_table:
            return 0
        return 0.4 if layout.dialect.separator == self.separators[0] else 0.3

    def read(self, source: Source) -> Iterator[NumberedRow]:
        layout = self._layout(source)
        dialect = _refine_dialect(layout, source)
        if dialect != layout.dialect:
            layout = Layout.of(source, dialect)
        line_of = partial(dialect.line_of, source)
        read = partial(dialect.records, source)
        records = checked_records(read, dialect.separator, source, line_of)
        yield from table_rows(records, layout.head, layout.header, source, line_of)

    def _layout(self, source: Source) -> Layout:
        layouts = (Layout.of(source, Dialect(separator)) for separator in self.separators)
        return max(layouts, key=lambda layout: layout.rank)


class TsvReader(CsvReader):
    """A table with tabs between its cells, such as Excel's Unicode Text."""

    suffixes = (".tsv", ".tab")
    separators = (TAB, ",", ";", "|")


def _refine_dialect(layout: Layout, source: Source) -> Dialect:
    """Adjust the dialect for a single column, for spaces after separators, or for unquoted TSV."""
    dialect, header = layout.dialect, layout.header
    if header and len(header.cells) == 1:
        return Dialect(NO_SEPARATOR)
    if dialect.separator != TAB:
        written = dict(layout.head)[header.number] if header else ()
        spaced = bool(written) and all(cell.startswith(" ") for cell in written[1:])
        return replace(dialect, spaced=spaced)
    if _quotes_are_text(source, header.number if header else 1):
        source.notes.append(f"Took the double quotes in {source.name} as part of its texts.")
        return replace(dialect, quoted=False)
    return dialect


def _quotes_are_text(source: Source, row: int) -> bool:
    """Many programs write TSV with no quoting. Then each line is a whole row, whatever it holds."""
    start = Dialect(TAB).line_of(source, row)
    lines = (line for line in islice(source.lines(), start - 1, None) if line.strip())
    tabs = Counter(line.count(TAB) for line in lines)
    if len(tabs) != 1:
        return False
    with suppress(DataError):
        records = Dialect(TAB).records(source)
        return tabs.total() != sum(n >= row and filled_width(cells) > 0 for n, cells in records)
    # A quoted header shows that quoting was meant, and that this is a fault.
    return not next(islice(source.lines(), start - 1, None)).startswith('"')
