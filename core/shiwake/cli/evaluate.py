"""`shiwake evaluate`"""

from collections.abc import Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake.cli.options import (
    jobs_option,
    load_model,
    model_options,
    read_batches,
    read_data,
    reading_options,
    report_options,
    rows_at_once,
)
from shiwake.cli.report import check_report, report_option, write_report
from shiwake.cli.scores import note_forgetfulness
from shiwake.cli.tables import Column, figures, show_section, show_table
from shiwake.cli.terminal import note, progress, say
from shiwake.evaluation.metrics import format_accuracy, format_threshold, weakest_first
from shiwake.evaluation.thresholds import format_promise_on_test
from shiwake.experiments.evaluating import format_overlap
from shiwake.writing import as_json


@click.command()
@model_options
@click.argument("sources", metavar="DATA...", nargs=-1, required=True)
@report_options
@report_option
@jobs_option
@reading_options
def evaluate(
    model_file: Path,
    trust: Sequence[str],
    sources: Sequence[str],
    in_json: bool,
    in_full: bool,
    report_file: Path | None,
    n_jobs: int | None,
    **reading: Any,
) -> None:
    """Score a model on labelled text.

    Use rows that the model did not learn from: on its own training data any model looks good.
    DATA may be larger than memory, except with --report, which holds every row.
    """
    check_report(report_file, [model_file, *sources])
    model = load_model(model_file, trust, n_jobs)
    if report_file:
        scores = write_report(
            report_file, model=model, texts=read_data(sources, [model], **reading)
        )
        assert scores is not None
    else:
        batches = read_batches(sources, [model], batch_rows=rows_at_once(model), **reading)
        with progress("Evaluating"):
            scores = shiwake.evaluate_batches(model, batches)
    note_forgetfulness(model, "and any among these flatter the scores")
    if in_json:
        say(as_json(scores, indent=2))
        note(*format_overlap(scores))
        return
    _show_summary(scores, multilabel=model.multilabel_)
    unseen = scores["rows"] - scores.get("trained_on", 0)
    promise = format_promise_on_test(scores["promise"], unseen) if "promise" in scores else []
    for line in [*format_overlap(scores), *promise]:
        say(line)
    _show_classes(scores["classes"], in_full=in_full)
    _show_confusions(scores["confusions"], in_full=in_full)
    _show_coverage(scores["coverage"])


def _show_summary(scores: Mapping[str, Any], *, multilabel: bool) -> None:
    rows = [
        ("Rows", f"{scores['rows']:,}"),
        ("Exact matches" if multilabel else "Accuracy", format_accuracy(scores)),
        ("Baseline", f"{scores['baseline']:.1%} (always giving the commonest answer)"),
        ("Macro F1", f"{scores['macro_f1']:.3f}"),
        ("Micro F1", f"{scores['micro_f1']:.3f}"),
        ("Calibration error", f"{scores['calibration_error']:.3f}"),
    ]
    show_table([Column(""), Column("", "wrap")], rows)


def _show_classes(classes: Sequence[Mapping[str, Any]], *, in_full: bool) -> None:
    rows = [
        (
            scores["label"],
            *(f"{scores[measure]:.3f}" for measure in ("precision", "recall", "f1")),
            f"{scores['rows']:,}",
        )
        for scores in weakest_first(classes)
    ]
    columns = [Column("label", "wrap"), *figures("precision", "recall", "F1", "rows")]
    show_section("Labels, weakest first", columns, rows, in_full=in_full)


def _show_confusions(confusions: Sequence[Mapping[str, Any]], *, in_full: bool) -> None:
    rows = [*map(itemgetter("label", "predicted", "rows"), confusions)]
    columns = [Column("label", "wrap"), Column("taken for", "wrap"), *figures("rows")]
    show_section("Commonest mistakes", columns, rows, in_full=in_full)


def _show_coverage(coverage: Sequence[Mapping[str, Any]]) -> None:
    rows = [
        (
            f"{level['precision']:.0%}",
            f"{level['accepted']:.1%}",
            format_threshold(level["min_confidence"]),
        )
        for level in coverage
    ]
    columns = figures("precision", "rows accepted", "--min-confidence")
    show_section("Accepting only the surest rows", columns, rows, in_full=True)
