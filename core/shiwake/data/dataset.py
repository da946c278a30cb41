"""What `read` gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from shiwake._util.wording import counted, listed
from shiwake.data.columns import match_fields
from shiwake.errors import DataError

CHOSEN_BY = "chosen_by"
"""The column that says what brought a row to be labelled: "chance", the "model" or a "person"."""
PICKERS = ("model", "person")
"""Rows that these chose are no fair sample."""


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
        sheets: The sheet that each row is from, or None if its input has none.
        notes: Sentences that say what was read, how, and what was left out.
        fields: For each field that was asked for, its value in every row, unchanged.
        text_columns: Those that the texts came from, in any input.
        text_choices: The same in order, once for each different choice among the inputs.
        label_columns: Those that the labels came from.
        label_choice: The same in order, of the first input.
        text_was_named: Whether the caller chose the text columns.
        total: The number of rows that were read: of all the batches, if this is one.
        group_columns: Those by which the readers ask for rows to be held out together.
        unlabelled: The number of rows that were left out for having an empty label.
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
    total: int = 0
    sheets: list[str | None] = field(default_factory=list)
    label_choice: tuple[str, ...] = ()
    text_choices: list[tuple[str, ...]] = field(default_factory=list)
    group_columns: list[str] = field(default_factory=list)
    unlabelled: int = 0

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def groups(self) -> list[Any]:
        """Each row's group, such as a message's thread, or None if it has none."""
        values = ((row.get(name) for name in self.group_columns) for row in self.rows)
        return [next((each for each in its if each not in (None, "")), None) for its in values]

    def column(self, name: str) -> list[Any]:
        """Each row's value in the column of that name, in any case or width."""
        if not (
            found := match_fields([name], self.columns, self.files[0] if self.files else "The data")
        ):
            raise DataError(
                f"There is no column called {name!r}. The columns are {listed(self.columns)}."
            )
        return [row.get(found[name]) for row in self.rows]

    def take(self, positions: Sequence[int]) -> Dataset:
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
            sheets=some(self.sheets),
            fields={name: some(values) for name, values in self.fields.items()},
        )

    def extend(self, batch: Dataset) -> None:
        """Append a later batch from the same call of `read_batches`."""
        self.texts += batch.texts
        self.labels += batch.labels
        self.rows += batch.rows
        self.row_numbers += batch.row_numbers
        self.files += batch.files
        self.sheets += batch.sheets
        for name, values in self.fields.items():
            values += batch.fields[name]

    def __repr__(self) -> str:
        return f"<Dataset of {counted(len(self), 'row')} with columns {self.columns}>"
