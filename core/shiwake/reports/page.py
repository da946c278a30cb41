"""Puts the sections together."""

from collections.abc import Iterator
from importlib.resources import files

from shiwake._util.wording import counted
from shiwake.evaluation.metrics import Evaluation
from shiwake.experiments import Comparison
from shiwake.experiments.evaluating import format_overlap
from shiwake.model import TextClassifier
from shiwake.registry import default_registry
from shiwake.reports import confusion, curves, scores
from shiwake.reports.candidates import candidates
from shiwake.reports.markup import PAGE_LANGUAGE, Html, Quoter, concat, tag
from shiwake.reports.mistakes import mistakes
from shiwake.reports.scored_rows import ScoredRows

TITLE = "shiwake report"
META = Html(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)


def page(
    model: TextClassifier | None, scored: ScoredRows | None, comparison: Comparison | None
) -> str:
    style = Html(files("shiwake.reports").joinpath("style.css").read_text(encoding="utf-8"))
    head = tag("head", META, tag("title", TITLE), tag("style", style))
    body = tag("body", tag("main", tag("h1", TITLE), *_sections(model, scored, comparison)))
    return f"<!doctype html>\n{tag('html', head, body, lang=PAGE_LANGUAGE)}\n"


def _sections(
    model: TextClassifier | None, scored: ScoredRows | None, comparison: Comparison | None
) -> Iterator[Html]:
    registry = (model and model.registry) or default_registry()
    quote = Quoter(registry, scored.rows if scored else [])
    description = model.describe(scores.WORDS) if model else None
    if description:
        yield tag("p.lead", scores.format_model(description))

    evaluation, source = _evaluation(model, scored, comparison, quote)
    if evaluation:
        yield scores.headline(evaluation, source, multilabel=bool(model and model.multilabel_))
    else:
        yield tag("p.lead", source)
    if comparison:
        yield candidates(comparison, quote)
    if evaluation:
        yield confusion.confusions(evaluation, scored, quote)
        yield scores.classes(evaluation, quote)
        yield curves.confidence(evaluation, scored)
    if description and description["strongest"]:
        yield scores.strongest(description["strongest"], quote)
    if scored:
        yield mistakes(scored, quote)


def _evaluation(
    model: TextClassifier | None,
    scored: ScoredRows | None,
    comparison: Comparison | None,
    quote: Quoter,
) -> tuple[Evaluation | None, str]:
    """The scores that the page is about, and a sentence on where they come from."""
    if scored:
        caveat = " If they also served to choose it, these scores flatter it." if comparison else ""
        sentence = f"Scored on {counted(len(scored.rows), 'row')}.{caveat}"
        return scored.scores, " ".join([sentence, *format_overlap(scored.scores)])
    if comparison:
        best = tag("b", quote(comparison.best))
        rows = f" on the {counted(comparison.rows, 'row')} that chose it, so they flatter it."
        source = concat(["These are the scores of ", best, rows])
        return comparison.results[comparison.best].evaluation, source
    if model and (held_out := model.validation_):
        return held_out, f"Scored on {counted(held_out['rows'], 'held-out training row')}."
    return None, "No rows were held out or given, so there are no scores."
