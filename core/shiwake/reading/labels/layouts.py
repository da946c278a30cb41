"""How the label cells of a table are meant: one label, several, indicators or levels."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from typing import Literal

from shiwake._util.wording import listed, option
from shiwake.data.cells import text_of
from shiwake.data.levels import share_names
from shiwake.errors import DataError
from shiwake.reading.labels.cells import Cell, Cells, LabelCells, Name
from shiwake.reading.labels.spellings import label_key

Names = tuple[Name | None, ...]

YES = frozenset(
    ["1", "true", "yes", "y", "○", "◯", "〇", "●", "◎", "✓", "✔", "☑", "レ", "はい", "あり", "有"]
)
NO = frozenset(["", *["0", "false", "no", "n", "-", "ー", "×", "☐", "いいえ", "なし", "無"]])
CROSS = "x"
"""It is a tick, unless the table has another."""


@dataclass(frozen=True)
class Layout:
    """`names` gives the labels in a row's cells, given the names of their columns.

    With levels, it gives one for each level, which may be None.
    """

    form: Literal["single", "several", "levels"]
    names: Callable[[Sequence[str], Cells], Names]
    note: str = ""


def find_layout(inputs: Sequence[LabelCells], *, exact: bool, levels_known: bool) -> Layout:
    """`levels_known` is whether the labels are for a model that has levels."""
    rows = [cells for each in inputs for cells in each.rows]
    columns = max((each.columns for each in inputs), key=len)
    has_lists = any(isinstance(cell, tuple) for cells in rows for cell in cells)
    if len(columns) < 2:
        if not has_lists:
            return Layout("single", _listed_names)
        is_indicator = not exact and _are_indicator_lists([cell for [cell] in rows])
        return _indicator_lists(rows) if is_indicator else Layout("several", _listed_names)
    marks = {_mark(cell) for cells in rows for cell in cells if not has_lists}
    if marks and marks <= YES | NO | {CROSS} and not levels_known:
        return _indicator_columns(rows, YES if marks & YES else frozenset([CROSS]))
    rows = [cells for cells in rows if len(cells) == len(columns)]
    names = [list(map(_mark, column)) for column in zip(*rows, strict=True)]
    if has_lists or (not levels_known and share_names(names)):
        return Layout("several", _listed_names, f"Read {listed(columns)} as several labels a row.")
    if not levels_known:
        _check_order(rows, columns)
    return _levels(rows, columns)


def _mark(cell: Cell) -> str:
    return label_key(text_of(cell))


def _listed_names(_columns: Sequence[str], cells: Cells) -> Names:
    lists = (cell if isinstance(cell, tuple) else [cell] for cell in cells if cell is not None)
    return tuple(chain.from_iterable(lists))


def _are_indicator_lists(cells: list[Cell]) -> bool:
    lists = [cell for cell in cells if isinstance(cell, tuple)]
    marks = set(map(_mark, chain.from_iterable(lists)))
    lengths = set(map(len, lists))
    is_table = len(lists) == len(cells) and len(lengths) == 1 and lengths != {1}
    return is_table and marks <= {"0", "1", "false", "true"}


def _indicator_lists(rows: list[Cells]) -> Layout:
    def names(columns: Sequence[str], cells: Cells) -> Names:
        flags = _listed_names(columns, cells)
        return tuple(position for position, flag in enumerate(flags) if _mark(flag) in YES)

    note = "Read the lists of 0 and 1 as indicators. The labels are their positions, from 0."
    return _indicators(rows, names, note)


def _indicator_columns(rows: list[Cells], ticks: frozenset[str]) -> Layout:
    def names(columns: Sequence[str], cells: Cells) -> Names:
        return tuple(compress(columns, (_mark(cell) in ticks for cell in cells)))

    return _indicators(
        rows, names, "Each label column marks the rows that have its name as a label."
    )


def _indicators(
    rows: list[Cells], names: Callable[[Sequence[str], Cells], Names], note: str
) -> Layout:
    is_one_hot = all(len(names([""] * len(cells), cells)) == 1 for cells in rows)
    return Layout("single" if is_one_hot else "several", names, note)


def _check_order(rows: list[Cells], columns: Sequence[str]) -> None:
    for level in range(len(columns) - 1):
        pairs = {cells[level : level + 2] for cells in rows if None not in cells}
        firsts, seconds = ({pair[side] for pair in pairs} for side in (0, 1))
        if len(pairs) == len(firsts) > len(seconds) > 1:
            raise DataError(
                f"{columns[level]!r} divides {columns[level + 1]!r} into finer labels. "
                f"Give the coarser column to {option('label_column')} first."
            )


def _levels(rows: list[Cells], columns: Sequence[str]) -> Layout:
    """A coarser cell that was left empty is filled in, if the finer ones have only one parent."""
    paths: dict[Cells, set[Cells]] = defaultdict(set)
    for cells in rows:
        for level in range(1, len(cells)):
            if None not in cells[: level + 1]:
                paths[(None,) * level + cells[level:]].add(cells)

    def names(_columns: Sequence[str], cells: Cells) -> Names:
        if len(filled := paths.get(cells, set())) == 1:
            [cells] = filled
        return tuple(None if isinstance(cell, tuple) else cell for cell in cells)

    return Layout("levels", names, f"Read {listed(columns)} as levels, from the coarsest.")
