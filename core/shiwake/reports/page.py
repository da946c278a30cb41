"""Puts the sections together."""

from collections.abc import Iterator
from importlib.resources import files

from shiwake.classifier import TextClassifier
from shiwake.experiments import Comparison
from shiwake.reading import counted
from shiwake.registry import default_registry
from shiwake.reports import confusion, curves, scores
from shiwake.reports.candidates import candidates
from shiwake.reports.markup import PAGE_LANGUAGE, Html, Quoter, join, tag
from shiwake.reports.mistakes import mistakes
from shiwake.reports.outcome import Outcome

TITLE = "shiwake report"
META = Html(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)


def page(
    model: TextClassifier | None, outcome: Outcome | None, comparison: Comparison | None
) -> str:
    style = Html(files("shiwake.reports").joinpath("style.css").read_text(encoding="utf-8"))
    head = tag("head", META, tag("title", TITLE), tag("style", style))
    body = tag("body", tag("main", tag("h1", TITLE), *_sections(model, outcome, comparison)))
    return f"<!doctype html>\n{tag('html', head, body, lang=PAGE_LANGUAGE)}\n"


def _sections(
    model: TextClassifier | None, outcome: Outcome | None, comparison: Comparison | None
) -> Iterator[Html]:
    registry = (model and model.registry) or default_registry()
    quote = Quoter.of(registry, outcome.rows if outcome else [])
    description = model.describe(scores.WORDS) if model else None
    if description:
        yield tag("p.lead", scores.spell_model(description))

    if outcome:
        evaluation = outcome.scores
        source = f"Scored on {counted(evaluation['rows'], 'row')}."
        if comparison:
            source += " If they also served to choose it, these scores flatter it."
    elif comparison:
        evaluation = comparison.results[comparison.best].evaluation
        source = join(
            [
                "These are the scores of ",
                tag("b", quote(comparison.best)),
                f" on the {counted(evaluation['rows'], 'row')} that chose it, so they flatter it.",
            ]
        )
    elif model and model.validation_:
        evaluation = model.validation_
        source = f"Scored on {counted(evaluation['rows'], 'training row')} that were held out."
    else:
        evaluation = None
        yield tag("p.lead", "No rows were held out or given, so there are no scores.")

    if evaluation:
        yield scores.headline(evaluation, source, multilabel=bool(model and model.multilabel_))
    if comparison:
        yield candidates(comparison, quote)
    if evaluation:
        yield confusion.confusions(evaluation, outcome, quote)
        yield scores.classes(evaluation, quote)
        yield curves.confidence(evaluation, outcome)
    if description and description["strongest"]:
        yield scores.strongest(description["strongest"], quote)
    if outcome:
        yield mistakes(outcome, quote)
