"""The page of `discover`, on which a person reads the groups and names them."""

from collections.abc import Sequence

from shiwake._util.wording import shortened
from shiwake.discovery import Discovery, Group
from shiwake.registry import default_registry
from shiwake.reports.elements import Html, concat, tag
from shiwake.reports.markup import Quoter, document, facts, files_of, notes, section
from shiwake.reports.translation import _, quantity

NAMES_FILE = "names.csv"
LONGEST_EXCERPT = 300


def groups_page(found: Discovery, commands: list[str], source: str, said: Sequence[str]) -> str:
    """`commands` are those that train a model once the names are saved in `NAMES_FILE`.

    `said` are the notes from reading `source`.
    """
    quote = Quoter(default_registry(), [text for each in found.groups for text in each.excerpts])
    total = len(found.assignments)
    advice = _(
        "Give each group that has one topic a name. Groups with the same name become one "
        "category. Those with none, or with a word such as “uncategorized”, are left out. "
        "Then save the names, and train:"
    )
    naming = section(
        "naming",
        _("From groups to a model"),
        advice,
        tag("pre", "\n".join(map(quote.masker.mask, commands))),
    )
    # The script fills in the counts.
    status = _(
        "Named {named} of {groups:,} groups. Rows in them: {rows}.",
        named="{named}",
        groups=len(found.groups),
        rows="{rows}",
    )
    toolbar = tag(
        "div.toolbar",
        tag("button", _("Save {file}", file=NAMES_FILE), id="save", value=NAMES_FILE),
        tag("span", id="named", role="status", data_template=status),
        tag("datalist", id="names"),
    )
    largest = max(each.size for each in found.groups)
    cards = (_card(n, each, total, largest, quote) for n, each in enumerate(found.groups))
    lead = _("The largest come first, each with its keywords and its most typical rows.")
    return document(
        _("shiwake groups"),
        tag(
            "p.lead",
            _(
                "Found {groups} in {rows}.",
                groups=quantity(len(found.groups), "group"),
                rows=quantity(total, "row"),
            ),
        ),
        facts({_("Data"): files_of([source], quote)}),
        naming,
        section("groups", _("Groups"), lead, toolbar, *cards),
        notes(said, quote),
        script="naming.js",
    )


def _card(number: int, group: Group, total: int, largest: int, quote: Quoter) -> Html:
    name = tag(
        "input",
        list="names",
        placeholder=_("Name"),
        aria_label=_("Name of group {number}", number=number),
        data_group=number,
        data_size=group.size,
    )
    header = tag(
        "header",
        tag("b", _("Group {number}", number=number)),
        tag(
            "span",
            _("{rows}, {share:.1%}", rows=quantity(group.size, "row"), share=group.size / total),
        ),
        tag("span.bar", style=f"--share:{group.size / largest:.0%}"),
        name if group.excerpts else tag("i", _("These rows have no text.")),
    )
    body = keywords_and_excerpts(group.keywords, group.excerpts, quote)
    return tag("article.group", header, *body)


def keywords_and_excerpts(keywords: list[str], excerpts: list[str], quote: Quoter) -> list[Html]:
    # A lone word in kanji does not show its language.
    language = quote.language(" ".join(excerpts))
    words = tag("div.words", *(concat([tag("bdi", word), " "]) for word in keywords), lang=language)
    texts = (shortened(text, LONGEST_EXCERPT, "…") for text in excerpts)
    items = (tag("li", text, lang=quote.language(text), dir="auto") for text in texts)
    return [words, tag("ul", *items)]
