"""`shiwake evaluate`"""

from collections.abc import Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake._util.wording import Caution
from shiwake.cli.advice import next_step_after_test, routable
from shiwake.cli.loading import (
    batch_rows_for,
    load_model,
    read_data,
    read_in_batches,
    warning_of_picked,
)
from shiwake.cli.options import (
    all_option,
    data_argument,
    jobs_options,
    json_option,
    model_options,
    reading_options,
)
from shiwake.cli.report import report_option, write_report
from shiwake.cli.scores import format_rightness, format_routable, warn_if_no_fingerprints
from shiwake.cli.tables import Column, numeric_columns, show_section, show_table
from shiwake.cli.terminal import progress, say, warn
from shiwake.evaluation.metrics import (
    format_accuracy,
    format_levels,
    format_probability_metrics,
    weakest_first,
)
from shiwake.evaluation.unknown_labels import format_unknown_labels
from shiwake.experiments.evaluating import format_overlap, format_trial, trusted_coverage
from shiwake.reports.curves import format_coverage
from shiwake.writing.destination import check_destination
from shiwake.writing.values import as_json


@click.command()
@model_options
@data_argument
@json_option
@all_option
@report_option
@jobs_options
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
    """Use rows that the model did not learn from: on its own training data any model looks good.
    DATA may be larger than memory, except with --report, which holds every row.
    """
    check_destination(report_file, [model_file, *sources])
    model = load_model(model_file, trust, n_jobs)
    if report_file:
        [data] = warning_of_picked([read_data(sources, [model], **reading)])
        scores = write_report(report_file, model_file=model_file, model=model, texts=data)
        assert scores is not None
    else:
        batches = read_in_batches(sources, [model], batch_rows=batch_rows_for(model), **reading)
        with progress("Evaluating"):
            scores = shiwake.evaluate_batches(model, warning_of_picked(batches))
    warn_if_no_fingerprints(model, "and any among these flatter the scores")
    unknown = format_unknown_labels(scores.get("unknown_labels", []))
    if in_json:
        say(as_json(scores, indent=2))
        warn(*unknown, *format_overlap(scores))
        return
    unseen = scores.get("unseen", scores) if trusted_coverage(scores) else None
    if unseen:
        say(format_rightness(model, unseen, "new row" if "unseen" in scores else "row"))
    if unseen and routable(unseen) and not model.promise_:
        say(format_routable(unseen))
    say(*format_trial(scores), *map(Caution, [*unknown, *format_overlap(scores)]), "")
    _show_summary(scores, multilabel=model.multilabel_)
    _show_details(scores, in_full=in_full)
    if not unseen:
        step = "evaluate it on rows that it was not trained on."
    elif unknown:
        step = "train on rows of the labels that it never learned, or rename them with --label-map."
    else:
        step = next_step_after_test(model, unseen)
    say("", f"Next: {step}")


def _show_summary(scores: Mapping[str, Any], *, multilabel: bool) -> None:
    rows = [
        ("Rows", f"{scores['rows']:,}"),
        ("Exact matches" if multilabel else "Accuracy", format_accuracy(scores)),
        *format_levels(scores),
        ("Baseline", f"{scores['baseline']:.1%} (always giving the commonest answer)"),
        ("Macro F1", f"{scores['macro_f1']:.3f}"),
        ("Micro F1", f"{scores['micro_f1']:.3f}"),
        ("Calibration error", f"{scores['calibration_error']:.3f}"),
        *format_probability_metrics(scores),
    ]
    show_table([Column(""), Column("", "wrap")], rows)


def _show_details(scores: Mapping[str, Any], *, in_full: bool) -> None:
    label, measures = Column("label", "wrap"), ("precision", "recall", "f1")
    columns = [label, *numeric_columns("precision", "recall", "F1", "rows", "avg. precision")]
    rows = [
        (
            each["label"],
            *(f"{each[x]:.3f}" for x in measures),
            f"{each['rows']:,}",
            f"{each['average_precision']:.3f}" if each["rows"] else "",
        )
        for each in weakest_first(scores["classes"])
    ]
    show_section("Labels, weakest first", columns, rows, in_full=in_full)

    columns = [label, Column("taken for", "wrap"), *numeric_columns("rows")]
    rows = [*map(itemgetter("label", "predicted", "rows"), scores["confusions"])]
    show_section("Commonest mistakes", columns, rows, in_full=in_full)

    columns = numeric_columns("precision", "rows accepted", "--min-confidence")
    coverage = format_coverage(trusted_coverage(scores))
    show_section("Accepting only the surest rows", columns, coverage, in_full=True)
