"""CSV that a spreadsheet can open without running any of it."""

import csv
import re
import warnings
from collections.abc import Iterator
from types import SimpleNamespace

from shiwake.errors import ShiwakeWarning
from shiwake.writing.table import ResultTable
from shiwake.writing.values import as_text

# Japanese Excel takes the full-width signs for formulas too.
_FORMULA = re.compile(r"\s*[-=+@－＝＋＠]\s*\S")
_NUMBER = re.compile(r"[-+](\d[\d,]*(\.\d*)?|\.\d+)([eE][-+]?\d+)?%?")
_CELLS_LISTED = 3


def csv_records(table: ResultTable) -> Iterator[str]:
    writer = csv.writer(SimpleNamespace(write=str))  # `writerow` gives back what `write` does.
    escaped, named = 0, []
    for number, values in enumerate(table.grid(), 1):
        cells = [as_text(value) for value in values]
        for position, cell in enumerate(cells):
            if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell.strip()):
                cells[position] = f"'{cell}"
                if (escaped := escaped + 1) <= _CELLS_LISTED:
                    named.append(f"{table.columns[position]!r} in row {number}")
        yield writer.writerow(cells)
    if escaped:
        others = escaped - _CELLS_LISTED
        where = ", ".join(named) + (f" and {others:,} more" * (others > 0))
        warnings.warn(
            f"Escaped text that a spreadsheet would run as a formula, with a leading ': {where}. "
            "The xlsx and JSON Lines formats keep such text as it is.",
            ShiwakeWarning,
            stacklevel=2,
        )
