"""`read`, and what it gives."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from shiwake.errors import SettingsError
from shiwake.files import StrPath
from shiwake.reading.cells import UnusableValueError, harmonize, label_of, text_of
from shiwake.reading.column_names import AUDIT_SHEET
from shiwake.reading.columns import ColumnRequest
from shiwake.reading.decoding import named_encoding
from shiwake.reading.formats import Reader, Row, choose_reader
from shiwake.reading.source import FOLDER, Source
from shiwake.reading.wording import counted, listed, option
from shiwake.registry import Registry, default_registry

FIELDS_IN_A_NOTE = 8


@dataclass(repr=False)
class Dataset:
    """The rows that were kept, in the order of the input.

    Attributes:
        texts: The text of each row.
        labels: The label of each row, or a list for each. Empty if labels were not asked for.
            None only where they were optional.
        columns: The names of the input's columns.
        rows: Each row's own values, unchanged. A row lacks a column that its input did not give it.
        row_numbers: Where each row is in its file: its first line, or its row of the sheet.
        files: The input that each row is from, by the name that it was given by.
        notes: Sentences that say what was read, how, and what was left out.
        fields: For each field that was asked for, its value in every row, unchanged.
        text_columns: Those that the texts came from, in any input.
        label_columns: Those that the labels came from.
        text_was_named: Whether the caller chose the text columns.
    """

    texts: list[str] = field(default_factory=list)
    labels: list[Any] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    rows: list[dict[str, Any]] = field(default_factory=list)
    row_numbers: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    fields: dict[str, list[Any]] = field(default_factory=dict)
    text_columns: set[str] = field(default_factory=set)
    label_columns: set[str] = field(default_factory=set)
    text_was_named: bool = False
    files: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, positions: Sequence[int]) -> "Dataset":
        """Some of the rows, each with its number in its file."""

        def some(values: list[Any]) -> list[Any]:
            return [values[row] for row in positions] if values else []

        return replace(
            self,
            texts=some(self.texts),
            labels=some(self.labels),
            rows=some(self.rows),
            row_numbers=some(self.row_numbers),
            files=some(self.files),
            fields={name: some(values) for name, values in self.fields.items()},
        )

    def __repr__(self) -> str:
        return f"<Dataset of {counted(len(self), 'row')} with columns {self.columns}>"


def read(
    *paths: StrPath,
    text_column: str | int | Sequence[str | int] | None = None,
    label_column: str | int | None = None,
    fields: str | Iterable[str] | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    label_separator: str | None = None,
    reader: str | None = None,
    labelled: bool | Literal["optional"] = True,
    registry: Registry | None = None,
) -> Dataset:
    """Read texts and labels from files, folders, or "-" for standard input.

    Whatever is not given is worked out for each input, and told in the result's `notes`.

    Args:
        text_column: A name or a position from 1, or several, whose values are joined by a newline.
            `[]` reads only fields.
        label_column: A name or a position from 1.
        fields: The names of other columns that a model is to use. Then there need be no text.
        encoding: That of text files.
        sheet: The name of a workbook's sheet, or its position from 1.
        label_separator: What divides several labels in one cell. Without it no cell is split.
        reader: The name of the format.
        labelled: If true, rows with no label are left out and, without fields, those with no
            text. If false, no labels are read and every row is kept, to line up with the input.
            If "optional", every row is kept, and one that has no label has None.

    Raises:
        DataError: An input is malformed or ambiguous, or has no labelled row where one is needed.
        FileError: An input cannot be opened.
    """
    if not paths or not all(isinstance(path, str | os.PathLike) and path for path in paths):
        raise SettingsError('Give each file or folder as a path: read("a.csv", "b.csv").')
    text_columns = [text_column] if isinstance(text_column, str | int) else text_column or ()
    names = [fields] if isinstance(fields, str) else () if fields is None else fields
    names = tuple(dict.fromkeys(map(str, names)))
    request = ColumnRequest(
        tuple(map(str, text_columns)),
        _name(label_column),
        bool(labelled) and labelled != "optional",
        names,
        needs_text=not names,
        textless=bool(names) and text_column is not None and not text_columns,
        may_be_labelled=labelled == "optional",
    )
    encoding = named_encoding(encoding) if encoding else None

    dataset = Dataset(fields={name: [] for name in names}, text_was_named=bool(text_columns))
    for path in paths:
        location = None if os.fspath(path) == "-" else Path(path)
        source = Source(location, request, encoding, _name(sheet))
        _Intake(dataset, source, label_separator).run(reader, registry or default_registry())
    dataset.labels, notes = harmonize(dataset.labels)
    dataset.notes += notes
    return dataset


def _name(choice: str | int | None) -> str | None:
    return None if choice is None else str(choice)


class _Intake:
    """Adds the rows of one source to a dataset."""

    def __init__(self, dataset: Dataset, source: Source, separator: str | None) -> None:
        self.dataset = dataset
        self.source = source
        self.separator = separator
        self.left_out: dict[str, list[int]] = defaultdict(list)

    def run(self, reader_name: str | None, registry: Registry) -> None:
        source, dataset = self.source, self.dataset
        reader_name, reader = choose_reader(source, reader_name, registry)
        rows = list(reader.read(source))
        columns = list(dict.fromkeys(chain.from_iterable(values for _, values in rows)))
        columns = columns or source.header
        dataset.columns = list(dict.fromkeys(dataset.columns + columns))

        before = len(dataset)
        used = self._use(rows, columns, reader) if rows else ""
        kept = len(dataset) - before
        notes = [*self._encoding_notes(), *source.notes, *self._left_out_notes()]
        if source.columns.labelled and not kept:
            wanted = "a label" if dataset.fields else "both a text and a label"
            problem = f"no row has {wanted}{used}." if rows else "it has no rows."
            raise source.error(" ".join([problem, *notes]))
        summary = f"Read {counted(kept, 'row')} from {source.name} ({reader_name}){used}."
        dataset.notes += [summary, *notes]

    def _use(self, rows: list[Row], columns: list[str], reader: Reader) -> str:
        """Choose the columns and keep their values. Gives the words for what was chosen."""
        source, dataset, before = self.source, self.dataset, len(self.dataset)
        texts, label = source.columns.choose(columns, source.name)
        fields = source.columns.find_fields(columns, source.name)
        self._keep(rows, texts, label, getattr(reader, "labels_as_text", False))
        kept = dataset.rows[before:]
        dataset.files += [source.name] * len(kept)
        if label and AUDIT_SHEET.issubset(columns) and label not in AUDIT_SHEET:
            source.notes.append(
                f"{source.name} looks like a list from audit, whose suggestions are never read as "
                "labels. Make the corrections in the data that was audited, and use that."
            )
        for name, column in fields.items():
            dataset.fields[name] += [values.get(column) for values in kept]
        dataset.text_columns.update(texts)
        dataset.label_columns.update(filter(None, [label]))
        used = [
            f"text from {listed(texts)}" if texts else "no text",
            fields and f"fields from {listed(fields.values(), FIELDS_IN_A_NOTE)}",
            label and f"labels from {label!r}",
        ]
        return ": " + ", ".join(map(str, filter(None, used)))

    def _keep(self, rows: list[Row], texts: list[str], label: str | None, as_text: bool) -> None:
        dataset, request = self.dataset, self.source.columns
        for number, values in rows:
            text, answer = "", None
            try:
                for column in texts:
                    part = text_of(values.get(column))
                    text = f"{text}\n{part}" if text and part else text or part
                if label is not None:
                    column = label
                    answer = label_of(values.get(label), self.separator, as_text)
            except UnusableValueError as error:
                raise self.source.error(f"{column!r} {error}.", number) from None
            if request.labelled and label is not None:
                empty = not dataset.fields and (not text or text.isspace())
                if reason := _reason_to_leave_out(values, label, answer, empty=empty):
                    self.left_out[reason].append(number)
                    continue
            if request.labelled or request.may_be_labelled:
                dataset.labels.append(answer)
            dataset.texts.append(text)
            dataset.rows.append(values)
            dataset.row_numbers.append(number)

    def _encoding_notes(self) -> list[str]:
        source = self.source
        return [
            f"Decoded {counted(files, 'file') + ' of ' if source.suffix == FOLDER else ''}"
            f"{source.name} as {codec}."
            + ("" if source.encoding else f" If that is wrong, give {option('encoding')}.")
            for codec, files in source.encodings.items()
            if not codec.startswith("utf-8")
        ]

    def _left_out_notes(self) -> list[str]:
        return [
            f"Left out {counted(len(numbers), 'row')} with {reason} "
            f"({self.source.unit}{'s' if numbers[1:] else ''} {listed(numbers, 5)})."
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
