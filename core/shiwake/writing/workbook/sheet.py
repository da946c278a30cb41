"""Adds columns to one sheet, and extends the table, filter or print area that they join."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape, unescape
from typing import NamedTuple

from shiwake.errors import DataError, ShiwakeWarning
from shiwake.writing.values import as_text
from shiwake.writing.workbook import layout
from shiwake.writing.workbook.addresses import Area, letters_of
from shiwake.writing.workbook.markup import Element, cell_text, edit, find, find_all
from shiwake.writing.workbook.package import Package
from shiwake.writing.workbook.styles import Styles
from shiwake.writing.xlsx import MOST_COLUMNS, check_length, has_excel_type

NARROWEST, WIDEST = 12, 50

_RANGE = re.compile(r"(?<=!)(?P<before>\$?[A-Z]+\$?\d*:\$?)[A-Z]+(?P<after>\$?\d*)")


class NewCells(NamedTuple):
    values: Sequence[object]
    highlighted: bool = False


@dataclass
class SheetEditor:
    """New columns for one sheet.

    Attributes:
        rows: By row number. The header is the row above the first, unless that is row 1.
    """

    package: Package
    styles: Styles
    name: str
    headings: Sequence[str]
    rows: Mapping[int, NewCells]

    def __post_init__(self) -> None:
        self._part = self.package.sheets.get(self.name, "")
        self._xml = self.package.read(self._part)
        self._header = min(self.rows) - 1
        self._hidden = layout.hidden_columns(self._xml)
        parts = self.package.related(self._part, "table").values()
        tables = {part: find(self.package.read(part), "table") for part in parts}
        self._tables = {part: Area.parse(x.get("ref")) for part, x in tables.items() if x}
        self.area = layout.free_area(
            self._xml, self._tables.values(), self._header or 1, max(self.rows), len(self.headings)
        )

    def add_columns(self) -> None:
        if self.area.right > MOST_COLUMNS or not find(self._xml, "sheetData"):
            raise DataError(
                f"The sheet {self.name!r} has no room for new columns, or is stored in an unusual "
                "form. Write CSV or JSON Lines instead."
            )
        xml = edit(self._xml, "cols", lambda _: "")
        xml = edit(xml, "dimension", self._grown_dimension)
        xml = edit(xml, "autoFilter", self._grown_filter)
        self.package.write(self._part, edit(xml, "sheetData", self._columns_and_data))
        for part, area in self._tables.items():
            if self._joins(area):
                self.package.write(part, edit(self.package.read(part), "table", self._grown_table))
        self._edit_name("_xlnm.Print_Area", self._grown_print_area)
        self._warn_if_covered()

    def _columns_and_data(self, data: Element) -> str:
        columns = layout.with_widths(self._xml, data, self.area.left, list(self._widths()))
        rows = dict(layout.numbered_rows(data))
        for number, cells in self.rows.items():
            if any(value is not None for value in cells.values):
                rows[number] = self._with_cells(rows.get(number, data.new("row")), number, cells)
        if header := rows.get(self._header):
            rows[self._header] = self._with_cells(header, self._header, NewCells(self.headings))
        numbered = (
            row if row.get("r") else row.with_attributes(r=n) for n, row in sorted(rows.items())
        )
        return f"{columns}{data.with_body(''.join(map(str, numbered)))}"

    def _widths(self) -> Iterator[int]:
        from rich.cells import cell_len

        for values in zip(self.headings, *(row.values for row in self.rows.values()), strict=True):
            longest = max(cell_len(value) for value in set(values) if isinstance(value, str))
            yield min(max(longest + 4, NARROWEST), WIDEST)  # With room for a filter's button.

    def _with_cells(self, row: Element, number: int, new: NewCells) -> Element:
        cells = layout.numbered_cells(row)
        shown = (cells[n] for n in reversed(cells) if n < self.area.left and n not in self._hidden)
        neighbour = next(filter(None, (cell.get("s") for cell in shown)), "0")
        for column, value in enumerate(new.values, self.area.left):
            style: object = neighbour
            if number != self._header:
                style = self.styles.index(value, neighbour, highlighted=new.highlighted)
            cells[column] = _cell(row, number, column, value).with_attributes(s=style)
        addressed = (
            cell if cell.get("r") else cell.with_attributes(r=f"{letters_of(column)}{number}")
            for column, cell in sorted(cells.items())
        )
        extensions = edit(row.body, "c", lambda _: "").strip()
        return row.with_attributes(spans=None).with_body("".join(map(str, addressed)) + extensions)

    def _grown_dimension(self, dimension: Element) -> Element:
        old, new = Area.parse(dimension.get("ref")), self.area
        grown = old._replace(right=max(old.right, new.right), bottom=max(old.bottom, new.bottom))
        return dimension.with_attributes(ref=grown.format())

    def _joins(self, area: Area) -> bool:
        """Whether a table or a filter of these rows ends just before the new columns."""
        if not area.top <= self._header <= area.bottom or area.right >= self.area.right:
            return False
        if not (joins := area.right + 1 >= self.area.left):
            self._warn(
                f"other columns lie between {area.format()} and the new ones, so its table or "
                "filter was not extended. Sorting it would leave the new columns behind."
            )
        return joins

    def _grown(self, element: Element) -> Element:
        area = Area.parse(element.get("ref"))._replace(right=self.area.right)
        return element.with_attributes(ref=area.format())

    def _grown_filter(self, auto_filter: Element) -> Element:
        if not self._joins(old := Area.parse(auto_filter.get("ref"))):
            return auto_filter
        # Excel keeps a filter's range a second time, under a hidden name.
        area = old._replace(right=self.area.right).format("$")
        self._edit_name("_xlnm._FilterDatabase", lambda x: f"{x.rpartition('!')[0]}!{area}")
        return self._grown(auto_filter)

    def _grown_print_area(self, formula: str) -> str:
        def grown(match: re.Match[str]) -> str:
            old, new = Area.parse(match[0].replace("$", "")), self.area
            adjoins = self._hidden.issuperset(range(old.right + 1, new.left))
            if (
                adjoins
                and old.shares_rows_with(new)
                and old.left < new.left
                and old.right < new.right
            ):
                return f"{match['before']}{letters_of(new.right)}{match['after']}"
            return match[0]

        # An area that a function such as OFFSET works out is not a list of ranges.
        return formula if formula.rstrip().endswith(")") else _RANGE.sub(grown, formula)

    def _edit_name(self, name: str, change: Callable[[str], str]) -> None:
        """Change the formula of one of the sheet's defined names."""
        key, book = (name, str(list(self.package.sheets).index(self.name))), self.package.book

        def changed(defined: Element) -> Element:
            if (defined.get("name"), defined.get("localSheetId")) != key:
                return defined
            return defined.with_body(escape(change(unescape(defined.body)), quote=False))

        self.package.write(book, edit(self.package.read(book), "definedName", changed))

    def _grown_table(self, table: Element) -> Element:
        # Excel calls a table damaged if a column is not in its header, or not in its query.
        has_header = Area.parse(table.get("ref")).top == self._header
        if not has_header or table.get("tableType", "worksheet") != "worksheet":
            return table

        def with_headings(columns: Element) -> Element:
            ids = [int(column.get("id")) for column in find_all(columns.body, "tableColumn")]
            added = enumerate(self.headings, max(ids) + 1)
            body = "".join(str(columns.new("tableColumn", id=n, name=name)) for n, name in added)
            count = len(ids) + len(self.headings)
            return columns.with_body(columns.body + body).with_attributes(count=count)

        body = edit(edit(table.body, "autoFilter", self._grown), "tableColumns", with_headings)
        return self._grown(table).with_body(body)

    def _warn_if_covered(self) -> None:
        def corner(anchor: Element) -> tuple[int, int]:
            column, row = (next(find_all(anchor.body, name)).body for name in ("col", "row"))
            return int(column) + 1, int(row) + 1

        new = self.area
        for xml in map(self.package.read, self.package.related(self._part, "drawing").values()):
            for anchor in find_all(xml, "twoCellAnchor"):
                start, end = (next(find_all(anchor.body, name)) for name in ("from", "to"))
                area = Area(*corner(start), *corner(end))
                if area.shares_rows_with(new) and area.left <= new.right and new.left <= area.right:
                    self._warn("a chart or picture covers some of the new cells. Drag it aside.")

    def _warn(self, message: str) -> None:
        warnings.warn(f"In the sheet {self.name!r}, {message}", ShiwakeWarning, stacklevel=2)


def _cell(parent: Element, row: int, column: int, value: object) -> Element:
    address = f"{letters_of(column)}{row}"
    if type(value) in (int, float) and has_excel_type(value):
        return parent.new("c", parent.new("v", value), r=address)
    if not (text := as_text(value)):
        return parent.new("c", r=address)
    check_length(text, row, column)
    string = Element(parent.prefix, "t", ' xml:space="preserve"', cell_text(text))
    return parent.new("c", parent.new("is", string), r=address, t="inlineStr")
