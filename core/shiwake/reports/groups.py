"""The page of `discover`, on which a person reads the groups and names them."""

from shiwake._util.wording import counted, shortened
from shiwake.discovery import Discovery, Group
from shiwake.registry import default_registry
from shiwake.reports.elements import Html, tag
from shiwake.reports.markup import Quoter, document, section
from shiwake.reports.translation import _, quantity

NAMES_FILE = "names.csv"
LONGEST_EXCERPT = 300


def groups_page(found: Discovery, commands: list[str]) -> str:
    """`commands` are those that train a model once the names are saved in `NAMES_FILE`."""
    quote = Quoter(default_registry(), [text for each in found.groups for text in each.excerpts])
    total = len(found.assignments)
    advice = (
        "Give each group that has one topic a name. Groups with the same name become one "
        "category, and those with none are left out. Then save the names, and train:"
    )
    naming = section(
        "naming",
        "From groups to a model",
        advice,
        tag("pre", "\n".join(map(quote.masker.mask, commands))),
    )
    toolbar = tag(
        "div.toolbar",
        tag("button", f"Save {NAMES_FILE}", id="save", value=NAMES_FILE),
        tag("span", id="named", role="status"),
        tag("datalist", id="names"),
    )
    largest = max(each.size for each in found.groups)
    cards = (_card(n, each, total, largest, quote) for n, each in enumerate(found.groups))
    lead = "The largest come first, each with its keywords and its most typical rows."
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
        naming,
        section("groups", "Groups", lead, toolbar, *cards),
        script="naming.js",
    )


def _card(number: int, group: Group, total: int, largest: int, quote: Quoter) -> Html:
    name = tag(
        "input",
        list="names",
        placeholder="Name",
        aria_label=f"Name of group {number}",
        data_group=number,
        data_size=group.size,
    )
    header = tag(
        "header",
        tag("b", f"Group {number}"),
        tag("span", f"{counted(group.size, 'row')}, {group.size / total:.1%}"),
        tag("span.bar", style=f"--share:{group.size / largest:.0%}"),
        name if group.excerpts else tag("i", "These rows have no text."),
    )
    # A lone word in kanji does not show its language.
    language = quote.language(" ".join(group.excerpts))
    words = tag("div.words", *(tag("bdi", word) for word in group.keywords), lang=language)
    texts = (shortened(text, LONGEST_EXCERPT, "…") for text in group.excerpts)
    items = (tag("li", text, lang=quote.language(text), dir="auto") for text in texts)
    return tag("article.group", header, words, tag("ul", *items))
