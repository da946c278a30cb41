"""Takes the texts and labels out of rows, and leaves out the rows that cannot be learned from."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from shiwake._util.wording import FirstFew, counted, listed
from shiwake.contracts.protocols import NumberedRow
from shiwake.data.cells import LabelSummary, UnusableValueError, join_texts, label_of, text_of
from shiwake.data.dataset import Dataset
from shiwake.data.source import Source

FIELDS_IN_A_NOTE = 8


@dataclass
class RowExtractor:
    """Extracts batches with one choice of columns, and keeps counts. `==` compares the choice."""

    source: Source = field(compare=False)
    separator: str | None
    labels_as_text: bool
    text_columns: list[str] = field(default_factory=list)
    label_column: str | None = None
    fields: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.kept = 0
        self.left_out: dict[str, FirstFew] = defaultdict(FirstFew)
        self.labels = LabelSummary()

    def extract(self, rows: list[NumberedRow]) -> Dataset:
        batch, request, label_column = Dataset(), self.source.columns, self.label_column
        for number, values in rows:
            parts, label = [], None
            try:
                for column in self.text_columns:
                    parts.append(text_of(values.get(column)))
                if label_column is not None:
                    column = label_column
                    label = label_of(values.get(label_column), self.separator, self.labels_as_text)
            except UnusableValueError as error:
                raise self.source.error(f"{column!r} {error}.", number) from None
            text = join_texts(parts)
            if request.labelled and label_column is not None:
                empty = not request.fields and (not text or text.isspace())
                if reason := _reason_to_leave_out(values, label_column, label, empty=empty):
                    self.left_out[reason].append(number)
                    continue
            if request.labelled or request.may_be_labelled:
                batch.labels.append(label)
            batch.texts.append(text)
            batch.rows.append(values)
            batch.row_numbers.append(number)
        batch.files = [self.source.name] * len(batch)
        for name, column in self.fields.items():
            batch.fields[name] = [values.get(column) for values in batch.rows]
        self.kept += len(batch)
        self.labels.add(batch.labels)
        return batch

    def format_choice(self) -> str:
        used = [
            f"text from {listed(self.text_columns)}" if self.text_columns else "no text",
            self.fields and f"fields from {listed(self.fields.values(), FIELDS_IN_A_NOTE)}",
            self.label_column and f"labels from {self.label_column!r}",
        ]
        return ", ".join(map(str, filter(None, used)))

    def format_left_out(self) -> list[str]:
        return [
            f"Left out {counted(len(numbers), 'row')} with {reason} "
            f"({self.source.unit}{'s' if len(numbers) > 1 else ''} {numbers})."
            for reason, numbers in self.left_out.items()
        ]


def _reason_to_leave_out(values: dict[str, Any], column: str, label: object, *, empty: bool) -> str:
    if empty:
        return "no text or label" if label is None else "an empty text"
    if label is None:
        return "an empty label"
    if values[column] == column and all(value in (name, "") for name, value in values.items()):
        return "the header repeated"
    return ""
