"""What calamine does not tell of an OpenDocument spreadsheet: its size and its merged cells."""

import re
from collections import defaultdict
from collections.abc import Iterator

from shiwake_plugins.readers.zipped import part_of

CellRange = tuple[tuple[int, int], tuple[int, int]]
"""The top left and bottom right corners, each a row and a column from 0."""

TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)([\s/][^<>]*+)?>")
REPEATS = re.compile(rb"""number-(?:rows|columns)-repeated\s*=\s*["'](\d+)""")
ROWS_SPANNED = re.compile(rb"""number-rows-spanned\s*=\s*["'](\d+)""")


def ods_extent(content: bytes) -> int:
    """The most cells that a sheet has from A1 to its last filled row and column."""
    widths: dict[int, int] = defaultdict(int)
    extent = 0
    for sheet, row, column, _ in _filled_cells(content):
        widths[sheet] = max(widths[sheet], column + 1)
        extent = max(extent, (row + 1) * widths[sheet])
    return extent


def ods_cells_merged_down(data: bytes) -> dict[int, list[CellRange]]:
    """The ranges of each sheet, by its position from 0."""
    ranges = defaultdict(list)
    for sheet, row, column, attributes in _filled_cells(part_of(data, "content.xml")):
        if spanned := ROWS_SPANNED.search(attributes):
            ranges[sheet].append(((row, column), (row + int(spanned[1]) - 1, column)))
    return ranges


def _filled_cells(content: bytes) -> Iterator[tuple[int, int, int, bytes]]:
    """The sheet, row, column and attributes of each. Of a repeated cell, only the last is given."""
    sheet = row = column = -1
    for tag in TAG.finditer(content):
        kind, attributes = tag.groups(b"")
        count = int(repeats[1]) if (repeats := REPEATS.search(attributes)) else 1
        if kind == b"table":
            sheet, row = sheet + 1, -1
        elif kind == b"table-row":
            row, column = row + count, -1
        else:
            column += count
            if b"value" in attributes:
                yield sheet, row, column, attributes
