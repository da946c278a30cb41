"""`read` and `read_batches`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from shiwake._util.decoding import named_encoding
from shiwake._util.files import StrPath
from shiwake._util.wording import Caution
from shiwake.answers.file import AnswerFile, is_answer_file
from shiwake.data.columns import ColumnRequest
from shiwake.data.dataset import Dataset
from shiwake.data.source import Source
from shiwake.errors import SettingsError
from shiwake.reading.answers import AnswersReader, kept_options, without_answered
from shiwake.reading.batching import BATCH_CHARACTERS, BATCH_ROWS, BatchLimits
from shiwake.reading.extracting import EMPTY_LABEL
from shiwake.reading.formats import ReaderComponent, choose_reader
from shiwake.reading.labels.converting import LabelConverter, LabelOptions
from shiwake.reading.labels.descriptions import with_bare_names
from shiwake.reading.labels.files import Categories, LabelMap, read_categories, read_label_map
from shiwake.reading.scanning import ScannedInput, with_columns_chosen
from shiwake.reading.sheets import select_sheets
from shiwake.registry import Registry, default_registry

Names = str | int | Sequence[str | int] | None
"""A name or a position from 1, or several."""

BATCHES_CACHED = 5
"""Inputs of up to this many full batches are read only once."""


def read(
    *paths: StrPath,
    text_column: Names = None,
    label_column: Names = None,
    fields: str | Iterable[str] | None = None,
    encoding: str | None = None,
    sheet: Names = None,
    all_sheets: bool = False,
    label_separator: str | None = None,
    label_map: LabelMap = None,
    categories: Categories = None,
    exact_labels: bool = False,
    levels: bool | None = None,
    reader: str | None = None,
    labelled: bool | Literal["optional"] = True,
    trained_text: Sequence[str] = (),
    trained_label_columns: Sequence[str] = (),
    trained_labels: Iterable[Any] = (),
    registry: Registry | None = None,
) -> Dataset:
    """Read texts and labels from files, folders, or "-" for standard input.

    Whatever is not given is worked out for each input, and told in the result's `notes`.

    Args:
        text_column: A name or a position from 1, or several, whose values are joined by a newline.
            `[]` reads only fields.
        label_column: The same. Several are indicators, several labels a row, or levels.
        fields: The names of other columns that a model is to use. Then there need be no text.
        encoding: That of text files.
        sheet: The name of a workbook's sheet, or its position from 1; or several.
        all_sheets: Whether every visible sheet that has a table is read.
        label_separator: What divides several labels in one cell. Without it no cell is split.
        label_map: Each old label's new one, as a dict or a file of two columns.
        categories: The valid labels, or a file of them. Rows with another are left out.
        exact_labels: Whether labels are taken as written, with no spellings merged.
        levels: Whether several label columns are levels. By default their cells decide.
        reader: The name of the format.
        labelled: If true, rows with no label are left out and, without fields, those with no
            text. If false, no labels are read and every row is kept, to line up with the input.
            If "optional", every row is kept, and one that has no label has None.
        trained_text, trained_label_columns, trained_labels: The columns and the labels of the model
            that the rows are for. Those columns are preferred, and those spellings.

    Raises:
        DataError: An input is malformed or ambiguous, or has no labelled row where one is needed.
        FileError: An input cannot be opened.
    """
    batches = read_batches(
        *paths,
        text_column=text_column,
        label_column=label_column,
        fields=fields,
        encoding=encoding,
        sheet=sheet,
        all_sheets=all_sheets,
        trained_text=trained_text,
        label_separator=label_separator,
        label_map=label_map,
        categories=categories,
        exact_labels=exact_labels,
        levels=levels,
        trained_label_columns=trained_label_columns,
        trained_labels=trained_labels,
        reader=reader,
        labelled=labelled,
        registry=registry,
        batch_rows=None,
        batch_characters=None,
    )
    dataset = next(batches)
    for batch in batches:
        dataset.extend(batch)
    return dataset


def read_batches(
    *paths: StrPath,
    text_column: Names = None,
    label_column: Names = None,
    fields: str | Iterable[str] | None = None,
    encoding: str | None = None,
    sheet: Names = None,
    all_sheets: bool = False,
    label_separator: str | None = None,
    label_map: LabelMap = None,
    categories: Categories = None,
    exact_labels: bool = False,
    levels: bool | None = None,
    reader: str | None = None,
    labelled: bool | Literal["optional"] = True,
    trained_text: Sequence[str] = (),
    trained_label_columns: Sequence[str] = (),
    trained_labels: Iterable[Any] = (),
    registry: Registry | None = None,
    batch_rows: int | None = BATCH_ROWS,
    batch_characters: int | None = BATCH_CHARACTERS,
) -> Iterator[Dataset]:
    """The rows of `read`, a batch at a time, for inputs that are larger than memory.

    Every input is checked to its end before the first batch is given. So each batch has all the
    `columns`, and labels of one type. There is always a first batch, and it has all the `notes`.

    Args:
        batch_rows: The most rows in a batch.
        batch_characters: A batch ends with the row that brings it to this size. Every column
            counts, and each cell for 80 characters more than it has.
    """
    if not paths or not all(isinstance(path, str | os.PathLike) and path for path in paths):
        raise SettingsError('Give each file or folder as a path: read("a.csv", "b.csv").')
    text_columns = _names(text_column)
    names = [fields] if isinstance(fields, str) else () if fields is None else fields
    names = tuple(dict.fromkeys(map(str, names)))
    request = ColumnRequest(
        text_columns,
        _names(label_column),
        bool(labelled) and labelled != "optional",
        names,
        needs_text=not names,
        textless=bool(names) and text_column is not None and not text_columns,
        may_be_labelled=labelled == "optional",
        trained_text=tuple(trained_text),
        trained_labels=tuple(trained_label_columns),
    )
    encoding = named_encoding(encoding) if encoding else None
    limits, registry = BatchLimits(batch_rows, batch_characters), registry or default_registry()
    label_options = LabelOptions(
        label_separator,
        exact_labels,
        read_label_map(label_map, registry),
        with_bare_names(read_categories(categories, registry)),
        list(trained_labels),
        levels,
        needed=request.labelled,
    )

    inputs, cache_limit = [], BATCHES_CACHED * (batch_characters or 0)
    sources = [
        Source(None if os.fspath(x) == "-" else Path(x), request, encoding)
        for x in without_answered(paths)
    ]
    found = [(x, _reader_of(x, reader, registry)) for x in sources]
    answered = [x.instance.table for _, x in found if isinstance(x.instance, AnswersReader)]
    if levels is None and any(table.has_levels for table in answered):
        label_options = replace(label_options, levels=True)
    if len(answered) == len(found) and not (label_map or categories or label_options.known):
        label_options = replace(label_options, exact=True)  # They are as the person left them.
    for source, its_reader in select_sheets(found, _names(sheet), every=all_sheets):
        inputs.append(ScannedInput(source, its_reader, label_options, limits, cache_limit))
        cache_limit -= inputs[-1].size
    yield from _harmonized_batches(inputs, request, label_options, all_sheets=all_sheets)


def _reader_of(source: Source, name: str | None, registry: Registry) -> ReaderComponent:
    if not (source.path and is_answer_file(source.path)):
        return choose_reader(source, name, registry)
    file = AnswerFile(source.path)
    data = None
    if file.data_path:
        data = read(file.data_path, labelled="optional", registry=registry, **kept_options(file))
    return ReaderComponent("reader", "answers", AnswersReader.open(file, data, source))


def _harmonized_batches(
    inputs: list[ScannedInput],
    request: ColumnRequest,
    label_options: LabelOptions,
    *,
    all_sheets: bool,
) -> Iterator[Dataset]:
    """The batches of all the inputs, each with the columns and label type of the whole."""
    inputs, passed_over = with_columns_chosen(inputs, all_sheets=all_sheets)
    extractors = [each.extractor for each in inputs]
    labels = LabelConverter([each.labels for each in extractors], label_options)
    for each in inputs:
        each.use_labels(labels)
    # Only now is it known that a sheet's labels are all placeholders, such as TBD.
    with_rows = {each.source.name for each in inputs if each.total}
    for each in [x for x in inputs if request.labelled and x.source.sheet and not x.total]:
        if each.extractor.kept and each.source.name in with_rows:
            inputs.remove(each)
            passed_over.append(Caution(f"Passed over {each.no_rows_error()}"))
    notes = [*chain.from_iterable(each.notes() for each in inputs), *passed_over, *labels.notes()]
    columns = list(dict.fromkeys(chain.from_iterable(each.columns for each in inputs)))
    text_columns = {column for extractor in extractors for column in extractor.text_columns}
    label_columns = {column for each in extractors for column in each.labels.columns}
    declared = ((each.reader.capabilities.group_column, each.columns) for each in inputs)
    group_columns = {name for name, its in declared if name and name in its} - label_columns
    total = sum(each.total for each in inputs)
    batches: Iterable[Dataset] = filter(len, chain.from_iterable(map(ScannedInput.batches, inputs)))
    for batch in batches if total else [Dataset(fields={name: [] for name in request.fields})]:
        yield replace(
            batch,
            columns=columns,
            notes=notes,
            text_columns=text_columns,
            text_choices=list(dict.fromkeys(tuple(x.text_columns) for x in extractors if x.kept)),
            label_columns=label_columns,
            label_choice=tuple(extractors[0].labels.columns),
            group_columns=sorted(group_columns),
            text_was_named=bool(request.text),
            total=total,
            unlabelled=sum(len(each.left_out.get(EMPTY_LABEL, ())) for each in extractors),
        )
        notes = []


def _names(choice: Names) -> tuple[str, ...]:
    several = [choice] if isinstance(choice, str | int) else choice or ()
    return tuple(map(str, several))
