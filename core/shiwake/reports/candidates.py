"""A comparison, as a table with a chart in it."""

from shiwake.experiments import Comparison
from shiwake.reports.charts import Axis, Strips
from shiwake.reports.markup import Html, Quoter, concat, section, table, tag

MOST_CANDIDATES = 200


def candidates(comparison: Comparison, quote: Quoter) -> Html:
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
    lead = f"The chart shows {headings[[*comparison.baseline].index(metric)]}, ± {spread}."
    if len(lines) > len(scores):
        lead += f" These are the best {len(scores)} of {len(lines):,} candidates."
    drawn = table([first, chart.scale(), *headings], rows, "candidates")
    summary = (tag("li", line, lang=quote.language(line)) for line in comparison.summary())
    return section("comparison", "Comparison", lead, drawn, tag("ul.summary", *summary))


def _chart(scores: list[tuple[float, float]], baseline: float) -> Strips:
    low = min(mean - spread for mean, spread in scores)
    high = max(baseline, *(mean + spread for mean, spread in scores))
    if low - baseline < high - low:  # A baseline far below would squeeze the candidates together.
        low = min(low, baseline)
    return Strips(Axis.covering(low, high), baseline)


def _with_small_spread(cell: str) -> Html:
    mean, sign, spread = cell.partition("±")
    return concat([mean, tag("small", sign, spread) if sign else ""])
