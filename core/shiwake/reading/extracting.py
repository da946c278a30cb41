"""From a reader's rows to texts, label cells and fields."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import islice
from operator import itemgetter
from typing import Any

from shiwake._util.wording import Caution, FirstFew, counted, listed
from shiwake.contracts.protocols import NumberedRow
from shiwake.data.cells import UnusableValueError, join_columns, text_of
from shiwake.data.dataset import Dataset
from shiwake.data.source import Source
from shiwake.reading.labels.cells import LabelCells

FIELDS_IN_A_NOTE = 8
EMPTY_LABEL = "an empty label"
MOST_REASONS = 20


@dataclass
class RowExtractor:
    """Extracts batches with one choice of columns, which is what `==` compares.

    Rows that cannot be learned from are left out, and counted. A batch's labels are still `Cells`.
    """

    source: Source = field(compare=False)
    labels: LabelCells
    text_columns: list[str] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.kept = 0
        self.left_out: dict[str, FirstFew] = defaultdict(FirstFew)

    def extract(self, rows: list[NumberedRow]) -> Dataset:
        numbers, values = list(map(itemgetter(0), rows)), list(map(itemgetter(1), rows))
        batch = Dataset(self._texts(numbers, values), rows=values, row_numbers=numbers)
        if (
            self.labels.columns
            or self.source.columns.labelled
            or self.source.columns.may_be_labelled
        ):
            batch = self._with_labels(batch)
        batch.files = [self.source.name] * len(batch)
        batch.sheets = [self.source.sheet] * len(batch)
        for name, column in self.fields.items():
            batch.fields[name] = [values.get(column) for values in batch.rows]
        self.kept += len(batch)
        return batch

    def _texts(self, numbers: list[int], rows: list[dict[str, Any]]) -> list[str]:
        columns = []
        for column in self.text_columns:
            texts: list[str] = []
            try:
                for values in rows:
                    texts.append(text_of(values.get(column)))
            except UnusableValueError as error:
                raise self.source.error(f"{column!r} {error}.", numbers[len(texts)]) from None
            columns.append(texts)
        return join_columns(columns, len(rows))

    def _with_labels(self, batch: Dataset) -> Dataset:
        kept, request, labels = Dataset(), self.source.columns, self.labels
        for number, values, text in zip(batch.row_numbers, batch.rows, batch.texts, strict=True):
            try:
                cells = labels.read(values, number) if labels.columns else None
            except UnusableValueError as error:
                raise self.source.error(f"{error}.", number) from None
            if request.labelled and labels.columns:
                empty = not request.fields and (not text or text.isspace())
                if reason := _reason_to_leave_out(values, labels.columns[0], cells, empty=empty):
                    self.left_out[reason].append(number)
                    continue
            if request.labelled or request.may_be_labelled:
                kept.labels.append(cells)
                if cells:
                    labels.count(cells, number)
            kept.texts.append(text)
            kept.rows.append(values)
            kept.row_numbers.append(number)
        return kept

    def format_choice(self) -> str:
        used = [
            f"text from {listed(self.text_columns)}" if self.text_columns else "no text",
            self.fields and f"fields from {listed(self.fields.values(), FIELDS_IN_A_NOTE)}",
            self.labels.columns and f"labels from {listed(self.labels.columns, FIELDS_IN_A_NOTE)}",
        ]
        return ", ".join(map(str, filter(None, used)))

    def format_left_out(self) -> list[str]:
        notes = []
        for reason, rows in islice(self.left_out.items(), MOST_REASONS):
            note = f"Left out {counted(len(rows), 'row')} with {reason} ({self._located(rows)})."
            # Rows that await a label are usual.
            notes.append(note if reason == EMPTY_LABEL else Caution(note))
        if others := sum(map(len, islice(self.left_out.values(), MOST_REASONS, None))):
            notes.append(Caution(f"Left out {counted(others, 'more row')} for their labels."))
        if dittos := self.labels.dittos:
            notes.append(f"Took a ditto mark for the label above it ({self._located(dittos)}).")
        return notes

    def _located(self, numbers: FirstFew) -> str:
        return f"{self.source.unit}{'s' if len(numbers) > 1 else ''} {numbers}"


def _reason_to_leave_out(values: dict[str, Any], column: str, label: object, *, empty: bool) -> str:
    if empty:
        return "no text or label" if label is None else "an empty text"
    if label is None:
        return EMPTY_LABEL
    if values.get(column) == column and all(value in (name, "") for name, value in values.items()):
        return "the header repeated"
    return ""
