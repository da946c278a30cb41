"""The formats of new cells. They are appended, so that every old index keeps its meaning."""

from shiwake.writing.workbook.markup import Element, children, edit
from shiwake.writing.workbook.package import Package
from shiwake.writing.xlsx import HIGHLIGHT

_NUMBER_FORMATS = {float: 2, str: 49}  # Excel's built-in "0.00" and "@".
_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.styles+xml"
_DEFAULT_STYLES = (
    '<styleSheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
    '<fonts count="1"><font/></fonts><fills count="2">'
    '<fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border/></borders><cellXfs count="1"><xf/></cellXfs></styleSheet>'
)


class Styles:
    def __init__(self, package: Package) -> None:
        self._package = package
        parts = package.related(package.book, "styles").values()
        self._part = next(iter(parts), "") or package.add("styles", _CONTENT_TYPE, _DEFAULT_STYLES)
        self._xml = package.read(self._part)
        formats = children(self._xml, "cellXfs", "xf")
        self._borders = {str(index): xf.get("borderId", "0") for index, xf in enumerate(formats)}
        self._highlight = len(children(self._xml, "fills", "fill"))
        self._added: dict[tuple[str, int, int], int] = {}

    def index(self, value: object, neighbour: str, *, highlighted: bool) -> int:
        """The format for a value, with the borders of the format `neighbour`."""
        border, fill = self._borders.get(neighbour, "0"), self._highlight if highlighted else 0
        key = border, fill, _NUMBER_FORMATS.get(type(value), 0)
        return self._added.setdefault(key, len(self._borders) + len(self._added))

    def save(self) -> None:
        xml = edit(self._xml, "fills", self._with_highlight)
        self._package.write(self._part, edit(xml, "cellXfs", self._with_formats))

    def _with_highlight(self, fills: Element) -> Element:
        colour = fills.new("fgColor", rgb=f"FF{HIGHLIGHT}")
        fill = fills.new("fill", fills.new("patternFill", colour, patternType="solid"))
        return fills.with_body(f"{fills.body}{fill}").with_attributes(count=self._highlight + 1)

    def _with_formats(self, formats: Element) -> Element:
        applied = {"applyNumberFormat": 1, "applyFill": 1, "applyBorder": 1}
        added = "".join(
            str(formats.new("xf", numFmtId=code, fontId=0, fillId=fill, borderId=border, **applied))
            for border, fill, code in self._added
        )
        count = len(self._borders) + len(self._added)
        return formats.with_body(formats.body + added).with_attributes(count=count)
