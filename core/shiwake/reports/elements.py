"""Builds HTML. Every string is escaped, unless it is already `Html`."""

from collections.abc import Iterable
from html import escape

from shiwake.writing.values import escape_controls

VOID_ELEMENTS = ("input", "meta", "wbr")


class Html(str):
    """Finished markup."""


def concat(parts: Iterable[str]) -> Html:
    return Html("".join(part if isinstance(part, Html) else _escaped(part) for part in parts))


def tag(selector: str, *children: str, **attributes: object) -> Html:
    """An element: `tag("td.hit", "12", colspan=2)`. Attributes that are None are left out."""
    name, *classes = selector.split(".")
    formatted = "".join(
        f' {key.replace("_", "-")}="{_escaped(str(value))}"'
        for key, value in ({"class": " ".join(classes) or None} | attributes).items()
        if value is not None
    )
    rest = "" if name in VOID_ELEMENTS else f"{concat(children)}</{name}>"
    return Html(f"<{name}{formatted}>{rest}")


def _escaped(text: str) -> str:
    return escape(escape_controls(text))
