"""Takes the texts and labels out of rows, and leaves out the rows that cannot be learned from."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from shiwake._util.wording import FirstFew, counted, listed
from shiwake.data.cells import LabelCensus, UnusableValueError, join_texts, label_of, text_of
from shiwake.data.dataset import Dataset
from shiwake.data.source import Source
from shiwake.reading.formats import NumberedRow

FIELDS_IN_A_NOTE = 8


@dataclass
class RowExtractor:
    """One choice of columns, and what it has made of the rows so far. Equal if the choice is."""

    source: Source = field(compare=False)
    separator: str | None
    labels_as_text: bool
    texts: list[str] = field(default_factory=list)
    label: str | None = None
    fields: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.kept = 0
        self.left_out: dict[str, FirstFew] = defaultdict(FirstFew)
        self.labels = LabelCensus()

    def sift(self, rows: list[NumberedRow]) -> Dataset:
        batch, request, label = Dataset(), self.source.columns, self.label
        for number, values in rows:
            parts, answer = [], None
            try:
                for column in self.texts:
                    parts.append(text_of(values.get(column)))
                if label is not None:
                    column = label
                    answer = label_of(values.get(label), self.separator, self.labels_as_text)
            except UnusableValueError as error:
                raise self.source.error(f"{column!r} {error}.", number) from None
            text = join_texts(parts)
            if request.labelled and label is not None:
                empty = not request.fields and (not text or text.isspace())
                if reason := _reason_to_leave_out(values, label, answer, empty=empty):
                    self.left_out[reason].append(number)
                    continue
            if request.labelled or request.may_be_labelled:
                batch.labels.append(answer)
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
            f"text from {listed(self.texts)}" if self.texts else "no text",
            self.fields and f"fields from {listed(self.fields.values(), FIELDS_IN_A_NOTE)}",
            self.label and f"labels from {self.label!r}",
        ]
        return ", ".join(map(str, filter(None, used)))

    def format_left_out(self) -> list[str]:
        return [
            f"Left out {counted(len(numbers), 'row')} with {reason} "
            f"({self.source.unit}{'s' if len(numbers) > 1 else ''} {numbers})."
            for reason, numbers in self.left_out.items()
        ]


def _reason_to_leave_out(values: dict[str, Any], label: str, answer: object, *, empty: bool) -> str:
    if empty:
        return "no text or label" if answer is None else "an empty text"
    if answer is None:
        return "an empty label"
    if values[label] == label and all(value in (name, "") for name, value in values.items()):
        return "the header repeated"
    return ""
