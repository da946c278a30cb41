"""Numbers that a workbook shows as codes, such as 007 or 060-0042. calamine ignores formats."""

import re
from collections.abc import Callable
from functools import partial
from html import escape

from shiwake_plugins.readers.zipped import part_of, with_parts_changed

_LITERAL = r'"[^"]*"|\\.|[- ]'
_SECTION = re.compile(rf"(?:\[<=(\d+)\])?((?:{_LITERAL})*(?:0(?:{_LITERAL})*){{2,}})(?:_.)?")
"""Two or more digits that are always shown, after any condition such as a postal code's."""
_PIECE = re.compile(rf"0|{_LITERAL}")
_XLSX_CELL = re.compile(
    rb"(<(?:\w+:)?c)(\s[^<>]*+)(?<!/)"
    rb"(>\s*(?:<(?:\w+:)?f\b[^<>]*+>(?:[^<]*+</(?:\w+:)?f>)?\s*)?<(?:\w+:)?v>)(\d{1,15})(?:\.0+)?(?=<)"
)
_STYLE = re.compile(rb"""\ss=["'](\d+)""")
_TYPE = re.compile(rb"""\st=["'](\w*)["']""")
_ODS_CELL = re.compile(
    rb'office:value-type="float" office:value="\d+"'
    rb"(?=[^<>]*+>\s*<text:p>(?:0\d+|\d+(?:-\d+)+)</text:p>)"
)


def with_codes_as_text(data: bytes) -> bytes:
    """An xlsx or ods workbook in which those numbers are strings."""
    if _ODS_CELL.search(part_of(data, "content.xml")):
        return with_parts_changed(data, partial(_ODS_CELL.sub, b'office:value-type="string"'))
    if formats := _code_formats(part_of(data, "xl/styles.xml")):
        return with_parts_changed(data, partial(_XLSX_CELL.sub, partial(_as_text, formats)))
    return data


def _code_formats(styles: bytes) -> dict[int, Callable[[int], str]]:
    """By the index that cells give as their style."""
    from xml.etree.ElementTree import fromstring

    if b"formatCode" not in styles:  # No built-in format has leading zeros.
        return {}
    root = fromstring(styles)
    codes = {
        each.get("numFmtId"): each.get("formatCode", "")
        for each in root.iterfind("{*}numFmts/{*}numFmt")
    }
    return {
        index: partial(_shown, sections)
        for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf"))
        if (sections := _sections(codes.get(style.get("numFmtId"), "")))
    }


def _sections(code: str) -> list[tuple[float, list[str]]]:
    """The largest number that each is for, and its pieces. Empty unless it is a code's format."""
    sections = []
    for section in code.split(";"):
        if not (match := _SECTION.fullmatch(section)):
            break
        sections.append((float(match[1] or "inf"), _PIECE.findall(match[2])))
        if not match[1]:
            return sections
    return []


def _shown(sections: list[tuple[float, list[str]]], number: int) -> str:
    pieces = next(pieces for largest, pieces in sections if number <= largest)
    digits = str(number).zfill(places := pieces.count("0"))
    # The first place takes the digits that have none.
    filling = iter([digits[: 1 - places], *digits[1 - places :]])
    return "".join(
        next(filling) if piece == "0" else piece[1:-1] if piece[0] == '"' else piece[-1]
        for piece in pieces
    )


def _as_text(formats: dict[int, Callable[[int], str]], cell: re.Match[bytes]) -> bytes:
    tag, attributes, middle, number = cell.groups()
    style, kind = _STYLE.search(attributes), _TYPE.search(attributes)
    show = formats.get(int(style[1]) if style else 0)
    if not show or (kind and kind[1] != b"n"):
        return cell[0]
    text = escape(show(int(number))).encode()
    return tag + _TYPE.sub(b"", attributes) + b' t="str"' + middle + text
