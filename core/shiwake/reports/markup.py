"""Builds HTML. Every string is escaped, unless it is already `Html`."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from hashlib import sha256
from html import escape
from importlib.resources import files

from shiwake._util.wording import shortened
from shiwake.config.factory import ComponentFactory
from shiwake.pipeline.masking import Masker
from shiwake.pipeline.routing import Router
from shiwake.registry import Registry
from shiwake.writing.values import escape_controls

PAGE_LANGUAGE = "en"
LONGEST_QUOTE = 200
VOID_ELEMENTS = ("input", "meta")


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


def document(title: str, *content: str, script: str | None = None) -> str:
    """A whole page, which may load nothing, and run only the `script` of that name."""
    policy, code = "default-src 'none'; style-src 'unsafe-inline'", []
    if script:
        code = [tag("script", source := _resource(f"reports/{script}"))]
        policy += f"; script-src 'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        Html(f'<meta http-equiv="Content-Security-Policy" content="{policy}">'),
        tag("title", title),
        tag("style", _resource("pages/base.css"), _resource("reports/style.css")),
    )
    body = tag("body", tag("main", tag("h1", title), *content), *code)
    return f"<!doctype html>\n{tag('html', head, body, lang=PAGE_LANGUAGE)}\n"


def _resource(name: str) -> Html:
    return Html(files("shiwake").joinpath(name).read_text(encoding="utf-8"))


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
