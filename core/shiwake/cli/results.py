"""Where a command's table of results goes, and in what format."""

import sys
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from shiwake.cli.options import OUTPUT, together
from shiwake.cli.tables import Column, draw_table
from shiwake.cli.terminal import emit, note, progress
from shiwake.files import StrPath
from shiwake.reading import counted, listed
from shiwake.writing import (
    FORMATS,
    Table,
    as_text,
    check_destination,
    escape_controls,
    format_of,
    write_table,
)

OWN_COLUMNS_ON_SCREEN = 4
WIDEST_LINE = 30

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
        whole = table.with_columns(added)
        if self.path:
            with progress("Writing"):
                write_table(whole, self.path, self.format_name)
            note(f"Wrote {counted(len(whole.rows), 'row')} to {self.path}")
        elif self.format_name == "table":
            _show(whole, [name for name in table.columns if name not in keep])
        else:
            text = FORMATS[self.format_name].encode(whole).decode()
            emit(escape_controls(text) if sys.stdout.isatty() else text)


def _show(table: Table, own: Sequence[str]) -> None:
    """Show the added columns whole, beside those of the user's own that say the most."""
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
        drawing = draw_table(columns, rows)
    emit(drawing)
    if hidden:
        note(f"This table leaves out {listed(hidden, 5)}. The other formats have every column.")
