"""Edits some elements of an XML text, and leaves every other character as it is."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from html import escape, unescape
from typing import NamedTuple

_LITERAL = r"<!--.*?-->|<!\[CDATA\[.*?\]\]>"
_VALUE = r"""\s*=\s*("[^"]*"|'[^']*')"""
# What XML cannot hold or would change, and text that Excel would take for such an escape.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class Element(NamedTuple):
    """An element that has none of its own name inside it. Its parts are raw XML."""

    prefix: str
    name: str
    attributes: str = ""
    body: str = ""

    def get(self, name: str, default: str = "") -> str:
        """An attribute's value, whatever its prefix."""
        match = _attribute_pattern(name).search(self.attributes)
        return unescape(match[1][1:-1]) if match else default

    def with_attributes(self, **values: object) -> Element:
        """None removes an attribute."""
        attributes = self.attributes
        for name, value in values.items():
            if name in attributes:
                attributes = _attribute_pattern(name).sub("", attributes)
            attributes += "" if value is None else f' {name}="{escape(str(value))}"'
        return Element(self.prefix, self.name, attributes, self.body)

    def with_body(self, body: str) -> Element:
        return Element(self.prefix, self.name, self.attributes, body)

    def new(self, tag: str, body: object = "", **values: object) -> Element:
        """Another element in the same namespace."""
        return Element(self.prefix, tag, body=str(body)).with_attributes(**values)

    def __str__(self) -> str:
        tag = self.prefix + self.name
        return f"<{tag}{self.attributes}" + (f">{self.body}</{tag}>" if self.body else "/>")


def find_all(xml: str, name: str) -> Iterator[Element]:
    return (_element(match) for match in _element_pattern(name).finditer(xml) if match["name"])


def find(xml: str, name: str) -> Element | None:
    return next(find_all(xml, name), None)


def children(xml: str, parent: str, name: str) -> list[Element]:
    found = find(xml, parent)
    return list(find_all(found.body, name)) if found else []


def edit(xml: str, name: str, change: Callable[[Element], object]) -> str:
    """Replace each element of that name by what `change` gives for it."""
    return _element_pattern(name).sub(
        lambda match: str(change(_element(match))) if match["name"] else match[0], xml
    )


def cell_text(text: str) -> str:
    return escape(_NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text), quote=False)


def _element(match: re.Match[str]) -> Element:
    return Element(match["prefix"], match["name"], match["attributes"], match["body"] or "")


@cache
def _element_pattern(name: str) -> re.Pattern[str]:
    end = rf"/(?P=prefix){name}\s*>"
    return re.compile(
        rf"{_LITERAL}|<(?P<prefix>(?:[\w.-]++:)?)(?P<name>{name})"
        rf"(?P<attributes>(?:\s+[\w.:-]+{_VALUE})*)\s*"
        rf"(?:/>|>(?P<body>(?:[^<]++|{_LITERAL}|<(?!{end}))*+)<{end})",
        re.DOTALL,
    )


@cache
def _attribute_pattern(name: str) -> re.Pattern[str]:
    return re.compile(rf"\s+(?!xmlns:)(?:[\w.-]+:)?{name}{_VALUE}")
