"""Where a command's table of results goes, and in what format."""

import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from shiwake._util.files import StrPath
from shiwake._util.wording import counted, listed
from shiwake.cli.options import OUTPUT, combine_options
from shiwake.cli.tables import Column, draw_table
from shiwake.cli.terminal import emit, note, progress
from shiwake.data.dataset import Dataset
from shiwake.errors import FileError, ShiwakeError
from shiwake.reading.batching import BatchLimits
from shiwake.writing.destination import check_destination
from shiwake.writing.formats import format_of, text_records, write_table
from shiwake.writing.overwriting import refuse_to_replace_work
from shiwake.writing.table import ResultTable
from shiwake.writing.values import as_text, escape_controls

if TYPE_CHECKING:
    from shiwake.writing.workbook.package import Package
    from shiwake.writing.workbook.sheet import NewCells

INPUT_COLUMNS_ON_SCREEN = 4
WIDEST_LINE = 30
PAGE_LIMITS = BatchLimits(rows=5_000)
PRINTED_AT_ONCE = 8_000

overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Replace the file even if it may hold someone's work."
)
output_option = click.option(
    "-o", "--output", type=OUTPUT, help="Write a .csv, .jsonl or .xlsx file."
)


def format_option(help: str) -> Callable[[Any], Any]:
    formats = click.Choice(["table", "jsonl", "csv"])
    return click.option("--format", "format_name", type=formats, help=help)


result_options = combine_options(
    output_option,
    format_option("If left out: table on a terminal, jsonl in a pipe."),
    overwrite_option,
)


@dataclass(frozen=True)
class ResultWriter:
    """Writes results in one format, to a file or else to standard output."""

    format_name: str
    path: Path | None = None

    @classmethod
    def choose(
        cls,
        output: Path | None,
        format_name: str | None,
        sources: Iterable[StrPath | None],
        *,
        overwrite: bool = False,
    ) -> ResultWriter:
        """Resolve and check `result_options`, so that a mistake shows before the work is done."""
        if output is None or output == Path("-"):
            return cls(format_name or ("table" if sys.stdout.isatty() else "jsonl"))
        check_destination(output, sources)
        format_name = format_of(output, format_name)
        if not overwrite:
            refuse_to_replace_work(output)
        return cls(format_name, output)

    def label_cell(self, label: object, separator: str | None) -> object:
        """JSON can hold a list of labels; a cell holds them joined."""
        if not isinstance(label, list) or self.format_name == "jsonl":
            return label
        return (separator or "; ").join(map(str, label))

    def probability_cell(self, probability: float) -> object:
        return f"{probability:.2f}" if self.format_name == "table" else probability

    def send(
        self,
        table: ResultTable,
        added: dict[str, list[object]],
        keep: Collection[str] = (),
        choices: Sequence[str] = (),
    ) -> None:
        """Write every row of the table, with the added columns on its right.

        Args:
            keep: Columns of the table that a terminal shows, whatever else it leaves out.
            choices: What a workbook offers in the last column, which a person fills in.
        """
        whole = table.with_columns(added)
        if choices:
            whole = replace(whole, choices={whole.columns[-1]: choices})
        self.write(whole, [name for name in table.columns if name not in keep])

    def write(self, table: ResultTable, inputs: Sequence[str]) -> None:
        """Stream the rows. A terminal may cut or leave out `inputs`, the input's own columns."""
        if self.path:
            with progress("Writing"):
                write_table(table, self.path, self.format_name)
            note(f"Wrote {counted(len(table.rows), 'row')} to {self.path}")
        elif self.format_name == "table":
            _print(_pages(table, inputs), len(table.rows))
        else:
            pieces = _records(table, self.format_name)
            if sys.stdout.isatty():
                pieces = ((escape_controls(text), rows) for text, rows in pieces)
            _print(pieces, len(table.rows))

    def workbook_to_copy(self, data: Dataset) -> AbstractContextManager[Package | None]:
        """The workbook that the rows are from, if the results are to go into a copy of it."""
        from shiwake.writing.workbook.package import open_package

        is_wanted = any(data.sheets) and self.path and self.format_name == "xlsx"
        return open_package(Path(data.files[0])) if is_wanted else nullcontext()

    def write_copy(
        self, package: Package, names: Sequence[str], sheets: Mapping[str, Mapping[int, NewCells]]
    ) -> None:
        from shiwake.writing.workbook.copying import write_copy

        assert self.path
        with progress("Writing"):
            areas = write_copy(package, self.path, names, sheets)
        where = ", ".join(f"{area.format()} of {sheet!r}" for sheet, area in areas.items())
        note(f"Wrote a copy of the workbook to {self.path}. The new columns are in {where}.")


def _print(pieces: Iterator[tuple[str, int]], total: int) -> None:
    """Print each `(text, rows in it)`. After an error, say how many rows were printed."""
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


def _records(table: ResultTable, format_name: str) -> Iterator[tuple[str, int]]:
    """Several at a time, since each piece that is printed is flushed."""
    text, rows = "", -1 if format_name == "csv" else 0  # A header is no row.
    for record in text_records(table, format_name):
        text, rows = text + record, rows + 1
        if rows and len(text) >= PRINTED_AT_ONCE:
            yield text, rows
            text, rows = "", 0
    yield text, rows


def _pages(table: ResultTable, inputs: Sequence[str]) -> Iterator[tuple[str, int]]:
    """A long table comes in pages, each with its headings, since a page is laid out whole."""
    pages = ([row for _, row in page] for page, _ in PAGE_LIMITS.split(enumerate(table.rows)))
    left_out: dict[str, None] = {}
    for number, rows in enumerate(pages if len(table.rows) else iter([[]])):
        drawing, hidden = _draw_page(ResultTable(table.columns, rows), inputs)
        left_out |= dict.fromkeys(hidden)
        yield ("\n" if number else "") + drawing, len(rows)
    if left_out:
        note(f"This table leaves out {listed(left_out, 5)}. The other formats have every column.")


def _draw_page(table: ResultTable, inputs: Sequence[str]) -> tuple[str, list[str]]:
    """Draw the added columns and the widest input columns. Also gives those left out."""
    widths = {
        name: max((len(as_text(row.get(name))) for row in table.rows), default=0)
        for name in table.columns
    }
    hidden = sorted(inputs, key=lambda name: -widths[name])[INPUT_COLUMNS_ON_SCREEN:]
    shown = [name for name in table.columns if name not in hidden]
    columns = [
        Column(name, "cut" if name in inputs else "wrap" if widths[name] > WIDEST_LINE else "keep")
        for name in shown
    ]
    _, *rows = ResultTable(shown, table.rows).grid()
    with progress("Laying out the table"):
        return draw_table(columns, rows), hidden
