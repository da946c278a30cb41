"""Converts whatever a caller passes as texts into `Rows`."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from shiwake._util.wording import listed, option
from shiwake.data.cells import UnusableValueError, join_texts, text_of
from shiwake.data.column_names import normalize_name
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
    """The text columns and fields that a model uses, and how to get them from any input.

    Attributes:
        text_columns: None to detect them by name; empty for a model that reads no text.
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
            return self._make_rows(data, data.fields)
        if hasattr(data, "columns") and (self.field_names or len(data.columns) != 1):
            return self._of_frame(data)
        items: Any = data if isinstance(data, str) else as_list(data, "texts")
        if items and isinstance(items[0], Mapping):
            return self._of_dicts(items)
        return self._make_rows(items, dict.fromkeys(() if items else self.field_names, items))

    def row(self, data: Any) -> Rows:
        """From one text, or from a dict or a Series of one row's values."""
        if isinstance(data, str) and not self.field_names:
            return Rows((check_text(data),))
        if isinstance(data, Rows) and len(data) == 1:
            return self.rows(data)
        return self.rows([dict(data.items()) if hasattr(data, "items") else check_text(data)])

    def fitted(self, rows: Rows) -> "InputSchema":
        """How later rows are to be read, so that they match these training rows."""
        if not self.field_names:
            return self
        return replace(self, needs_text=True) if any(rows) else replace(self, text_columns=())

    def probe(self) -> Rows:
        """A dummy row that the model accepts."""
        return Rows.of(["text"], {name: [None] for name in self.field_names})

    def refuse_label(self, column: object) -> None:
        """Raise if the column that holds the labels is one of the fields."""
        fields = map(normalize_name, self.field_names)
        if column is not None and normalize_name(str(column)) in fields:
            raise label_as_field(str(column), TABLE)

    def _of_dataset(self, data: Dataset) -> Rows:
        def column(name: str) -> list[Any]:
            return [row.get(name) for row in data.rows]

        if not data.rows:
            return self._make_rows(data.texts, dict.fromkeys(self.field_names, data.rows))
        unread = tuple(name for name in self.field_names if name not in data.fields)
        found = ColumnRequest(fields=unread).find_fields(data.columns, TABLE)
        if labels := data.label_columns.intersection(found.values()):
            raise label_as_field(min(labels), TABLE)
        fields = data.fields | {name: column(found[name]) for name in unread}
        # The model's own text columns override those that `read` only guessed.
        if (self.text_columns or unread) and not data.text_was_named:
            columns = [name for name in data.columns if name not in data.label_columns]
            texts = [_cell_texts(name, column(name)) for name in self._choose_text_columns(columns)]
            return self._make_rows(_join_columns(texts, len(data)), self._clean_fields(fields))
        if data.fields and not data.text_columns and self.needs_text and self.text_columns != ():
            raise DataError(
                f"This model reads text, and no column was read as that. The columns are "
                f"{listed(data.columns)}. Name the text column with {option('text_column')}."
            )
        return self._make_rows(data.texts, self._clean_fields(fields))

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
        # A field that no dict has counts as missing in every row.
        found = match_fields(self.field_names, keys, TABLE)
        keys |= {name: name for name in self.field_names if name not in found}
        return self._of_table(
            list(keys), lambda name: [record.get(keys[name]) for record in records], len(records)
        )

    def _of_table(self, names: list[str], column: Callable[[str], list[Any]], rows: int) -> Rows:
        found = ColumnRequest(fields=self.field_names).find_fields(names, TABLE)
        texts = [
            check_texts("" if value is None else value for value in _missing_as_none(column(name)))
            for name in self._choose_text_columns(names)
        ]
        fields = {name: column(found_column) for name, found_column in found.items()}
        return self._make_rows(_join_columns(texts, rows), self._clean_fields(fields))

    def _choose_text_columns(self, names: list[str]) -> list[str]:
        if self.text_columns == ():
            return []
        fields = tuple(match_fields(self.field_names, names, TABLE).values())
        request = ColumnRequest(self.text_columns or (), (), False, fields, self.needs_text)
        return request.choose(names, TABLE)[0]

    def _clean_fields(self, table: Fields) -> Fields:
        return {name: _missing_as_none(table[name]) for name in self.field_names}

    def _make_rows(self, texts: Iterable[str], table: Fields) -> Rows:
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


def _missing_as_none(values: list[Any]) -> list[Any]:
    """The values, with None for NaN, pandas.NA, NaT and the empty string."""
    if not set(map(type, values)) <= _BUILT_IN_TYPES:
        return [None if is_missing(value) or _is_blank(value) else value for value in values]
    return [value if value == value and value != "" else None for value in values]


def _is_blank(value: object) -> bool:
    return isinstance(value, str) and not value
