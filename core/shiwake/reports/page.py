"""The page, with its headline and tables. The larger sections have modules of their own."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from shiwake._util.wording import counted
from shiwake.evaluation.metrics import (
    Evaluation,
    format_levels,
    format_probability_metrics,
    weakest_first,
)
from shiwake.evaluation.promise_text import format_promise
from shiwake.experiments import Comparison
from shiwake.experiments.evaluating import format_overlap, format_trial
from shiwake.model import TextClassifier
from shiwake.registry import default_registry
from shiwake.reports import confusion, curves
from shiwake.reports.charts import Axis, Strips
from shiwake.reports.elements import Html, concat, tag
from shiwake.reports.markup import Quoter, collapsed, document, section, table
from shiwake.reports.masking import piece_detector
from shiwake.reports.mistakes import mistakes
from shiwake.reports.scored_rows import ScoredRows

TITLE = "shiwake report"
WORDS = 10
OPEN_ROWS = 20
MOST_LABELS_LISTED = 1_000
MOST_CANDIDATES = 200


def page(
    model: TextClassifier | None, scored: ScoredRows | None, comparison: Comparison | None
) -> str:
    return document(TITLE, *_sections(model, scored, comparison))


def _sections(
    model: TextClassifier | None, scored: ScoredRows | None, comparison: Comparison | None
) -> Iterator[Html]:
    registry = (model and model.registry) or default_registry()
    quote = Quoter(registry, scored.rows if scored else [])
    description = model.describe(WORDS) if model else None
    if description:
        yield tag("p.lead", _format_model(description))

    evaluation, source = _evaluation(model, scored, comparison, quote)
    if evaluation:
        yield _headline(evaluation, source, multilabel=bool(model and model.multilabel_))
    else:
        yield tag("p.lead", source)
    if comparison:
        yield _comparison_table(comparison, quote)
        yield _probability_table(comparison, quote)
    if evaluation:
        yield confusion.confusions(evaluation, scored, quote)
        yield _class_table(evaluation, quote)
        promise = (tag("p", x, lang=quote.language(x)) for x in _promise_lines(model, scored))
        yield curves.confidence(evaluation, scored, promise)
    if model and description and description["strongest"]:
        yield _word_table(description["strongest"], _word_filter(model, scored, quote), quote)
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


def _promise_lines(model: TextClassifier | None, scored: ScoredRows | None) -> Iterator[str]:
    if model and model.promise_:
        yield from format_promise(model.promise_)
    if scored:
        yield from format_trial(scored.scores)


def _format_model(description: Mapping[str, Any]) -> str:
    features = " and ".join(dict.fromkeys(each["name"] for each in description["vectorizers"]))
    return (
        f"The model is {description['classifier']['name']}{features and f' on {features}'}. "
        f"It learned {counted(len(description['labels']), 'label')} "
        f"from {counted(description['rows'], 'row')}"
        f"{'' if description['calibrated'] else ', and is not calibrated'}."
    )


def _headline(scores: Evaluation, source: str, *, multilabel: bool) -> Html:
    low, high = scores["accuracy_interval"]
    accuracy = "Exact matches" if multilabel else "Accuracy"
    cards = [
        (accuracy, f"{scores['accuracy']:.1%}", f"95% interval {low:.1%} to {high:.1%}"),
        ("Baseline", f"{scores['baseline']:.1%}", "the commonest answer"),
        ("Macro F1", f"{scores['macro_f1']:.3f}", f"micro F1 {scores['micro_f1']:.3f}"),
        ("Calibration error", f"{scores['calibration_error']:.3f}", "0 is perfect"),
    ]
    drawn = (
        tag("div", tag("dt", name), tag("dd.big", value), tag("dd", remark))
        for name, value, remark in cards
    )
    others = [*format_levels(scores), *format_probability_metrics(scores)]
    more = tag("p", " ".join(f"{name}: {value}." for name, value in others))
    return tag("section", tag("p.lead", source), tag("dl.cards", *drawn), more, id="headline")


def _class_table(scores: Evaluation, quote: Quoter) -> Html:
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


def _word_filter(
    model: TextClassifier, scored: ScoredRows | None, quote: Quoter
) -> Callable[[str], bool]:
    """Tells which words may be shown. A model that does not mask has learned pieces of details."""
    if not quote.masker.unused_by(model.pipeline_.analyzer):
        return lambda _: True
    is_piece = piece_detector(scored.rows if scored else [], quote.masker)
    return lambda word: not is_piece(word)


def _word_table(
    entries: Sequence[Mapping[str, Any]], may_show: Callable[[str], bool], quote: Quoter
) -> Html:
    def words(entry: Mapping[str, Any]) -> Iterator[Html]:
        return map(quote, filter(may_show, map(quote.masker.mask, entry["words"])))

    rows = [(quote(each["label"]), tag("div.words", *words(each))) for each in entries]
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


def _comparison_table(comparison: Comparison, quote: Quoter) -> Html:
    (first, *headings), *lines, (last, *trivial) = comparison.table()
    metric = comparison.metric
    scores = [(each.mean[metric], each.spread[metric]) for each in comparison.results.values()]
    scores = scores[:MOST_CANDIDATES]
    chart = _chart(scores, comparison.baseline[metric])
    rows: list[list[str]] = [
        [quote(name), chart.score(*score), *map(_with_small_spread, cells)]
        for (name, *cells), score in zip(lines, scores, strict=False)
    ]
    rows.append([last, chart.strip(), *trivial])
    spread = "the standard deviation over the folds" if comparison.folds else "the standard error"
    lead = f"The chart shows {comparison.metric_name}, ± {spread}."
    if len(lines) > len(scores):
        lead += f" These are the best {len(scores)} of {len(lines):,} candidates."
    drawn = table([first, chart.scale(), *headings], rows, "candidates")
    summary = (tag("li", line, lang=quote.language(line)) for line in comparison.summary())
    return section("comparison", "Comparison", lead, drawn, tag("ul.summary", *summary))


def _probability_table(comparison: Comparison, quote: Quoter) -> Html:
    headings, *lines, baseline = comparison.probability_table()
    rows = [[quote(x), *map(_with_small_spread, cells)] for x, *cells in lines[:MOST_CANDIDATES]]
    lead = "Routed is the share of rows that get a label, at the precision that is aimed at."
    return section("routing", "Probabilities and routing", lead, table(headings, [*rows, baseline]))


def _chart(scores: list[tuple[float, float]], baseline: float) -> Strips:
    low = min(mean - spread for mean, spread in scores)
    high = max(baseline, *(mean + spread for mean, spread in scores))
    if low - baseline < high - low:  # A baseline far below would squeeze the candidates together.
        low = min(low, baseline)
    return Strips(Axis.covering(low, high), baseline)


def _with_small_spread(cell: str) -> Html:
    mean, sign, spread = cell.partition("±")
    return concat([mean, tag("small", sign, spread) if sign else ""])
