"""What `drift` found, in words, as a page and for a notebook."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from shiwake._util import notebook
from shiwake.registry import default_registry
from shiwake.reports.elements import Html, tag
from shiwake.reports.groups import keywords_and_excerpts
from shiwake.reports.markup import Quoter, document, facts, files_of, notes, section, table
from shiwake.reports.translation import _, quantity

Findings = Mapping[str, Any]


def summary(found: Findings) -> Iterator[str]:
    """The verdict, and then its reasons and the figures."""
    rows = quantity(found["rows"], "row")
    if found["drifted"]:
        yield _("Drift: these {rows} differ from the training rows.", rows=rows)
    else:
        yield _("No drift was found in {rows}.", rows=rows)
    signs = {
        "new_groups": _("Some rows look like a new category."),
        "fewer_routed": _("Far fewer rows get a label than in training."),
        "lower_confidence": _("The model is less sure than it was in training."),
        "label_mix": _("The mix of labels has changed a lot."),
    }
    yield from map(signs.__getitem__, found["signs"])
    if (expected := found["expected_routed"]) is None:
        yield _("Routed: {share:.1%}.", share=found["routed"])
    else:
        yield _(
            "Routed: {share:.1%}, against {expected:.1%} expected.",
            share=found["routed"],
            expected=expected,
        )
    if (accuracy := found["estimated_accuracy"]) is not None:
        if found["estimate_is_reliable"]:
            yield _("Estimated accuracy: {share:.1%}.", share=accuracy)
        elif not found["drifted"]:
            yield _(
                "Estimated accuracy: {share:.1%}. That is far above the held-out rows', and is too "
                "high if the model was trained on these rows.",
                share=accuracy,
            )
        else:
            yield _(
                "Estimated accuracy: {share:.1%}. With drift this is unreliable, and may be high.",
                share=accuracy,
            )
    if blank := found["blank_rows"]:
        yield _("Blank rows were left out: {count:,}.", count=blank)
    if found["new_groups"] and found["sampled_rows"] < found["rows"]:
        sample = quantity(found["sampled_rows"], "row")
        yield _("The groups are from a random sample of {rows}.", rows=sample)


def changed_labels(found: Findings) -> list[list[str]]:
    """The cells of a table of those that grew or shrank, after its headings."""
    changes = {"grew": _("grew"), "shrank": _("shrank")}
    return [[_("Label"), _("In training"), _("Now"), _("Change")]] + [
        [str(x["label"]), f"{x['expected_share']:.1%}", f"{x['share']:.1%}", changes[x["change"]]]
        for x in found["labels"]
        if x["change"]
    ]


def drift_page(found: Findings, model_file: str, source: str, said: Sequence[str]) -> str:
    """`said` are the notes from reading `source`."""
    quote = _quoter(found)
    about = {_("Model"): files_of([model_file], quote), _("Data"): files_of([source], quote)}
    return document(_("shiwake drift"), facts(about), *_sections(found, said, quote))


def notebook_html(found: Findings) -> str:
    return notebook.display(*_sections(found, (), _quoter(found)))


def _quoter(found: Findings) -> Quoter:
    texts = [text for group in found["new_groups"] for text in group["examples"]]
    return Quoter(default_registry(), [*texts, *(str(x["label"]) for x in found["labels"])])


def _sections(found: Findings, said: Sequence[str], quote: Quoter) -> Iterator[Html]:
    verdict, *reasons = summary(found)
    panel = "section.drifted" if found["drifted"] else "section"
    yield tag(panel, tag("h2", verdict), *(tag("p", each) for each in reasons), id="verdict")
    if groups := found["new_groups"]:
        lead = _("The surest comes first. If one is a new category, label its rows and train anew.")
        cards = (_card(number, group, quote) for number, group in enumerate(groups))
        yield section("groups", _("Groups that look new"), lead, *cards)
    headings, *rows = changed_labels(found)
    if rows:
        lead = _("Each label's share now is estimated from the model's probabilities.")
        cells = ([quote(label), *rest] for label, *rest in rows)
        yield section("labels", _("Labels that grew or shrank"), lead, table(headings, cells))
    yield notes([*found["lacks"], *said], quote)


def _card(number: int, group: Findings, quote: Quoter) -> Html:
    size = _("{rows}, {share:.1%}", rows=quantity(group["size"], "row"), share=group["share"])
    sure = _("Mean confidence {confidence:.2f}", confidence=group["confidence"])
    name = tag("b", _("Group {number}", number=number))
    header = tag("header", name, " ", tag("span", size), " ", tag("span.sure", sure))
    body = keywords_and_excerpts(group["keywords"], group["examples"], quote)
    return tag("article.group", header, *body)
