"""The most confident errors, with their explanations. Many are errors in the labels."""

import re
from collections.abc import Iterator

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.wording import shortened
from shiwake.data.places import origin_of
from shiwake.explaining import Explanation
from shiwake.reports.elements import Html, concat, tag
from shiwake.reports.markup import Quoter, section
from shiwake.reports.masking import mask_explanation
from shiwake.reports.scored_rows import ScoredRows
from shiwake.reports.translation import _
from shiwake.writing.values import as_text

MISTAKES_SHOWN = 20
EXCERPT = 480
LONGEST_WORD = 30
FAINT = 0.05
FIELDS_SHOWN = 12
LONGEST_VALUE = 60


def mistakes(scored: ScoredRows, quote: Quoter) -> Html:
    columns, confidences = _confident_errors(scored)
    ranked = np.argsort(-confidences, kind="stable")[:MISTAKES_SHOWN].tolist()
    cards = [
        _card(scored, row, int(columns[row]), float(confidences[row]), quote)
        for row in ranked
        if confidences[row]
    ]
    lead = _(
        "The mistakes that the model is surest of. Check their labels first. "
        "Words speak {pro} or {con} the model's answer.",
        pro=_highlight(_("for"), 0.6),
        con=_highlight(_("against"), -0.6),
    )
    none = _("The model was sure of no label that a row lacks.")
    return section("mistakes", _("Likely label errors"), lead if cards else none, *cards)


def _confident_errors(scored: ScoredRows) -> tuple[Array, Array]:
    """Each row's most confident wrong label, and that confidence or 0. Both shape (rows,)."""
    probabilities, best, chosen, confidence = scored.assessment
    if scored.truth.ndim == 1:
        return best, confidence * (best != scored.truth)
    wrong = probabilities * (chosen & ~scored.truth[:, : chosen.shape[1]])
    # What lowers confidence in the best label, such as unfamiliar text, holds for the others too.
    return wrong.argmax(axis=1), np.minimum(wrong.max(axis=1), confidence)


def _card(scored: ScoredRows, row: int, column: int, confidence: float, quote: Quoter) -> Html:
    model, label, truth = scored.model, scored.labels[column], scored.truth[row]
    codes = np.flatnonzero(truth).tolist() if truth.ndim else [truth]
    given = [tag("b", quote(scored.labels[code])) for code in codes] or [tag("i", _("nothing"))]
    data = scored.data
    where = _("Row {row:,}", row=data.row_numbers[row]) if data else _("Position {row:,}", row=row)
    origin = (
        [tag("span.origin", tag("bdi", quote.masker.mask(origin_of(data, row))))] if data else []
    )
    header = tag(
        "header",
        tag("span.place", where),
        *origin,
        tag("span.given", _("labelled {labels}", labels=concat(given))),
        tag("span.answer", _("the model says {label}", label=tag("b", quote(label)))),
        tag("span.sure", _("{share:.1%} sure", share=min(confidence, 0.999))),
    )
    explanation = mask_explanation(model.explain(scored.rows.take([row]), label), quote.masker)
    body = []
    if text := explanation.text:
        body.append(tag("p", *_excerpt(explanation), lang=quote.language(text), dir="auto"))
    if explanation.fields:
        body.append(tag("ul.fields", *_fields(explanation, quote)))
    return tag("article", header, *body)


def _fields(explanation: Explanation, quote: Quoter) -> Iterator[Html]:
    """The largest weights first."""
    fields = sorted(explanation.fields, key=lambda field: -abs(field.weight))
    strongest = max(abs(weight) for *_, weight in [*fields, *explanation.spans]) or 1
    for name, value, weight in fields[:FIELDS_SHOWN]:
        shown = quote(shortened(quote.masker.mask(as_text(value)), LONGEST_VALUE, "…"))
        yield tag("li", tag("span", quote(name), ": "), _highlight(shown, weight / strongest))
    if fields[FIELDS_SHOWN:]:
        yield tag("li", _("and {count:,} more", count=len(fields) - FIELDS_SHOWN))


def _excerpt(explanation: Explanation) -> Iterator[str]:
    start, end = _excerpt_range(explanation)
    yield "…\xa0" if start else ""
    done = 0
    for piece, strength in explanation.pieces():
        if inside := piece[max(start - done, 0) : max(end - done, 0)]:
            yield _highlight(inside, strength)
        done += len(piece)
    yield "\xa0…" if end < done else ""


def _excerpt_range(explanation: Explanation) -> tuple[int, int]:
    """The `(start, end)` that is centred on the largest weights, and cuts no word."""
    length = len(explanation.text)
    if length <= EXCERPT + 2 * LONGEST_WORD:
        return 0, length
    weights = np.zeros(length)
    for span in explanation.spans:
        weights[(span.start + span.end) // 2] = max(span.weight, 0) ** 2
    centre = int(np.convolve(weights, np.hanning(EXCERPT), "same").argmax())
    start = min(max(centre - EXCERPT // 2, 0), length - EXCERPT)
    spaces = (space.start() for space in re.finditer(r"\s", explanation.text))
    edges = np.array([0, length, *spaces, *(span.start for span in explanation.spans)])

    def nearest_edge(offset: int) -> int:
        edge = int(edges[np.abs(edges - offset).argmin()])
        return edge if abs(edge - offset) <= LONGEST_WORD else offset

    return nearest_edge(start), nearest_edge(start + EXCERPT)


def _highlight(piece: str, strength: float) -> str:
    if abs(strength) < FAINT:
        return piece
    kind = "for" if strength > 0 else "against"
    return tag(f"mark.{kind}", piece, style=f"--shade:{abs(strength):.2f}")
