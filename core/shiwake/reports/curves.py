"""The reliability diagram, and the curve of precision against coverage."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from shiwake.evaluation.metrics import (
    CalibrationCurve,
    Evaluation,
    best_is_right,
    calibration_curve,
)
from shiwake.evaluation.thresholds import Answers, format_threshold
from shiwake.experiments.evaluating import trusted_coverage
from shiwake.reports.charts import Axis, Plot
from shiwake.reports.elements import Html, tag
from shiwake.reports.markup import section, table
from shiwake.reports.scored_rows import ScoredRows
from shiwake.reports.translation import _, quantity

CURVE_POINTS = 200


def confidence(scores: Evaluation, scored: ScoredRows | None) -> Html:
    figures = []
    if scored:
        pairs = scored.assessment.confidence, best_is_right(scored.assessment, scored.truth)
        figures.append(_calibration_figure(calibration_curve(*pairs)))
        answers = Answers.of(scored.truth, scored.assessment, scored.labels)
        figures.append(_coverage_figure(answers, len(scored.truth)))
    rows = [
        (*cells, _(threshold)) for *cells, threshold in format_coverage(trusted_coverage(scores))
    ]
    headings = [_("For a precision of"), _("Rows accepted"), "min_confidence"]
    thresholds = table(headings, rows, "narrow") if rows else ""
    lead = _("Confidence is the chance that a row's best label is right.")
    charts = tag("div.charts", *figures)
    return section("confidence", _("Confidence"), lead, charts, thresholds)


def format_coverage(levels: Iterable[Mapping[str, Any]]) -> list[tuple[str, str, str]]:
    """The precision, share of rows accepted and threshold of each level, as cells of a table."""
    return [
        (f"{x['precision']:.0%}", f"{x['accepted']:.1%}", format_threshold(x["min_confidence"]))
        for x in levels
    ]


def _calibration_figure(curve: CalibrationCurve) -> Html:
    plot = Plot(_("Confidence"), _("Rows that are right"))
    dots = []
    for rows, mean, right in zip(*(each.tolist() for each in curve), strict=True):
        tip = _(
            "{rows}: {mean:.1%} sure, {right:.1%} right",
            rows=quantity(rows, "row"),
            mean=mean,
            right=right,
        )
        dots.append(plot.dot(mean, right, 2.5 + 6.5 * (rows / curve.rows.max()) ** 0.5, tip))
    ideal = plot.line("guide", (0, 1), (0, 1))
    chart = plot.draw(ideal, plot.line("curve.faint", curve.confidence, curve.accuracy), *dots)
    caption = _("Dots below the diagonal are too sure. Large ones hold more rows.")
    return _figure(_("Calibration"), chart, caption)


def _coverage_figure(answers: Answers, rows: int) -> Html:
    levels = np.unique(answers.confidence[answers.confidence > 0])[::-1]
    kept = np.unique(np.linspace(0, len(levels), CURVE_POINTS + 1).round().astype(int))[1:]
    given, right, routed = answers.counts(levels[kept - 1])
    accepted, precision = routed / rows, right / given
    y_axis = Axis.covering(precision.min(initial=1), 1)
    plot = Plot(_("Rows accepted, surest first"), _("Precision"), y_axis)
    ends = (
        plot.dot(x, y, 4, _("{x:.1%} accepted, {y:.1%} right", x=x, y=y))
        for x, y in zip(accepted[-1:], precision[-1:], strict=True)
    )
    chart = plot.draw(plot.line("curve", accepted, precision), *ends)
    caption = _("What is gained by leaving the least sure rows to a person.")
    return _figure(_("Precision against coverage"), chart, caption)


def _figure(title: str, chart: Html, caption: str) -> Html:
    return tag("figure", tag("h3", title), chart, tag("figcaption", caption))
