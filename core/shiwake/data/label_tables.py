"""Labels that come as a table: indicators, levels, or a column for each of a row's labels."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.frames import collected, names_of
from shiwake.data.inputs import as_list, is_missing
from shiwake.data.levels import LabelPath, check_order, share_names
from shiwake.errors import DataError

_INDICATORS = "A table of labels must hold only 0 and 1, with a column for each, or else names."


def is_table(labels: Any) -> bool:
    return len(getattr(labels, "shape", ())) == 2 and labels.shape[1] > 1


def holds_names(table: Any) -> bool:
    if hasattr(table, "toarray") or (cells := np.asarray(table)).dtype.kind not in "OUT":
        return False
    return any(isinstance(cell, str) and cell not in ("0", "1", "") for cell in cells.flat)


def as_labels(labels: Any) -> list[Any]:
    """A label or a list for each row. Columns of names are levels, unless they share the names."""
    labels = collected(labels)
    if not (is_table(labels) and holds_names(labels)):
        return as_list(labels, "labels")
    rows = [tuple(map(_name, row)) for row in np.asarray(labels, object).tolist()]
    if share_names(columns := list(zip(*rows, strict=True))):
        return [list(dict.fromkeys(filter(None, row))) for row in rows]
    check_order(columns, column_names(labels) or range(len(columns)))
    paths = {row: LabelPath(filter(None, row)) for row in set(rows)}
    for position, row in enumerate(rows):
        if not all(row[: len(paths[row].parts) or 1]):
            raise DataError(
                f"The label at position {position} is missing level {row.index('') + 1}: {row}. "
                "Columns of names are levels, coarsest first, and only the finest may be empty. "
                "For several labels a row, give each row a list."
            )
    return [paths[row] for row in rows]


def _name(cell: Any) -> str:
    if is_missing(cell):
        return ""
    # pandas turns whole numbers into floats in a column that has empty cells.
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def indicators_of(table: Any) -> Array:
    cells = table.toarray() if hasattr(table, "toarray") else np.asarray(table)
    if (cells.dtype.hasobject and any(map(is_missing, cells.flat))) or not (
        np.isin(cells, (0, 1)).all()
    ):
        raise DataError(_INDICATORS)
    return np.asarray(cells, bool)


def column_names(table: Any) -> list[Any] | None:
    """None if it has none, or only the numbers that pandas gives in their place."""
    columns = getattr(table, "columns", None)
    if columns is None or type(columns).__name__ == "RangeIndex":
        return None
    return [name.item() if isinstance(name, np.generic) else name for name in names_of(table)]


def are_indicators(rows: Sequence[Any]) -> bool:
    """Whether lists are such as `[1, 0, 0]`, and not lists of the labels 0 and 1."""
    return (
        len(widths := set(map(len, rows))) == 1
        and min(widths) > 1
        and not any(isinstance(row, set | frozenset) for row in rows)
        and all(
            isinstance(cell, int | float | np.number | np.bool_) and cell in (0, 1)
            for cell in chain.from_iterable(rows)
        )
    )
