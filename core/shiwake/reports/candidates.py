"""The tables of a comparison."""

import math

from shiwake.experiments import Comparison
from shiwake.experiments.conclusions import format_scoring
from shiwake.reports.charts import Axis, Strips
from shiwake.reports.elements import Html, concat, tag
from shiwake.reports.headline import wording
from shiwake.reports.markup import Quoter, section, table
from shiwake.reports.translation import _, sentences

MOST_CANDIDATES = 200


def comparison_table(comparison: Comparison, quote: Quoter) -> Html:
    (first, *headings), *lines, (last, *trivial) = comparison.table()
    metric = comparison.metric
    scores = [(each.mean[metric], each.spread[metric]) for each in comparison.results.values()]
    scores = scores[:MOST_CANDIDATES]
    chart = _chart(scores, comparison.baseline[metric], math.inf if metric == "log_loss" else 1)
    rows: list[list[str]] = [
        [quote(name), chart.score(*score), *map(_with_small_spread, cells)]
        for (name, *cells), score in zip(lines, scores, strict=False)
    ]
    rows.append([_(last), chart.strip(), *trivial])
    scoring = format_scoring(comparison.rows, comparison.folds, comparison.positive, wording(quote))
    lead, name = list(scoring), _(comparison.metric_name)
    if comparison.folds:
        lead.append(
            _("The chart shows {metric}, ± the standard deviation over the folds.", metric=name)
        )
    else:
        lead.append(_("The chart shows {metric}, ± the standard error.", metric=name))
    if len(lines) > len(scores):
        lead.append(
            _(
                "These are the best {shown} of {all:,} candidates.",
                shown=len(scores),
                all=len(lines),
            )
        )
    drawn = table([_(first), chart.scale(), *map(_, headings)], rows, "candidates")
    return section("comparison", _("Comparison"), sentences(lead), drawn)


def probability_table(comparison: Comparison, quote: Quoter) -> Html:
    headings, *lines, (last, *trivial) = comparison.probability_table()
    rows = [[quote(x), *map(_with_small_spread, cells)] for x, *cells in lines[:MOST_CANDIDATES]]
    lead = _("Routed is the share of rows that get a label, at the precision that is aimed at.")
    drawn = table([*map(_, headings)], [*rows, [_(last), *trivial]], "routing")
    return section("routing", _("Probabilities and routing"), lead, drawn)


def _chart(scores: list[tuple[float, float]], baseline: float, limit: float) -> Strips:
    low = min(mean - spread for mean, spread in scores)
    high = max(baseline, *(mean + spread for mean, spread in scores))
    if low - baseline < high - low:  # A baseline far below would squeeze the candidates together.
        low = min(low, baseline)
    return Strips(Axis.covering(low, high, limit), baseline)


def _with_small_spread(cell: str) -> Html:
    """The one cell that is a word, "best", is translated."""
    mean, sign, spread = cell.partition("±")
    return concat([_(mean), tag("small", sign, spread) if sign else ""])
