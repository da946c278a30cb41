"""The headline, and the tables with a row for each label."""

from collections.abc import Mapping, Sequence
from typing import Any

from shiwake._util.wording import counted
from shiwake.evaluation.metrics import Evaluation, weakest_first
from shiwake.reports.markup import Html, Quoter, collapsed, concat, section, table, tag

WORDS = 10
OPEN_ROWS = 20
MOST_LABELS_LISTED = 1_000


def format_model(description: Mapping[str, Any]) -> str:
    features = " and ".join(dict.fromkeys(each["name"] for each in description["vectorizers"]))
    return (
        f"The model is {description['classifier']['name']}{features and f' on {features}'}. "
        f"It learned {counted(len(description['labels']), 'label')} "
        f"from {counted(description['rows'], 'row')}"
        f"{'' if description['calibrated'] else ', and is not calibrated'}."
    )


def headline(scores: Evaluation, source: str, *, multilabel: bool) -> Html:
    low, high = scores["accuracy_interval"]
    cards = [
        (
            "Exact matches" if multilabel else "Accuracy",
            f"{scores['accuracy']:.1%}",
            f"95% interval {low:.1%} to {high:.1%}",
        ),
        ("Baseline", f"{scores['baseline']:.1%}", "the commonest answer"),
        ("Macro F1", f"{scores['macro_f1']:.3f}", f"micro F1 {scores['micro_f1']:.3f}"),
        ("Calibration error", f"{scores['calibration_error']:.3f}", "0 is perfect"),
    ]
    drawn = (
        tag("div", tag("dt", name), tag("dd.big", value), tag("dd", remark))
        for name, value, remark in cards
    )
    return tag("section", tag("p.lead", source), tag("dl.cards", *drawn), id="headline")


def classes(scores: Evaluation, quote: Quoter) -> Html:
    rows = [
        (
            quote(each["label"]),
            f"{each['rows']:,}",
            *(f"{each[measure]:.3f}" for measure in ("precision", "recall", "f1")),
            tag("span.bar", style=f"--share:{each['f1']:.0%}"),
        )
        for each in weakest_first(scores["classes"])
    ]
    headings = ["Label", "Rows", "Precision", "Recall", "F1", ""]
    return section("labels", "Labels", "The weakest come first.", _by_label(headings, rows))


def strongest(entries: Sequence[Mapping[str, Any]], quote: Quoter) -> Html:
    rows = [
        (quote(each["label"]), tag("div.words", *map(quote, each["words"]))) for each in entries
    ]
    lead = "What speaks most for each label, as the model knows it."
    return section("words", "Strongest words", lead, _by_label(["Label", "Words"], rows, "prose"))


def _by_label(headings: list[str], rows: Sequence[Sequence[str]], kind: str = "figures") -> Html:
    """A table whose first rows are open, and whose others are collapsed."""
    if len(rows) <= 1.5 * OPEN_ROWS:
        return table(headings, rows, kind)
    more = rows[OPEN_ROWS:MOST_LABELS_LISTED]
    summary = counted(len(more), "more label")
    if rows[MOST_LABELS_LISTED:]:
        summary += f" ({len(rows) - MOST_LABELS_LISTED:,} others are left out)"
    first = table(headings, rows[:OPEN_ROWS], kind)
    return concat([first, collapsed(summary, table(headings, more, kind))])
