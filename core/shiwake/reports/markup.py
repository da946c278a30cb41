"""The parts that the pages are made of."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from hashlib import sha256
from importlib.resources import files

from shiwake._util.wording import shortened
from shiwake.config.factory import ComponentFactory
from shiwake.pipeline.masking import Masker
from shiwake.pipeline.routing import Router
from shiwake.registry import Registry
from shiwake.reports.elements import Html, tag
from shiwake.reports.translation import page_language

LONGEST_QUOTE = 200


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
    return f"<!doctype html>\n{tag('html', head, body, lang=page_language())}\n"


def _resource(name: str) -> Html:
    return Html(files("shiwake").joinpath(name).read_text(encoding="utf-8"))


def section(name: str, title: str, lead: str, *body: str) -> Html:
    return tag("section", tag("h2", title), tag("p.lead", lead), *body, id=name)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], kind: str = "figures") -> Html:
    head = tag("thead", tag("tr", *(tag("th", heading) for heading in headings)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("div.scroll", tag(f"table.{kind}", head, body))


def in_english(selector: str, *content: str) -> Html:
    """For the finished sentences of the model or the reader, which are not translated."""
    return tag(selector, *content, lang="en")


def collapsed(summary: str, content: str) -> Html:
    return tag("details", tag("summary", summary), content)


class Quoter:
    """Wraps users' text in <bdi>, with its language: without that, kanji get Chinese shapes."""

    def __init__(self, registry: Registry, texts: list[str]) -> None:
        self.router = Router(ComponentFactory(registry).languages(), page_language()).fitted(texts)
        self.masker = Masker(registry)

    def __call__(self, name: object) -> Html:
        text = shortened(str(name), LONGEST_QUOTE, "…")
        return tag("bdi", text, lang=self.language(text))

    def language(self, text: str) -> str | None:
        """None if it is the page's own."""
        code = self.router.route(text)
        return None if code == page_language() else code
