"""The labels of every row, once the label cells of all the inputs have been counted."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, combinations, takewhile, zip_longest
from typing import Any

from shiwake._util.wording import Caution, listed, option
from shiwake.data.cells import text_of
from shiwake.data.levels import SEPARATOR, LabelPath
from shiwake.errors import DataError
from shiwake.reading.labels.cells import Cells, LabelCells, Name
from shiwake.reading.labels.checks import check_single_labels
from shiwake.reading.labels.layouts import Names, find_layout
from shiwake.reading.labels.spellings import MAPPED_TO_NOTHING, NoLabel, Spellings, label_key


@dataclass(frozen=True)
class LabelOptions:
    """What the caller said of the labels. See `read`.

    Attributes:
        categories: The columns of a table, some of which list the valid labels.
        needed: Whether the labels are to be learned or scored, and not only looked at.
    """

    separator: str | None = None
    exact: bool = False
    label_map: Mapping[str, Any] = field(default_factory=dict)
    categories: Sequence[Sequence[str]] = ()
    known: Collection[Any] = ()
    levels: bool | None = None
    needed: bool = True


class LabelConverter:
    """Gives each row's label in one form and of one type, whichever input it is from."""

    def __init__(self, inputs: Sequence[LabelCells], options: LabelOptions) -> None:
        paths = [label for label in options.known if isinstance(label, LabelPath)]
        levels = bool(paths) if options.levels is None and options.known else options.levels
        self._layout = find_layout(inputs, exact=options.exact, levels=levels)
        counts = Counter[Name]()
        for each in inputs:
            for cells, rows in each.rows.items():
                for name in self._layout.names(each.columns, cells):
                    if name is not None:
                        counts[name] += len(rows)
        known = {label for label in options.known if isinstance(label, str)}
        known.update(*(path.parts for path in paths))
        categories = _valid_labels(options, counts, levels=self._layout.form == "levels")
        self._spellings = Spellings(counts, options.exact, options.label_map, categories, known)
        self._labels = {name: self._spellings.label(name) for name in counts}
        learned = {label for label in self._labels.values() if not isinstance(label, NoLabel)}
        if options.needed and self._layout.form == "single" and not (options.exact or categories):
            check_single_labels(learned - known)
        if paths and self._layout.form != "levels" and not options.exact:
            _check_whole_paths(learned, paths)
        self._valid_paths = _valid_paths(options) if self._layout.form == "levels" else set()
        self._mixed = len(set(map(type, learned))) > 1
        self._left_out_of_lists: dict[str, None] = {}

    def convert(self, columns: Sequence[str], cells: Cells) -> Any:
        """A label, a list of them, or a `NoLabel`."""
        names = self._layout.names(columns, cells)
        if self._layout.form == "levels":
            return self._path(names)
        labels = [self._label(name) for name in names if name is not None]
        kept = [label for label in labels if not isinstance(label, NoLabel)]
        if labels and (self._layout.form == "single" or not kept):
            return labels[0]
        self._left_out_of_lists |= {x.reason: None for x in labels if isinstance(x, NoLabel)}
        return list(dict.fromkeys(kept))

    def _label(self, name: Name) -> Name | NoLabel:
        label = self._labels[name] if name in self._labels else self._spellings.label(name)
        if self._mixed and isinstance(label, int):
            return self._spellings.label(text_of(name))
        return label

    def _path(self, names: Names) -> LabelPath | NoLabel:
        whole = SEPARATOR.join(text_of(name) for name in names if name is not None)
        # A map's path replaces the whole, whether its entry is for that or for the finest part.
        finest = next((text_of(name) for name in reversed(names) if name is not None), "")
        mapped = self._spellings.mapped(whole) if SEPARATOR in whole else None
        if mapped is None and SEPARATOR in text_of(self._spellings.mapped(finest)):
            mapped = self._spellings.mapped(finest)
        if mapped == "":
            return MAPPED_TO_NOTHING
        labels: list[Name | NoLabel | None] = (
            [None if name is None else self._label(name) for name in names]
            if mapped is None
            else [self._spellings.spelled(part) for part in mapped.split(SEPARATOR)]
        )
        parts = list(takewhile(lambda label: isinstance(label, Name), labels))
        if not parts:
            return labels[0] if isinstance(labels[0], NoLabel) else NoLabel("no coarsest label")
        self._left_out_of_lists |= {x.reason: None for x in labels if isinstance(x, NoLabel)}
        path = LabelPath(map(text_of, parts))
        if self._valid_paths and label_key(path) not in self._valid_paths:
            return NoLabel(f"the label {listed([str(path)])}, which is no category")
        return path

    def notes(self) -> Iterator[str]:
        """They are complete once every counted row has been converted."""
        if self._layout.note:
            yield self._layout.note
        if self._mixed:
            yield "The labels are of several types, so all were read as text."
        yield from self._spellings.notes()
        for reason in list(self._left_out_of_lists)[:10]:
            yield Caution(f"In rows that have other labels, left out {reason}.")


def _check_whole_paths(labels: Collection[Name], paths: Sequence[LabelPath]) -> None:
    """One column of a table with levels would be taken for labels of the coarsest level."""
    depth = max(len(path.parts) for path in paths)
    finest = {str(path) for path in paths if len(path.parts) == depth}
    if labels and not any(x in finest or SEPARATOR in text_of(x) for x in labels):
        raise DataError(
            f"The model has labels in levels, such as {listed([str(paths[0])])}, but these rows "
            f"have such as {listed(labels, 2)}. Give {option('label_column')} for each level."
        )


def _valid_paths(options: LabelOptions) -> set[str]:
    """The paths that the categories list, as strings or in neighbouring columns, if any."""
    rows = [list(filter(None, row)) for row in zip_longest(*options.categories, fillvalue="")]
    rows = [[part for cell in row for part in cell.split(SEPARATOR)] for row in rows]
    if any(not row[0] for row in zip_longest(*options.categories, fillvalue="")):
        return set()  # A parent is written only once, so a row is no whole path.
    runs = (row[a:b] for row in rows for a, b in combinations(range(len(row) + 1), 2))
    paths = {label_key(SEPARATOR.join(run)) for run in runs}
    return paths if any(SEPARATOR in path for path in paths) else set()


def _valid_labels(options: LabelOptions, names: Collection[Name], *, levels: bool) -> list[str]:
    """The categories: those of the table's column that has the most of the labels."""
    if not options.categories:
        return []
    used = {label_key(text_of(name)) for name in chain(names, options.label_map.values())}
    columns = [
        [
            part
            for name in filter(None, column)
            for part in (name.split(SEPARATOR) if levels else [name])
        ]
        for column in options.categories
    ]
    matches = [len(used.intersection(map(label_key, column))) for column in columns]
    if names and not any(matches):
        raise DataError(
            f"None of the labels, such as {listed(names, 3)}, is among the categories, "
            f"such as {listed(columns[0], 3)}."
        )
    least = 1 if levels else max(matches)
    return [
        name for column, n in zip(columns, matches, strict=True) if n >= least for name in column
    ]
