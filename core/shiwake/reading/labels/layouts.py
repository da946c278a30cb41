"""How the label cells of a table are meant: one label, several, indicators or levels."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from typing import Literal

from shiwake._util.wording import listed, option
from shiwake.data.cells import text_of
from shiwake.data.levels import check_order, share_names
from shiwake.errors import DataError
from shiwake.reading.labels.cells import Cell, Cells, LabelCells, Name
from shiwake.reading.labels.spellings import label_key

Names = tuple[Name | None, ...]

YES = frozenset(
    ["1", "true", "yes", "y", "○", "◯", "〇", "●", "◎", "✓", "✔", "☑", "レ", "はい", "あり", "有"]
)
NO = frozenset(["0", "false", "no", "n", "-", "ー", "×", "☐", "いいえ", "なし", "無"])
CROSS = "x"
"""It is a tick, unless its table has another."""
NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Layout:
    """`names` gives the labels in a row's cells, given the names of their columns.

    With levels, it gives one for each level, which may be None.
    """

    form: Literal["single", "several", "levels"]
    names: Callable[[Sequence[str], Cells], Names]
    note: str = ""


def find_layout(inputs: Sequence[LabelCells], *, exact: bool, levels: bool | None) -> Layout:
    """`levels` is whether several columns of names are levels, or None to go by their cells."""
    rows = [cells for each in inputs for cells in each.rows]
    columns = max((each.columns for each in inputs), key=len)
    has_lists = any(isinstance(cell, tuple) for cells in rows for cell in cells)
    if len(columns) < 2:
        if not has_lists:
            return Layout("single", _listed_names)
        is_indicator = not exact and _are_indicator_lists([cell for [cell] in rows])
        return _indicator_lists(rows) if is_indicator else Layout("several", _listed_names)
    if not (has_lists or levels) and (ticks := _ticks(inputs)):
        return _indicator_columns(rows, ticks)
    rows = [cells for cells in rows if len(cells) == len(columns)]
    names = (
        [list(map(_mark, column)) for column in zip(*rows, strict=True)] if not has_lists else []
    )
    if has_lists or (share_names(names) if levels is None else not levels):
        note = f"Read {listed(columns)} as several labels a row."
        if levels is None and not has_lists:
            note += f" If they are levels, give {option('levels')}."
        return Layout("several", _listed_names, note)
    if levels is None:
        check_order(names, columns)
    return _levels(rows, columns)


def _ticks(inputs: Sequence[LabelCells]) -> frozenset[str] | None:
    """The marks that stand for yes, if the columns are indicators."""
    counts, ticks = Counter[str](), YES | {CROSS}
    for each in inputs:
        own = Counter[str]()
        for cells, rows in each.rows.items():
            for mark in filter(None, map(_mark, cells)):
                own[mark] += len(rows)
        counts += own
        if CROSS in own and not YES.isdisjoint(own):
            ticks = YES
    odd = [mark for mark in counts if mark not in YES | NO | {CROSS}]
    if not counts or sum(map(counts.__getitem__, odd)) > (1 - NEARLY_ALL) * counts.total():
        return None
    if odd:
        raise DataError(
            f"The label columns hold marks for yes and no, but also {listed(odd, 5)}. "
            "Replace that with one of the marks, or leave it empty."
        )
    return ticks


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


def _levels(rows: list[Cells], columns: Sequence[str]) -> Layout:
    """A coarser cell that was left empty is filled in, if the finer ones have only one parent."""
    paths: dict[tuple[str, ...], dict[tuple[str, ...], Cells]] = defaultdict(dict)
    for cells in rows:
        marks = tuple(map(_mark, cells))
        for level in range(1, len(cells)):
            if all(marks[: level + 1]):
                paths[("",) * level + marks[level:]].setdefault(marks, cells)

    def names(_columns: Sequence[str], cells: Cells) -> Names:
        if cells[0] is None and len(filled := paths.get(tuple(map(_mark, cells)), {})) == 1:
            [cells] = filled.values()
        return tuple(None if isinstance(cell, tuple) else cell for cell in cells)

    note = f"Read {listed(columns)} as levels, from the coarsest."
    if len({cells[-1] for cells in rows}) < len(set(rows)) / 2:
        note += " Most finer labels stand under several parents. If the columns are independent, "
        note += "train a model for each."
    return Layout("levels", names, note)
