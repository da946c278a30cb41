"""Tables for people to read."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Literal

from shiwake.cli.terminal import emit, say
from shiwake.writing.values import as_text, escape_controls

BRIEF_ROWS = 20


@dataclass(frozen=True)
class Column:
    """A heading, and how its cells are fitted to a narrow screen."""

    heading: str
    fit: Literal["keep", "wrap", "cut"] = "keep"
    justify: Literal["left", "right"] = "left"


def numeric_columns(*headings: str) -> list[Column]:
    return [Column(heading, justify="right") for heading in headings]


def show_table(columns: Sequence[Column], rows: Iterable[Sequence[object]]) -> None:
    emit(draw_table(columns, rows))


def draw_table(columns: Sequence[Column], rows: Iterable[Sequence[object]]) -> str:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(file=sys.stdout)

    def cell(value: object, column: Column) -> Text:
        # A Text, unlike a string, is never read as markup.
        text = as_text(value)[: 2 * console.width if column.fit == "cut" else None]
        return Text(escape_controls(" ".join(text.split())), no_wrap=column.fit != "wrap")

    table = Table(box=None, pad_edge=False, show_header=any(column.heading for column in columns))
    for column in columns:
        table.add_column(
            cell(column.heading, column),
            justify=column.justify,
            no_wrap=column.fit == "keep",
            overflow="fold" if column.fit == "wrap" else "ellipsis",
        )
    for row in rows:
        table.add_row(*map(cell, row, columns, strict=True))
    with console.capture() as drawn:
        console.print(table)
    return "".join(f"{line.rstrip()}\n" for line in drawn.get().splitlines())


def show_section(
    title: str, columns: Sequence[Column], rows: Sequence[Sequence[object]], *, in_full: bool
) -> None:
    """Show a titled table, or only its first rows, without its empty columns. It may be nothing."""
    if not rows:
        return
    shown = rows if in_full else rows[:BRIEF_ROWS]
    filled = [any(as_text(row[n]) for row in shown) for n in range(len(columns))]
    say("", title)
    show_table([*compress(columns, filled)], ([*compress(row, filled)] for row in shown))
    if len(shown) < len(rows):
        say(f"... and {len(rows) - len(shown):,} more, which --all shows.")
