"""`shiwake drift`"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake._util.files import atomic_write
from shiwake.cli.loading import load_model, read_data
from shiwake.cli.options import (
    LABEL_OPTIONS,
    all_option,
    count_option,
    jobs_options,
    json_option,
    model_options,
    reading_options,
    warn_if_given,
)
from shiwake.cli.report import page_option, report_language
from shiwake.cli.results import ResultWriter, output_option, overwrite_option
from shiwake.cli.sheet_to_label import label_columns, refuse_filled_sheet, write_sheet_to_label
from shiwake.cli.tables import Column, numeric_columns, show_section
from shiwake.cli.terminal import emit, kept_notes, note, progress, say, warn
from shiwake.reports.drift import changed_labels, drift_page, summary
from shiwake.reports.translation import speaking
from shiwake.writing.destination import check_destination

DRIFT_STATUS = 3
KEYWORDS_IN_BRIEF = 5


@click.command()
@model_options
@click.argument("source", metavar="DATA")
@output_option
@count_option("-n", "count", default=100, help="How many rows to check -o writes.")
@overwrite_option
@page_option("Also write a page of what was found.")
@json_option
@all_option
@jobs_options
@reading_options
def drift(
    model_file: Path,
    trust: Sequence[str],
    source: str,
    output: Path | None,
    count: int,
    overwrite: bool,
    report_file: Path | None,
    in_json: bool,
    in_full: bool,
    n_jobs: int | None,
    **reading: Any,
) -> None:
    """DATA needs no labels. -o writes the rows to check, with an empty label column to fill in
    and give to train. The exit status is 3 if there is drift, and 0 if there is none.
    """
    if output == Path("-"):
        raise click.UsageError("The sheet of -o is for filling in. Give it a file name.")
    if not output:
        warn_if_given("without -o", "categories", *LABEL_OPTIONS, *([] if in_json else ["count"]))
    writer = ResultWriter.choose(output, None, [model_file, source], overwrite=overwrite)
    refuse_filled_sheet(writer, overwrite=overwrite)
    check_destination(report_file, [model_file, source])
    model = load_model(model_file, trust, n_jobs)
    data = read_data([source], [model], labelled="optional" if output else False, **reading)
    with progress("Comparing"):
        found = shiwake.drift(model, data, n_to_check=count)
    warn(*found["lacks"])
    if in_json:
        emit(json.dumps(found, ensure_ascii=False, indent=2) + "\n")
    else:
        _show(found, in_full=in_full)
    if report_file:
        with speaking(report_language()):
            page = drift_page(found, str(model_file), source, kept_notes())
        with atomic_write(report_file) as file:
            file.write(page.encode())
        note(f"Wrote the report to {report_file}")
    if output:
        labels, _ = label_columns(data, model, reading["label_column"])
        chosen, groups = found["rows_to_check"], found["new_groups"]
        numbers = {row: n for n, group in enumerate(groups) for row in group["positions"]}
        added: dict[str, list[object]] = {"new_group": list(map(numbers.get, chosen))}
        write_sheet_to_label(writer, data.take(chosen), labels, model, added)
    elif found["drifted"]:
        note("Next: to get the rows to check as a sheet, give -o FILE.")
    click.get_current_context().exit(DRIFT_STATUS if found["drifted"] else 0)


def _show(found: shiwake.Drift, *, in_full: bool) -> None:
    say(*summary(found))
    columns = [*numeric_columns("Group", "Rows"), Column("Keywords", "wrap")]
    groups = [
        (n, f"{x['size']:,}", ", ".join(x["keywords"][:KEYWORDS_IN_BRIEF]), x["examples"][0])
        for n, x in enumerate(found["new_groups"])
    ]
    columns.append(Column("Typical row", "cut"))
    show_section("Groups that look new", columns, groups, in_full=True)
    (label, *shares, change), *labels = changed_labels(found)
    columns = [Column(label, "wrap"), *numeric_columns(*shares), Column(change)]
    show_section("Labels that grew or shrank", columns, labels, in_full=in_full)
