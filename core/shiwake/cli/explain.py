"""`shiwake explain`"""

import sys
from collections.abc import Iterator, Sequence
from itertools import starmap
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake._util.wording import shortened
from shiwake.cli.loading import load_model, read_data, rows_of_texts, sources_of
from shiwake.cli.options import model_options, text_options, unlabelled_reading_options, utf8_text
from shiwake.cli.terminal import emit, say, shows_colour
from shiwake.data.text_columns import UNREADABLE, is_plain_text
from shiwake.writing.values import as_json, as_text, escape_controls

PARTS_LISTED = 5
LONGEST_VALUE = 30
FAINT, STRONG = 0.1, 0.5


@click.command()
@model_options
@text_options
@click.option("--label", type=utf8_text, metavar="NAME", help="Explain this, not the best label.")
@click.option("--json", "in_json", is_flag=True, help="Give a line of JSON for each text.")
@unlabelled_reading_options
def explain(
    model_file: Path,
    trust: Sequence[str],
    source: str | None,
    texts: Sequence[str],
    label: str | None,
    in_json: bool,
    **reading: Any,
) -> None:
    """On a terminal, blue speaks for the label and red against it."""
    sources = sources_of(source, texts)
    model = load_model(model_file, trust)
    reasons: list[object] = [None] * len(texts)
    if texts:
        rows = rows_of_texts(texts, model)
    else:
        data = read_data(sources, [model], labelled=False, **reading)
        rows, reasons = model.schema.rows(data), _reasons_unread(data)
    for number, reason in enumerate(reasons):
        explanation = model.explain(rows.take([number]), label)
        if in_json:
            spans = [span._asdict() for span in explanation.spans]
            fields = [field._asdict() for field in explanation.fields]
            unread = {UNREADABLE: reason} if reason else {}
            say(as_json(vars(explanation) | {"spans": spans, "fields": fields} | unread))
            continue
        if number:
            say("")
        _show_explanation(explanation, reason)


def _reasons_unread(data: shiwake.Dataset) -> list[object]:
    """A table may have a column of that name for any purpose, so only files and mail count."""
    return [row.get(UNREADABLE) if is_plain_text(row) else None for row in data.rows]


def _show_explanation(explanation: shiwake.Explanation, reason_unread: object) -> None:
    in_colour = shows_colour(sys.stdout)
    pieces = explanation.pieces() if in_colour else [(explanation.text, 0.0)]
    emit(("".join(starmap(_coloured, pieces)) or "(no text)") + "\n")
    if reason_unread:
        say(f"  Unreadable: {reason_unread}")
    if explanation.label is None:
        say("  No label: nothing in this text was seen in training.")
        return
    rival = "" if explanation.rival is None else f" rather than {explanation.rival}"
    say(f"  {explanation.label}{rival}, with confidence {explanation.confidence:.2f}")
    for heading, sign in (("for:    ", 1), ("against:", -1)):
        strongest = sorted(_contributions(explanation), key=lambda part: -sign * part[1])[
            :PARTS_LISTED
        ]
        reasons = [
            f"{' '.join(words.split())} {weight:+.2f}"
            for words, weight in strongest
            if sign * weight >= 0.005
        ]
        if reasons:
            say(f"  {heading} {', '.join(reasons)}")


def _contributions(explanation: shiwake.Explanation) -> Iterator[tuple[str, float]]:
    for start, end, weight in explanation.spans:
        yield explanation.text[start:end], weight
    for name, value, weight in explanation.fields:
        yield f"[{name}: {shortened(as_text(value), LONGEST_VALUE)}]", weight


def _coloured(piece: str, strength: float) -> str:
    piece = escape_controls(piece)
    if abs(strength) < FAINT:
        return piece
    colour = "bright_blue" if strength > 0 else "bright_red"
    return click.style(piece, fg=colour, reverse=abs(strength) >= STRONG or None)
