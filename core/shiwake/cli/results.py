"""Where a command's table of results goes, and in what format."""

import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from shiwake._util.files import StrPath
from shiwake._util.wording import counted, listed
from shiwake.cli.options import OUTPUT, together
from shiwake.cli.tables import Column, draw_table
from shiwake.cli.terminal import emit, note, progress
from shiwake.errors import FileError, ShiwakeError
from shiwake.reading.batching import BatchLimits
from shiwake.writing import (
    TEXT_FORMATS,
    Table,
    as_text,
    check_destination,
    escape_controls,
    format_of,
    write_table,
)

OWN_COLUMNS_ON_SCREEN = 4
WIDEST_LINE = 30
PAGE = BatchLimits(rows=5_000)
PRINTED_AT_ONCE = 8_000

result_options = together(
    click.option("-o", "--output", type=OUTPUT, help="Write a .csv, .jsonl or .xlsx file."),
    click.option(
        "--format",
        "format_name",
        type=click.Choice(["table", "jsonl", "csv"]),
        help="If left out: table on a terminal, jsonl in a pipe.",
    ),
)


@dataclass(frozen=True)
class Outlet:
    """A format, and a file or else standard output."""

    format_name: str
    path: Path | None = None

    @classmethod
    def choose(
        cls, output: Path | None, format_name: str | None, sources: Iterable[StrPath]
    ) -> "Outlet":
        """Settle and check `result_options`, so that a mistake shows before the work is done."""
        if output is None or output == Path("-"):
            return cls(format_name or ("table" if sys.stdout.isatty() else "jsonl"))
        check_destination(output, sources)
        return cls(format_of(output, format_name), output)

    def label_cell(self, label: object, separator: str | None) -> object:
        """JSON can hold a list of labels; a cell holds them joined."""
        if not isinstance(label, list) or self.format_name == "jsonl":
            return label
        return (separator or "; ").join(map(str, label))

    def share_cell(self, share: float) -> object:
        return f"{share:.2f}" if self.format_name == "table" else share

    def send(
        self, table: Table, added: dict[str, list[object]], keep: Collection[str] = ()
    ) -> None:
        """Give every row of the table, with the added columns on its right.

        Args:
            keep: Columns of the table that a terminal shows, whatever else it leaves out.
        """
        self.write(table.with_columns(added), [name for name in table.columns if name not in keep])

    def write(self, table: Table, own: Sequence[str]) -> None:
        """Give the rows as they come. A terminal may cut or leave out the `own` columns."""
        if self.path:
            with progress("Writing"):
                write_table(table, self.path, self.format_name)
            note(f"Wrote {counted(len(table.rows), 'row')} to {self.path}")
        elif self.format_name == "table":
            _print(_pages(table, own), len(table.rows))
        else:
            pieces = _records(table, self.format_name)
            if sys.stdout.isatty():
                pieces = ((escape_controls(text), rows) for text, rows in pieces)
            _print(pieces, len(table.rows))


def _print(pieces: Iterator[tuple[str, int]], total: int) -> None:
    """Print each text, which holds so many rows. What is printed cannot be taken back."""
    printed = 0
    try:
        for text, rows in pieces:
            emit(text)
            printed += rows
    except ShiwakeError as error:
        if not printed:
            raise
        raise FileError(
            f"{error} The output is incomplete: it has only the first {printed:,} of "
            f"{counted(total, 'row')}."
        ) from error


def _records(table: Table, format_name: str) -> Iterator[tuple[str, int]]:
    """Several at a time, since each piece that is printed is flushed."""
    text, rows = "", -1 if format_name == "csv" else 0  # A header is no row.
    for record in TEXT_FORMATS[format_name](table):
        text, rows = text + record, rows + 1
        if rows and len(text) >= PRINTED_AT_ONCE:
            yield text, rows
            text, rows = "", 0
    yield text, rows


def _pages(table: Table, own: Sequence[str]) -> Iterator[tuple[str, int]]:
    """A long table comes in pages, each with its headings, since a page is laid out whole."""
    pages = ([row for _, row in page] for page, _ in PAGE.split(enumerate(table.rows)))
    left_out: dict[str, None] = {}
    for number, rows in enumerate(pages if len(table.rows) else iter([[]])):
        drawing, hidden = _draw(Table(table.columns, rows), own)
        left_out |= dict.fromkeys(hidden)
        yield ("\n" if number else "") + drawing, len(rows)
    if left_out:
        note(f"This table leaves out {listed(left_out, 5)}. The other formats have every column.")


def _draw(table: Table, own: Sequence[str]) -> tuple[str, list[str]]:
    """The added columns whole, beside the user's own that say the most; and those left out."""
    widths = {
        name: max((len(as_text(row.get(name))) for row in table.rows), default=0)
        for name in table.columns
    }
    hidden = sorted(own, key=lambda name: -widths[name])[OWN_COLUMNS_ON_SCREEN:]
    shown = [name for name in table.columns if name not in hidden]
    columns = [
        Column(name, "cut" if name in own else "wrap" if widths[name] > WIDEST_LINE else "keep")
        for name in shown
    ]
    _, *rows = Table(shown, table.rows).grid()
    with progress("Laying out the table"):
        return draw_table(columns, rows), hidden
