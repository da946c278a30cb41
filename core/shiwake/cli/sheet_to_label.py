"""A sheet of rows with an empty label column, which a person fills in and gives to `train`."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import shiwake
from shiwake._util.wording import listed
from shiwake.cli.results import ResultWriter
from shiwake.cli.terminal import note, warn
from shiwake.data.columns import ColumnRequest
from shiwake.data.dataset import CHOSEN_BY
from shiwake.errors import DataError, FileError
from shiwake.writing.table import ResultTable
from shiwake.writing.values import as_text


def refuse_filled_sheet(writer: ResultWriter, *, overwrite: bool) -> None:
    if writer.path and writer.path.is_file() and not overwrite:
        raise FileError(
            f"{writer.path} may have been filled in. Choose another name, or give --overwrite."
        )


def label_columns(
    data: shiwake.Dataset, model: shiwake.TextClassifier, named: Sequence[str]
) -> tuple[list[str], list[Any]]:
    """The columns to fill in, and the label that each row has already, or None."""
    found = [name for name in data.columns if name in data.label_columns]
    labels, given = found or list(named), data.labels
    if not labels and model.__sklearn_is_fitted__() and (label := _column_of_labels(data, model)):
        labels, given = [label], [as_text(row.get(label)).strip() or None for row in data.rows]
    return labels or list(model.schema.label_columns) or ["label"], given


def write_sheet_to_label(
    writer: ResultWriter,
    chosen: shiwake.Dataset,
    labels: list[str],
    model: shiwake.TextClassifier,
    added: dict[str, list[object]],
    choosers: Sequence[str] | None = None,
) -> None:
    """With the `added` columns, and those that say where each row is from.

    Args:
        choosers: What brought each row to be labelled. By default the model did.
    """
    sheet = _table_to_label(chosen, labels, model.schema.field_names)
    added = added | {"source_row": list(chosen.row_numbers)}
    if writer.path:
        added["source_file"] = list(chosen.files)
    if any(chosen.sheets):
        added["source_sheet"] = list(chosen.sheets)
    choosers = ["model"] * len(chosen) if choosers is None else choosers
    if choosers and CHOSEN_BY in sheet.columns:  # Under another name, `train` would not find it.
        rows = [{**row, CHOSEN_BY: x} for row, x in zip(sheet.rows, choosers, strict=True)]
        sheet = ResultTable(sheet.columns, rows)
    elif choosers:
        added[CHOSEN_BY] = list(choosers)
    writer.send(sheet, added)
    note(f"Next: fill in {listed(labels)}, and give the sheet to train. It skips empty rows.")


def _column_of_labels(data: shiwake.Dataset, model: shiwake.TextClassifier) -> str | None:
    """The only column, whatever its name, that holds the model's labels and some empty cells."""
    known = {label for label in model.classes_.tolist() if isinstance(label, str)}

    def fits(column: str) -> bool:
        cells = {as_text(row.get(column)).strip() for row in data.rows}
        return "" in cells and 2 * len(cells & known) >= len(cells) - 1 > 0

    others = set(data.columns) - data.text_columns - set(model.schema.field_names)
    found = list(filter(fits, others - {"predicted", "suggested"}))
    return found[0] if len(found) == 1 else None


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
    warn("The names of these columns are unclear: give train --text-column and --label-column.")
    return sheet
