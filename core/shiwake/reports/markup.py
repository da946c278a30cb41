"""The parts that the pages are made of."""

import re
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from hashlib import sha256
from importlib.resources import files

from shiwake._util.wording import shortened
from shiwake.config.factory import ComponentFactory
from shiwake.pipeline.masking import Masker
from shiwake.pipeline.routing import Router
from shiwake.registry import Registry
from shiwake.reports.elements import Html, concat, tag
from shiwake.reports.translation import _, page_language

LONGEST_QUOTE = 200
FILES_SHOWN = 5
_BETWEEN_WORDS = re.compile(r"(?<=[_/])(?=[^\W_])")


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
    """On a phone, each row's first cell goes above the others, which repeat their headings."""
    repeated = [None if isinstance(each, Html) else each or None for each in headings]

    def line(row: Sequence[str]) -> Html:
        cells = zip(row, [None, *repeated[1:]], strict=True)
        return tag("tr", *(tag("td", cell, data_heading=x if cell else None) for cell, x in cells))

    head = tag("thead", tag("tr", *(tag("th", heading) for heading in headings)))
    return tag("div.scroll", tag(f"table.{kind}", head, tag("tbody", *map(line, rows))))


def facts(known: Mapping[str, str]) -> Html:
    """What the page is about, with today's date."""
    items = {**known, _("Date"): tag("time", date.today().isoformat())}.items()
    return tag("dl.facts", *(concat([tag("dt", name), tag("dd", value)]) for name, value in items))


def files_of(files: Iterable[str], quote: Quoter) -> Html:
    distinct = list(dict.fromkeys(files))
    names = [quote(quote.masker.mask(each)) for each in distinct[:FILES_SHOWN]]
    if more := distinct[FILES_SHOWN:]:
        names.append(concat([_("and {count:,} more", count=len(more))]))
    return Html(", ".join(names))


def notes(lines: Iterable[str], quote: Quoter) -> Html:
    """The section for what the reader, the model and the terminal had to say."""
    if not (items := [tag("li", quote.masker.mask(line)) for line in dict.fromkeys(lines)]):
        return Html()
    lead = _("From reading the data and training the model.")
    return section("notes", _("Notes"), lead, in_english("ul.summary", *items))


def in_english(selector: str, *content: str) -> Html:
    """For the finished sentences of the model or the reader, which are not translated."""
    return tag(selector, *content, lang="en")


def collapsed(summary: str, content: str) -> Html:
    return tag("details", tag("summary", summary), content)


class Quoter:
    """Wraps users' text in <bdi>, with its language: without that, kanji get Chinese shapes."""

    def __init__(self, registry: Registry, texts: list[str]) -> None:
        self.router = Router(ComponentFactory(registry).languages(), "en").fitted(texts)
        self.masker = Masker(registry)

    def __call__(self, name: object) -> Html:
        text = shortened(str(name), LONGEST_QUOTE, "…")
        # A browser would break card_not_working in the middle of a word, or not at all.
        words = (concat([word]) for word in _BETWEEN_WORDS.split(text))
        return tag("bdi", Html(tag("wbr").join(words)), lang=self.language(text))

    def language(self, text: str) -> str | None:
        """None if it is the page's own."""
        code = self.router.route(text)
        return None if code == page_language() else code
