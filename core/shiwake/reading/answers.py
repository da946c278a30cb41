"""Reads a file of answers as the rows of its data, with the labels that were given since."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from shiwake._util.files import StrPath
from shiwake._util.wording import counted, listed
from shiwake.answers.file import AnswerFile, answers_beside, is_answer_file
from shiwake.answers.labels import Answers, key_of
from shiwake.answers.table import AnsweredTable
from shiwake.contracts.protocols import NumberedRow
from shiwake.data.columns import ColumnRequest, match_fields
from shiwake.data.dataset import Dataset
from shiwake.data.source import Source
from shiwake.errors import DataError, MissingFileError
from shiwake.reading.labels.descriptions import read_descriptions

FILE_OPTIONS = ("label_map", "categories")
KEPT_OPTIONS: dict[str, type] = {
    **dict.fromkeys(["text_column", "label_column", "sheet"], list),
    **dict.fromkeys(["trained_text", "trained_label_columns"], list),
    **dict.fromkeys(["label_separator", "encoding", "reader", *FILE_OPTIONS], str),
    **dict.fromkeys(["exact_labels", "levels", "all_sheets"], bool),
}
"""Those of `read` that a file of answers keeps, so that its data is read the same way again."""


def kept_options(file: AnswerFile) -> dict[str, Any]:
    kept = file.header.get("reading", {})
    for name, value in kept.items():
        items = value if isinstance(value, list) else []
        is_sound = isinstance(value, KEPT_OPTIONS.get(name, object))
        if not (is_sound and all(isinstance(item, str) for item in items)):
            raise DataError(f"{file.path}: its header is damaged, at {listed([name])}.")
    return {
        name: file.path.parent / kept[name] if name in FILE_OPTIONS else kept[name]
        for name in KEPT_OPTIONS
        if name in kept
    }


def options_to_keep(file: AnswerFile, options: dict[str, Any]) -> dict[str, Any]:
    given = {name: x for name, x in options.items() if name in KEPT_OPTIONS and is_given(name, x)}
    return {
        name: file.relative(x) if name in FILE_OPTIONS else list(x) if isinstance(x, tuple) else x
        for name, x in given.items()
    }


def is_given(name: str, value: object) -> bool:
    return bool(value) or (name == "levels" and value is False)


def without_answered(paths: Sequence[StrPath]) -> list[StrPath]:
    """Answers bring their data with them, so it must not be read a second time."""
    files = [AnswerFile(Path(path)) for path in paths if is_answer_file(Path(path))]
    answered = {file.data_path.resolve() for file in files if file.data_path}
    return [path for path in paths if not answered or Path(path).resolve() not in answered]


def answers_of(path: StrPath) -> Path | None:
    """The answers beside some data, if there are any."""
    has_name = os.fspath(path) != "-" and Path(path).resolve().name
    return beside if has_name and (beside := answers_beside(Path(path))).is_file() else None


def refuse_other_texts(file: AnswerFile, data: Dataset) -> None:
    """A column that has gone may have been renamed. If so, the answered texts are in another."""
    before = kept_options(file).get("trained_text", [])
    if set(before) <= set(data.columns):
        return
    if Answers.of(file.entries).given.keys().isdisjoint(map(key_of, data.texts)):
        raise DataError(
            f"The answers in {file.path} are about {listed(before)}, "
            f"which {file.data_path} no longer has."
        )


def kept_categories(paths: Sequence[StrPath]) -> dict[str, list[str]] | None:
    """The categories that some files of answers began from, by their present names."""
    described: dict[str, list[str]] = {}
    for file in map(AnswerFile, map(Path, paths)):
        if categories := kept_options(file).get("categories"):
            described |= Answers.of(file.entries).renamed_categories(read_descriptions(categories))
    return described or None


def _columns_to_take(table: AnsweredTable, source: Source) -> ColumnRequest:
    """Columns that were named, but that the data lacks, are meant for another input."""
    asked = source.columns
    labels = match_fields(asked.labels, table.columns, source.name).values()
    if others := [name for name in labels if name not in table.label_columns]:
        raise source.error(
            f"its answers are for {listed(table.label_columns)}, not {listed(others)}."
        )
    text = tuple(match_fields(asked.text, table.columns, source.name).values())
    if not (text or asked.textless):
        text = tuple(table.text_columns)
    return replace(asked, text=text, labels=tuple(table.label_columns))


@dataclass
class AnswersReader:
    table: AnsweredTable
    notes: list[str]

    @classmethod
    def open(cls, file: AnswerFile, data: Dataset | None, source: Source) -> AnswersReader:
        """`data` is None if it is gone. The source is told which columns to take."""
        if not file.header:
            raise MissingFileError(f"Cannot read {file.path}: there are no answers in it.")
        if data is not None:
            refuse_other_texts(file, data)
        table = AnsweredTable(data or Dataset(), Answers.of(file.entries))
        source.unit = "row"
        source.columns = _columns_to_take(table, source)
        answers = counted(len(table.answers.given), "answer")
        if data is None:
            return cls(table, [f"The data of these {answers} is gone, so only they were read."])
        notes = [f"They are the rows of {file.data_path}, with {answers}."]
        if table.missing:
            notes.append(f"Kept {counted(len(table.missing), 'answer')} whose text it has no more.")
        return cls(table, notes)

    @property
    def group_column(self) -> str | None:
        return next(iter(self.table.data.group_columns), None)

    def read(self, source: Source) -> Iterator[NumberedRow]:
        source.notes[:] = self.notes
        return zip(self.table.dataset.row_numbers, self.table.dataset.rows, strict=True)
