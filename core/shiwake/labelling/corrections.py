"""Applies reviewed audit sheets to the labels of the data that was audited.

A row is found by its contents, since its number changes when the data is sorted or grows.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from shiwake._util.wording import Caution, FirstFew, counted
from shiwake.data.column_names import normalize_name
from shiwake.data.columns import match_fields
from shiwake.data.dataset import Dataset
from shiwake.data.fingerprints import canonical_text
from shiwake.data.levels import LabelPath
from shiwake.labelling.review_sheet import (
    ACCEPT,
    AUDITED_LABEL,
    CORRECTION,
    KEEP,
    ReviewedRow,
    ReviewSheet,
    label_cells,
)
from shiwake.writing.values import as_text

ROWS_NAMED = 20
_IDENTIFIER = re.compile(r".*(id|no|number|key|番号)")
_NUMBER_OR_DATE = re.compile(r"\d{1,30}([-/:.T ]\d{1,30})*")


class _NotApplicable(Exception):
    """Its message says why a correction cannot be applied."""


@dataclass
class _Candidate:
    """A row of the data that has the text of a reviewed row."""

    position: int
    place: tuple[str, str, str]
    cells: dict[str, Any]
    label: Any


class Corrections:
    """Matches sheets against all the data, which may come in batches. A later sheet prevails.

    Attributes:
        notes: How many corrections each sheet made, and which it could not.
    """

    def __init__(
        self, sheets: Sequence[ReviewSheet], batches: Iterable[Dataset], separator: str | None
    ) -> None:
        self._separator = (separator or ";").strip() or separator
        self._data = Dataset()
        self._key_columns: list[str] = []
        self._candidates: dict[tuple[object, ...], list[_Candidate]] = {}
        self._labels: dict[str, Any] = {}
        self._corrected: dict[int, _Candidate] = {}
        self._scan(sheets, batches)
        self.notes = [note for sheet in sheets for note in self._match(sheet)]

    def apply(self, batches: Iterable[Dataset]) -> Iterator[Dataset]:
        """The same batches again, with their labels corrected."""
        start = 0
        for batch in batches:
            labels, rows = list(batch.labels), list(batch.rows)
            for offset in range(len(batch)):
                if corrected := self._corrected.get(start + offset):
                    labels[offset], rows[offset] = corrected.label, corrected.cells
            start += len(batch)
            yield replace(batch, labels=labels, rows=rows)

    def _scan(self, sheets: Sequence[ReviewSheet], batches: Iterable[Dataset]) -> None:
        start = 0
        for batch in batches:
            if not start:
                self._data = batch.take([])
                fields = match_fields(list(batch.fields), batch.columns, "The data")
                self._key_columns = sorted(batch.text_columns or fields.values())
                self._candidates = {self._key(x.cells): [] for sheet in sheets for x in sheet.rows}
            for offset, (row, label) in enumerate(zip(batch.rows, batch.labels, strict=True)):
                for each in label if isinstance(label, list) else [label]:
                    self._labels.setdefault(str(each), each)
                if (found := self._candidates.get(self._key(row))) is not None:
                    sheet, number = batch.sheets[offset] or "", str(batch.row_numbers[offset])
                    place = batch.files[offset], sheet, number
                    found.append(_Candidate(start + offset, place, row, label))
            start += len(batch)

    def _key(self, cells: Mapping[str, Any]) -> tuple[object, ...]:
        return tuple(_comparable(cells.get(name)) for name in self._key_columns)

    def _match(self, sheet: ReviewSheet) -> Iterator[str]:
        taken: set[int] = set()
        failed: dict[str, FirstFew] = defaultdict(lambda: FirstFew(ROWS_NAMED))
        applied = reviewed = 0
        for row in sheet.rows:
            try:
                verdict = self._verdict(row)
                reviewed += bool(verdict)
                if verdict and (label := self._label_for(verdict, row)) is not None:
                    applied += self._correct(self._find(row, taken), row, label)
            except _NotApplicable as reason:
                failed[str(reason)].append(row.number)
        yield f"Applied {counted(applied, 'correction')} from {sheet.name}."
        if unreviewed := len(sheet.rows) - reviewed:
            yield f"  Passed over {counted(unreviewed, 'row')} with nothing in {CORRECTION!r}."
        for cause, numbers in failed.items():
            yield Caution(f"Could not apply its row{'s' * (len(numbers) > 1)} {numbers}: {cause}.")

    def _verdict(self, row: ReviewedRow) -> str:
        """What the reviewer wrote: in the column for it, or else over the label itself."""
        written = label_cells(row.cells, self._data).lstrip("'").strip()
        audited = row.added[AUDITED_LABEL]
        has_label = self._data.label_columns <= row.cells.keys()
        is_edited = has_label and _comparable(written) != _comparable(audited)
        if is_edited and len(self._data.label_columns) > 1 and not row.added[CORRECTION]:
            raise _NotApplicable(f"with several label columns, write the label in {CORRECTION!r}")
        return row.added[CORRECTION] or (written if is_edited else "")

    def _label_for(self, verdict: str, row: ReviewedRow) -> Any:
        """The data's own label, or a list of them. None if the label is to stay."""
        word = None if verdict in self._labels else canonical_text(verdict)
        if word == KEEP:
            return None
        if word == ACCEPT and not (verdict := row.added["suggested"]):
            raise _NotApplicable("there is no suggestion to accept")
        return self._parse(verdict)

    def _parse(self, text: str) -> list[Any]:
        if text in self._labels:
            return [self._labels[text]]
        names = text.split(self._separator)
        with suppress(ValueError):  # JSON Lines has several labels as a list.
            names = list(map(str, json.loads(text))) if text.startswith("[") else names
        return list(dict.fromkeys(self._known(name.strip()) for name in names if name.strip()))

    def _known(self, name: str) -> Any:
        """A word such as "ok", or a typing mistake, must not become a class."""
        if name in self._labels:
            return self._labels[name]
        alike = [x for x in self._labels.values() if _comparable(name) in _ways_to_write(x)]
        if len(alike) != 1:
            raise _NotApplicable(f"{name!r} is not {ACCEPT!r}, {KEEP!r} or a label of the data")
        return alike[0]

    def _find(self, row: ReviewedRow, taken: set[int]) -> _Candidate:
        """The row that differs least, among those with the same text and identifiers."""
        by_distance = defaultdict(list)
        for candidate in self._candidates[self._key(row.cells)]:
            changed = [
                name
                for name in (candidate.cells.keys() & row.cells.keys()) - self._data.label_columns
                if _comparable(candidate.cells[name]) != _comparable(row.cells[name])
            ]
            if not any(_IDENTIFIER.fullmatch(normalize_name(name)) for name in changed):
                by_distance[len(changed), not self._is_as_audited(candidate, row)].append(candidate)
        if not by_distance:
            raise _NotApplicable("the data no longer has that row")
        (changes, _), nearest = min(by_distance.items())
        free = [candidate for candidate in nearest if candidate.position not in taken]
        if not free or (changes and sum(map(len, by_distance.values())) > 1):
            raise _NotApplicable("several rows have that text, and which is meant is unclear")
        # These are alike in every cell that the reviewer saw.
        place = row.added["file"], row.added["sheet"], row.added["row"]
        found = max(free, key=lambda x: (x.place == place, x.place[1:] == place[1:]))
        if found.place[1:] != place[1:] and any(x.cells != found.cells for x in free):
            raise _NotApplicable("several rows have that text, and which is meant is unclear")
        taken.add(found.position)
        return found

    def _is_as_audited(self, candidate: _Candidate, row: ReviewedRow) -> bool:
        now = label_cells(candidate.cells, self._data)
        return _comparable(now) == _comparable(row.added[AUDITED_LABEL])

    def _correct(self, candidate: _Candidate, row: ReviewedRow, labels: list[Any]) -> bool:
        """Returns whether the label changed."""
        several = isinstance(candidate.label, list)
        if not labels or (labels[1:] and not several):
            raise _NotApplicable("a row of this data takes one label")
        if set(labels) == set(candidate.label if several else [candidate.label]):
            return False
        if not self._is_as_audited(candidate, row):
            raise _NotApplicable("the label in the data has changed since the audit")
        candidate.label = labels if several else labels[0]
        if len(columns := self._data.label_columns) == 1:  # So that a later audit shows it.
            cell = str(self._separator).join(map(str, labels))
            candidate.cells = candidate.cells | dict.fromkeys(columns, cell)
        self._corrected[candidate.position] = candidate
        return True


def _ways_to_write(label: Any) -> list[object]:
    """A path may also be written as the sheet shows its cells, or by its finest part."""
    others = [" | ".join(label.parts), label.parts[-1]] if isinstance(label, LabelPath) else []
    return list(map(_comparable, [str(label), *others]))


def _comparable(value: object) -> object:
    """A cell without what a spreadsheet changes on saving: "007" to 7, or the form of a date."""
    text = as_text(value).lstrip("'").strip()
    if _NUMBER_OR_DATE.fullmatch(text):
        whole = re.sub(r"(\.0+|[T ]0?0:00(:00)?|(?<=:\d\d):00)$", "", text)
        return tuple(map(int, re.findall(r"\d+", whole)))
    return canonical_text(text)
