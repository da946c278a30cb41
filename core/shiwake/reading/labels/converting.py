"""The labels of every row, once the label cells of all the inputs have been counted."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, takewhile
from typing import Any

from shiwake._util.wording import listed
from shiwake.data.cells import text_of
from shiwake.data.levels import SEPARATOR, LabelPath
from shiwake.errors import DataError
from shiwake.reading.labels.cells import Cells, LabelCells, Name
from shiwake.reading.labels.checks import check_single_labels
from shiwake.reading.labels.layouts import Names, find_layout
from shiwake.reading.labels.spellings import NoLabel, Spellings, label_key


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
    needed: bool = True


class LabelConverter:
    """Gives each row's label in one form and of one type, whichever input it is from."""

    def __init__(self, inputs: Sequence[LabelCells], options: LabelOptions) -> None:
        paths = [label for label in options.known if isinstance(label, LabelPath)]
        self._layout = find_layout(inputs, exact=options.exact, levels_known=bool(paths))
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
        if SEPARATOR in whole and (mapped := self._spellings.mapped(whole)) is not None:
            names = tuple(mapped.split(SEPARATOR)) if mapped else (whole,)
        labels = [None if name is None else self._label(name) for name in names]
        parts = list(takewhile(lambda label: isinstance(label, Name), labels))
        if not parts:
            return labels[0] if isinstance(labels[0], NoLabel) else NoLabel("no coarsest label")
        self._left_out_of_lists |= {x.reason: None for x in labels if isinstance(x, NoLabel)}
        return LabelPath(map(text_of, parts))

    def notes(self) -> Iterator[str]:
        """They are complete once every counted row has been converted."""
        if self._layout.note:
            yield self._layout.note
        if self._mixed:
            yield "The labels are of several types, so all were read as text."
        yield from self._spellings.notes()
        for reason in list(self._left_out_of_lists)[:10]:
            yield f"In rows that have other labels, left out {reason}."


def _valid_labels(options: LabelOptions, names: Collection[Name], *, levels: bool) -> list[str]:
    """The categories: those of the table's column that has the most of the labels."""
    if not options.categories:
        return []
    used = {label_key(text_of(name)) for name in chain(names, options.label_map.values())}
    columns = [
        [part for name in column for part in (name.split(SEPARATOR) if levels else [name])]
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
