"""`shiwake suggest`"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake._util.wording import counted, listed
from shiwake.cli.loading import load_model, read_data
from shiwake.cli.options import count_option, jobs_options, reading_options
from shiwake.cli.results import ResultWriter, result_options
from shiwake.cli.scores import warn_if_no_fingerprints
from shiwake.cli.terminal import note, progress
from shiwake.data.columns import ColumnRequest
from shiwake.errors import DataError, FileError
from shiwake.writing.table import ResultTable
from shiwake.writing.values import as_text


@click.command()
@click.argument("paths", metavar="[MODEL] DATA", nargs=-1, required=True)
@count_option("-n", "count", default=100, help="How many rows to choose.")
@result_options
@click.option("--preset", metavar="NAME", help="With no model: whose features tell rows apart.")
@click.option("--seed", type=click.IntRange(min=0), metavar="N", help="With no model.")
@click.option("--trust", multiple=True, metavar="TYPE", help="As for predict. Repeatable.")
@jobs_options
@reading_options
def suggest(
    paths: Sequence[str],
    count: int,
    output: Path | None,
    format_name: str | None,
    overwrite: bool,
    preset: str | None,
    seed: int | None,
    trust: Sequence[str],
    n_jobs: int | None,
    **reading: Any,
) -> None:
    """Gives rows of DATA with an empty label column. Fill it in, and give the file to train beside
    the older ones. With no MODEL, the rows are a varied first batch.
    """
    *model_files, source = paths
    if model_files[1:] or source.endswith(".shiwake"):
        raise click.UsageError("Give a MODEL and then one DATA, or DATA alone for a first batch.")
    if model_files and (preset or seed is not None):
        raise click.UsageError("--preset and --seed are for a first batch, which takes no MODEL.")
    writer = ResultWriter.choose(output, format_name, paths, overwrite=overwrite)
    if writer.path and writer.path.is_file() and not overwrite:
        raise FileError(
            f"{output} may have been filled in. Choose another name, or give --overwrite."
        )
    if model_files:
        model = load_model(Path(model_files[0]), trust, n_jobs)
        warn_if_no_fingerprints(model, "and may choose some again")
    else:
        model = shiwake.TextClassifier(preset, random_state=seed or 0, n_jobs=n_jobs)
    data = read_data([source], [model], labelled="optional", **reading)
    found = [name for name in data.columns if name in data.label_columns]
    labels, given = found or list(reading["label_column"]), data.labels
    if not labels and model_files and (label := _column_of_labels(data, model)):
        labels, given = [label], [as_text(row.get(label)).strip() or None for row in data.rows]
    labels = labels or list(model.schema.label_columns) or ["label"]
    labelled = [position for position, value in enumerate(given) if value is not None]
    if labelled:
        note(f"Passed over {counted(len(labelled), 'row')} with a label in {listed(labels)}.")
    with progress("Choosing"):
        chosen = data.take(shiwake.suggest(model, data, count, skip=labelled))
    if len(chosen) < count:
        _explain_shortfall(len(chosen), labels[0] if labelled else None)
    sheet = _table_to_label(chosen, labels, model.schema.field_names)
    added: dict[str, list[object]] = {"source_row": list(chosen.row_numbers)}
    if writer.path:
        added["source_file"] = list(chosen.files)
    if any(chosen.sheets):
        added["source_sheet"] = list(chosen.sheets)
    writer.send(sheet, added)
    note(f"Fill in {listed(labels)}. Rows that are left empty are not trained on.")


def _column_of_labels(data: shiwake.Dataset, model: shiwake.TextClassifier) -> str | None:
    """The only column, whatever its name, that holds the model's labels and some empty cells."""
    known = {label for label in model.classes_.tolist() if isinstance(label, str)}

    def fits(column: str) -> bool:
        cells = {as_text(row.get(column)).strip() for row in data.rows}
        return "" in cells and 2 * len(cells & known) >= len(cells) - 1 > 0

    others = set(data.columns) - data.text_columns - set(model.schema.field_names)
    found = list(filter(fits, others - {"predicted", "suggested"}))
    return found[0] if len(found) == 1 else None


def _explain_shortfall(found: int, label: str | None) -> None:
    cause = "blank, a copy of another, labelled already, or known to the model"
    if found:
        note(f"Found only {counted(found, 'row')} to label. Every other is {cause}.")
        return
    advice = (
        f" If {label!r} is not the label, name another column, or a new one, with --label-column."
    )
    raise DataError(f"There is nothing to label: every row is {cause}.{advice if label else ''}")


def _table_to_label(
    chosen: shiwake.Dataset, labels: list[str], fields: tuple[str, ...]
) -> ResultTable:
    """The rows with an empty label, in columns that `train` can tell apart by itself."""
    from shiwake.writing.workbook.hidden import visible_table

    visible = visible_table(chosen)
    columns = list(dict.fromkeys([*visible.columns, *labels]))
    sheet = ResultTable(columns, [{**row, **dict.fromkeys(labels)} for row in visible.rows])
    named = tuple(labels) if labels[1:] else ()  # Several are never guessed.
    request = ColumnRequest(labels=named, fields=fields, needs_text=bool(chosen.text_columns))

    def is_clear(table: ResultTable, text_columns: set[str]) -> bool:
        with suppress(DataError):
            texts, found = request.choose(table.columns, "", list(table.rows))
            return (set(texts), found) == (text_columns, labels)
        return False

    if is_clear(sheet, chosen.text_columns):
        return sheet
    if "text" not in columns and chosen.text_columns:
        with_text = sheet.with_columns({"text": chosen.texts})
        if is_clear(with_text, {"text"}):
            return with_text
    note("The names of these columns are unclear: give train --text-column and --label-column.")
    return sheet
