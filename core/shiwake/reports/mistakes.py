"""The mistakes that the model is surest of, with its reasons. Many are errors in the labels."""

import re
from collections.abc import Iterator

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.wording import shortened
from shiwake.explaining import Explanation
from shiwake.reports.markup import Html, Quoter, join, section, tag
from shiwake.reports.scored_rows import ScoredRows
from shiwake.writing import as_text

MISTAKES_SHOWN = 20
EXCERPT = 480
LONGEST_WORD = 30
FAINT = 0.05
FIELDS_SHOWN = 12
LONGEST_VALUE = 60


def mistakes(outcome: ScoredRows, quote: Quoter) -> Html:
    columns, sureness = _wrongly_given(outcome)
    surest = np.argsort(-sureness, kind="stable")[:MISTAKES_SHOWN].tolist()
    cards = [
        _card(outcome, row, int(columns[row]), float(sureness[row]), quote)
        for row in surest
        if sureness[row]
    ]
    lead = join(
        [
            "The mistakes that the model is surest of. Check their labels first. Words speak ",
            _marked("for", 0.6),
            " or ",
            _marked("against", -0.6),
            " the model's answer.",
        ]
    )
    none = "The model was sure of no label that a row lacks."
    return section("mistakes", "Likely label errors", lead if cards else none, *cards)


def _wrongly_given(outcome: ScoredRows) -> tuple[Array, Array]:
    """Each row's surest label that it should not have, and how sure: 0 if there is none."""
    probabilities, best, chosen, confidence = outcome.assessment
    if outcome.truth.ndim == 1:
        return best, confidence * (best != outcome.truth)
    wrong = probabilities * (chosen & ~outcome.truth[:, : chosen.shape[1]])
    # What lowers confidence in the best label, such as unfamiliar text, holds for the others too.
    return wrong.argmax(axis=1), np.minimum(wrong.max(axis=1), confidence)


def _card(outcome: ScoredRows, row: int, column: int, sureness: float, quote: Quoter) -> Html:
    model, label, truth = outcome.model, outcome.labels[column], outcome.truth[row]
    codes = np.flatnonzero(truth).tolist() if truth.ndim else [truth]
    given = [tag("b", quote(outcome.labels[code])) for code in codes] or [tag("i", "nothing")]
    place = f"Row {outcome.row_numbers[row]:,}" if outcome.row_numbers else f"Position {row:,}"
    header = tag(
        "header",
        tag("span.place", place),
        tag("span.given", "labelled ", *given),
        tag("span.answer", "the model says ", tag("b", quote(label))),
        tag("span.sure", f"{min(sureness, 0.999):.1%} sure"),
    )
    explanation, body = model.explain(outcome.rows.take([row]), label), []
    if text := explanation.text:
        body.append(tag("p", *_excerpt(explanation), lang=quote.language(text), dir="auto"))
    if explanation.fields:
        body.append(tag("ul.fields", *_fields(explanation, quote)))
    return tag("article", header, *body)


def _fields(explanation: Explanation, quote: Quoter) -> Iterator[Html]:
    """The most telling first."""
    fields = sorted(explanation.fields, key=lambda field: -abs(field.weight))
    strongest = max(abs(weight) for *_, weight in [*fields, *explanation.spans]) or 1
    for name, value, weight in fields[:FIELDS_SHOWN]:
        shown = quote(shortened(as_text(value), LONGEST_VALUE, "…"))
        yield tag("li", tag("span", quote(name), ": "), _marked(shown, weight / strongest))
    if fields[FIELDS_SHOWN:]:
        yield tag("li", f"and {len(fields) - FIELDS_SHOWN:,} more")


def _excerpt(explanation: Explanation) -> Iterator[str]:
    start, end = _telling_part(explanation)
    yield "…\xa0" if start else ""
    done = 0
    for piece, strength in explanation.pieces():
        if inside := piece[max(start - done, 0) : max(end - done, 0)]:
            yield _marked(inside, strength)
        done += len(piece)
    yield "\xa0…" if end < done else ""


def _telling_part(explanation: Explanation) -> tuple[int, int]:
    """The stretch that is centred on the strongest reasons, without cutting a word."""
    length = len(explanation.text)
    if length <= EXCERPT + 2 * LONGEST_WORD:
        return 0, length
    reasons = np.zeros(length)
    for span in explanation.spans:
        reasons[(span.start + span.end) // 2] = max(span.weight, 0) ** 2
    centre = int(np.convolve(reasons, np.hanning(EXCERPT), "same").argmax())
    start = min(max(centre - EXCERPT // 2, 0), length - EXCERPT)
    spaces = (space.start() for space in re.finditer(r"\s", explanation.text))
    edges = np.array([0, length, *spaces, *(span.start for span in explanation.spans)])

    def nearest_edge(place: int) -> int:
        edge = int(edges[np.abs(edges - place).argmin()])
        return edge if abs(edge - place) <= LONGEST_WORD else place

    return nearest_edge(start), nearest_edge(start + EXCERPT)


def _marked(piece: str, strength: float) -> str:
    if abs(strength) < FAINT:
        return piece
    kind = "for" if strength > 0 else "against"
    return tag(f"mark.{kind}", piece, style=f"--shade:{abs(strength):.2f}")
