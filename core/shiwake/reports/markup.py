"""Builds HTML. Every string is escaped, unless it is already `Html`."""

from collections.abc import Iterable, Sequence
from html import escape

from shiwake._util.wording import shortened
from shiwake.config.factory import ComponentFactory
from shiwake.pipeline.masking import Masker
from shiwake.pipeline.routing import Router
from shiwake.registry import Registry
from shiwake.writing.values import escape_controls

PAGE_LANGUAGE = "en"
LONGEST_QUOTE = 200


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
    return Html(f"<{name}{formatted}>{concat(children)}</{name}>")


def _escaped(text: str) -> str:
    return escape(escape_controls(text))


def section(name: str, title: str, lead: str, *body: str) -> Html:
    return tag("section", tag("h2", title), tag("p.lead", lead), *body, id=name)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], kind: str = "figures") -> Html:
    head = tag("thead", tag("tr", *(tag("th", heading) for heading in headings)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("div.scroll", tag(f"table.{kind}", head, body))


def collapsed(summary: str, content: str) -> Html:
    return tag("details", tag("summary", summary), content)


class Quoter:
    """Wraps users' text in <bdi>, with its language: without that, kanji get Chinese shapes."""

    def __init__(self, registry: Registry, texts: list[str]) -> None:
        self.router = Router(ComponentFactory(registry).languages(), PAGE_LANGUAGE).fitted(texts)
        self.masker = Masker(registry)

    def __call__(self, name: object) -> Html:
        text = shortened(str(name), LONGEST_QUOTE, "…")
        return tag("bdi", text, lang=self.language(text))

    def language(self, text: str) -> str | None:
        """None if it is the page's own."""
        code = self.router.route(text)
        return None if code == PAGE_LANGUAGE else code
