"""`shiwake discover`"""

import shlex
from collections import defaultdict
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake._util.files import atomic_write
from shiwake._util.wording import counted, shortened
from shiwake.cli.loading import read_data
from shiwake.cli.options import OUTPUT, count_option, jobs_options, unlabelled_reading_options
from shiwake.cli.report import page_option, report_language
from shiwake.cli.results import ResultWriter, format_option, output_option, overwrite_option
from shiwake.cli.tables import Column, numeric_columns, show_table
from shiwake.cli.terminal import kept_notes, note, progress
from shiwake.cli.unchecked import GROUP_COLUMNS
from shiwake.data.column_finder import as_options
from shiwake.reports.groups import LONGEST_EXCERPT, NAMES_FILE, groups_page
from shiwake.reports.translation import _, speaking
from shiwake.writing.destination import check_destination
from shiwake.writing.table import ResultTable, unused_names

KEYWORDS_IN_BRIEF, EXAMPLES_IN_SHEET = 5, 3


@click.command()
@click.argument("source", metavar="DATA")
@count_option("-n", "count", help="How many groups to make. Chosen, if left out.")
@click.option("--preset", metavar="NAME", help="Whose features to use. semantic is the best.")
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="For k-means.")
@output_option
@format_option("Print every row with its group, in place of the table of groups.")
@click.option("--names", "names_file", type=OUTPUT, help="Write a sheet to name the groups in.")
@page_option("Write a page to read and name the groups on.")
@overwrite_option
@jobs_options
@unlabelled_reading_options
def discover(
    source: str,
    count: int | None,
    preset: str | None,
    seed: int,
    output: Path | None,
    format_name: str | None,
    names_file: Path | None,
    report_file: Path | None,
    overwrite: bool,
    n_jobs: int | None,
    **reading: Any,
) -> None:
    """Shows each group's size, keywords and most typical row. -o writes every row with its group.
    Name the groups in the sheet or on the page, and give the names to train as --label-map.
    """
    files = [path.resolve() for path in (output, names_file, report_file) if path]
    if len(set(files)) < len(files):
        raise click.UsageError("-o, --names and --report each need a file of their own.")
    if names_file == Path("-"):
        raise click.UsageError("The sheet of --names is for filling in. Give it a file name.")
    inputs = [source]
    writer = ResultWriter.choose(output, format_name, inputs, overwrite=overwrite)
    names_writer = ResultWriter.choose(names_file, None, inputs, overwrite=overwrite)
    check_destination(report_file, inputs)
    model = shiwake.TextClassifier(preset, random_state=seed, n_jobs=n_jobs)
    data = read_data([source], [model], labelled=False, **reading)
    with progress("Grouping"):
        found = shiwake.discover(data, count, model)

    reading_notes = kept_notes()
    note(f"Found {counted(len(found.groups), 'group')} in {counted(len(data), 'row')}.")
    gives_rows = output or format_name
    if writer.path or not gives_rows:
        _show_groups(found)
    columns = unused_names(GROUP_COLUMNS, data.columns) if gives_rows else GROUP_COLUMNS
    if gives_rows:
        _write_rows(writer, data, found, list(columns))
    if names_file:
        names_writer.write(_names_sheet(found), ())
    rows_file = str(writer.path or "groups.csv")
    if report_file:
        with speaking(report_language()):
            steps = [_train_command(data, rows_file, columns[0], NAMES_FILE)]
            if not writer.path:
                steps.insert(0, _("# First run the same discover with -o {file}", file=rows_file))
            page = groups_page(found, steps, source, reading_notes)
        with atomic_write(report_file) as file:
            file.write(page.encode())
        note(f"Wrote the report to {report_file}")
    if writer.path and (names_file or report_file):
        command = _train_command(data, rows_file, columns[0], str(names_file or NAMES_FILE))
        note(f"Next: name the groups in {names_file or report_file}, and then run:", f"  {command}")
    else:
        note("Next: to name the groups and train on them, give -o FILE and --names FILE.")


def _show_groups(found: shiwake.Discovery) -> None:
    columns = [*numeric_columns("Group", "Rows"), Column("Keywords", "wrap")]
    rows = [
        (n, f"{group.size:,}", _in_brief(group), next(iter(group.excerpts), "(no text)"))
        for n, group in enumerate(found.groups)
    ]
    show_table([*columns, Column("Typical row", "cut")], rows)


def _in_brief(group: shiwake.Group) -> str:
    return ", ".join(group.keywords[:KEYWORDS_IN_BRIEF])


def _write_rows(
    writer: ResultWriter, data: shiwake.Dataset, found: shiwake.Discovery, columns: list[str]
) -> None:
    from shiwake.writing.workbook.sheet import NewCells

    cells = [[number, _in_brief(group)] for number, group in enumerate(found.groups)]
    with writer.workbook_to_copy(data) as package:
        if package:
            sheets: dict[str, dict[int, NewCells]] = defaultdict(dict)
            for n, row in enumerate(data.rows):
                is_blank = all(value == "" for value in row.values())
                added = [None] * len(columns) if is_blank else cells[found.assignments[n]]
                sheets[data.sheets[n] or ""][data.row_numbers[n]] = NewCells(added)
            return writer.write_copy(package, columns, sheets)
    rows = [
        row | dict(zip(columns, cells[number], strict=True))
        for row, number in zip(data.rows, found.assignments, strict=True)
    ]
    return writer.write(ResultTable([*data.columns, *columns], rows), data.columns)


def _names_sheet(found: shiwake.Discovery) -> ResultTable:
    """Its first two columns are a label map."""
    examples = [f"example_{n}" for n in range(1, EXAMPLES_IN_SHEET + 1)]
    rows = [
        {"group": number, "name": "", "rows": group.size, "keywords": ", ".join(group.keywords)}
        | {
            column: shortened(" ".join(text.split()), LONGEST_EXCERPT)
            for column, text in zip(examples, group.excerpts, strict=False)
        }
        for number, group in enumerate(found.groups)
    ]
    return ResultTable(["group", "name", "rows", "keywords", *examples], rows)


def _train_command(data: shiwake.Dataset, rows_file: str, column: str, names_file: str) -> str:
    sheets = (
        dict.fromkeys(filter(None, data.sheets)) if rows_file.endswith(("xlsx", "xlsm")) else {}
    )
    parts = [
        shlex.join(["shiwake", "train", rows_file]),
        *(f"--sheet {shlex.quote(sheet)}" for sheet in sheets),
        as_options("text", data.text_choices[0]),
        as_options("label", [column]),
        shlex.join(["--label-map", names_file, "-o", "model.shiwake"]),
    ]
    return " ".join(parts)
