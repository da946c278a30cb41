"""Converts whatever a caller passes as texts into `Rows`."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

from shiwake._util.wording import listed, option
from shiwake.data.cells import UnusableValueError, join_texts, text_of
from shiwake.data.column_names import fold
from shiwake.data.columns import ColumnRequest, label_as_field, match_fields
from shiwake.data.dataset import Dataset
from shiwake.data.inputs import as_list, check_text, check_texts, is_missing
from shiwake.data.rows import Fields, Rows
from shiwake.errors import DataError

TABLE = "The table"

_BUILT_IN_TYPES = {str, int, float, bool, list, type(None)}
"""Values of these types can be tested for NaN with `==`, which is quick."""


@dataclass(frozen=True)
class InputSchema:
    """Takes from the caller's data what a model uses, and nothing else.

    Attributes:
        text_columns: None to go by their names; empty for a model that reads no text.
        needs_text: Whether a table with no column of text is a mistake.
    """

    field_names: tuple[str, ...] = ()
    text_columns: tuple[str, ...] | None = None
    needs_text: bool = True

    def rows(self, data: Any) -> Rows:
        """From texts, `Rows`, a `Dataset`, a DataFrame, or a dict for each row."""
        if isinstance(data, Dataset):
            return self._of_dataset(data)
        if isinstance(data, Rows):
            return self._join(data, data.fields)
        if hasattr(data, "columns") and (self.field_names or len(data.columns) != 1):
            return self._of_frame(data)
        items: Any = data if isinstance(data, str) else as_list(data, "texts")
        if items and isinstance(items[0], Mapping):
            return self._of_dicts(items)
        return self._join(items, dict.fromkeys(() if items else self.field_names, items))

    def row(self, data: Any) -> Rows:
        """From one text, or from a dict or a Series of one row's values."""
        if isinstance(data, str) and not self.field_names:
            return Rows((check_text(data),))
        if isinstance(data, Rows) and len(data) == 1:
            return self.rows(data)
        return self.rows([dict(data.items()) if hasattr(data, "items") else check_text(data)])

    def probe(self) -> Rows:
        """A row that any model can take."""
        return Rows.of(["text"], {name: [None] for name in self.field_names})

    def refuse_label(self, column: object) -> None:
        """Raise if the column that holds the labels is one of the fields."""
        if column is not None and fold(str(column)) in map(fold, self.field_names):
            raise label_as_field(str(column), TABLE)

    def _of_dataset(self, data: Dataset) -> Rows:
        def column(name: str) -> list[Any]:
            return [row.get(name) for row in data.rows]

        if not data.rows:
            return self._join(data.texts, dict.fromkeys(self.field_names, data.rows))
        unread = tuple(name for name in self.field_names if name not in data.fields)
        found = ColumnRequest(fields=unread).find_fields(data.columns, TABLE)
        if labels := data.label_columns.intersection(found.values()):
            raise label_as_field(min(labels), TABLE)
        fields = data.fields | {name: column(found[name]) for name in unread}
        # What `read` only guessed to be the text gives way to what the model knows.
        if (self.text_columns or unread) and not data.text_was_named:
            columns = [name for name in data.columns if name not in data.label_columns]
            texts = [_cell_texts(name, column(name)) for name in self._text_names(columns)]
            return self._join(_join_columns(texts, len(data)), self._cleaned(fields))
        if data.fields and not data.text_columns and self.needs_text and self.text_columns != ():
            raise DataError(
                f"This model reads text, and no column was read as that. The columns are "
                f"{listed(data.columns)}. Name the text column with {option('text_column')}."
            )
        return self._join(data.texts, self._cleaned(fields))

    def _of_frame(self, frame: Any) -> Rows:
        keys = {str(key): key for key in frame.columns}
        counts = Counter(map(str, frame.columns))

        def column(name: str) -> list[Any]:
            if counts[name] > 1:
                raise DataError(f"{TABLE} has {counts[name]} columns called {name!r}.")
            values: list[Any] = frame[keys[name]].to_list()
            return values

        return self._of_table(list(keys), column, len(frame))

    def _of_dicts(self, records: list[Any]) -> Rows:
        if not all(isinstance(record, Mapping) for record in records):
            raise DataError("Some rows are dicts and some are not. Give them all as one kind.")
        keys = {str(key): key for key in dict.fromkeys(chain.from_iterable(records))}
        # A key that no row has may still be a value that each happens to miss.
        found = match_fields(self.field_names, keys, TABLE)
        keys |= {name: name for name in self.field_names if name not in found}
        return self._of_table(
            list(keys), lambda name: [record.get(keys[name]) for record in records], len(records)
        )

    def _of_table(self, names: list[str], column: Callable[[str], list[Any]], rows: int) -> Rows:
        found = ColumnRequest(fields=self.field_names).find_fields(names, TABLE)
        texts = [
            check_texts("" if value is None else value for value in _with_none(column(name)))
            for name in self._text_names(names)
        ]
        fields = {name: column(its) for name, its in found.items()}
        return self._join(_join_columns(texts, rows), self._cleaned(fields))

    def _text_names(self, names: list[str]) -> list[str]:
        if self.text_columns == ():
            return []
        fields = tuple(match_fields(self.field_names, names, TABLE).values())
        request = ColumnRequest(self.text_columns or (), None, False, fields, self.needs_text)
        return request.choose(names, TABLE)[0]

    def _cleaned(self, table: Fields) -> Fields:
        return {name: _with_none(table[name]) for name in self.field_names}

    def _join(self, texts: Iterable[str], table: Fields) -> Rows:
        texts = check_texts(texts)
        if absent := [name for name in self.field_names if name not in table]:
            given = f"The rows have {listed(table)}." if table else "Give a table, or dicts."
            raise DataError(f"This model needs the fields {listed(absent)}. {given}")
        fields = {name: table[name] for name in self.field_names}
        return Rows.of([""] * len(texts) if self.text_columns == () else texts, fields)


def _cell_texts(name: str, cells: list[Any]) -> list[str]:
    try:
        return list(map(text_of, cells))
    except UnusableValueError as error:
        raise DataError(f"The column {name!r} {error}.") from None


def _join_columns(columns: list[list[str]], rows: int) -> list[str]:
    return list(map(join_texts, zip(*columns, strict=True))) if columns else [""] * rows


def _with_none(values: list[Any]) -> list[Any]:
    """The values, with None for each of the ways in which tables mark a gap."""
    if not set(map(type, values)) <= _BUILT_IN_TYPES:
        return [None if is_missing(value) or _is_blank(value) else value for value in values]
    return [value if value == value and value != "" else None for value in values]


def _is_blank(value: object) -> bool:
    return isinstance(value, str) and not value
