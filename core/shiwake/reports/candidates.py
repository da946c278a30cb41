"""A comparison, as a table with a chart in it."""

from typing import TYPE_CHECKING

from shiwake.reading import counted
from shiwake.reports.charts import Axis, Strips
from shiwake.reports.markup import Html, Quoter, join, section, table, tag

if TYPE_CHECKING:
    from shiwake.experiments import Comparison

MOST_CANDIDATES = 200


def candidates(comparison: "Comparison", quote: Quoter) -> Html:
    metric, baseline = comparison.metric, comparison.baseline
    results = dict(list(comparison.results.items())[:MOST_CANDIDATES])
    others = [name for name in baseline if name != metric]
    chart = _chart(
        [(each.mean[metric], each.spread[metric]) for each in results.values()], baseline[metric]
    )
    rows = [
        (
            quote(name),
            chart.score(each.mean[metric], each.spread[metric]),
            join([f"{each.mean[metric]:.3f}", _spread(each.spread[metric], comparison.folds)]),
            *(f"{each.mean[other]:.3f}" for other in others),
            "best" if name == comparison.best else _p_value(each.p_value),
            f"{each.seconds:,.1f} s",
            _size(each.size),
        )
        for name, each in results.items()
    ]
    trivial = (f"{baseline[name]:.3f}" for name in (metric, *others))
    rows.append(("Always the commonest answer", chart.strip(), *trivial, "", "", ""))
    headings = ["Candidate", chart.scale(), *map(_title, (metric, *others)), "p", "Time", "Size"]
    return section(
        "comparison", "Comparison", _lead(comparison), table(headings, rows, "candidates")
    )


def _chart(scores: list[tuple[float, float]], baseline: float) -> Strips:
    low = min(mean - spread for mean, spread in scores)
    high = max(baseline, *(mean + spread for mean, spread in scores))
    # A baseline far below would squeeze the candidates together.
    return Strips(
        Axis.covering(min(low, baseline) if low - baseline < high - low else low, high), baseline
    )


def _lead(comparison: "Comparison") -> str:
    lead = f"{counted(len(comparison.results), 'candidate')} on {counted(comparison.rows, 'row')}"
    if comparison.folds > 1:
        lead += f", with the mean and spread of {comparison.folds} folds"
    if len(comparison.results) > MOST_CANDIDATES:
        lead += f". The best {MOST_CANDIDATES} are shown"
    return f"{lead}. Where p is above 0.05, the gap to the best may well be chance."


def _title(metric: str) -> str:
    return metric.replace("_", " ").capitalize().replace("f1", "F1")


def _spread(spread: float, folds: int) -> str:
    return tag("small", f" ± {spread:.3f}") if folds > 1 else ""


def _p_value(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"


def _size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"
