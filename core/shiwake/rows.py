"""Rows: texts, and the other fields that a model is told to use."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from shiwake.errors import DataError
from shiwake.inputs import as_list, check_text, check_texts, is_missing
from shiwake.reading import ColumnRequest, Dataset, listed

Fields = Mapping[str, list[Any]]
"""For each field, its value in every row. A missing value is None."""

NO_FIELDS: Fields = {}


class Rows(list[str]):
    """A list of texts, with the rows' other `fields`. A model takes it wherever it takes texts."""

    fields = NO_FIELDS

    @classmethod
    def of(cls, texts: Iterable[str], fields: Fields = NO_FIELDS) -> "Rows":
        rows = cls(texts)
        if fields:
            rows.fields = fields
        return rows

    def take(self, positions: Iterable[int]) -> "Rows":
        positions = list(positions)
        return Rows.of([self[row] for row in positions], take_fields(self.fields, positions))


def take_fields(fields: Fields, positions: Sequence[int]) -> Fields:
    return {name: [values[row] for row in positions] for name, values in fields.items()}


@dataclass(frozen=True)
class Intake:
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
            table = _table_of(data.rows, data.columns if self.field_names else ())
            return self._join(data.texts, table)
        if isinstance(data, Rows):
            return self._join(data, data.fields)
        if hasattr(data, "columns") and (self.field_names or len(data.columns) != 1):
            table = {str(name): data[name].to_numpy().tolist() for name in data.columns}
            return self._join(self._texts(table, len(data)), table)
        items: Any = data if isinstance(data, str) else as_list(data, "texts")
        if items and isinstance(items[0], Mapping):
            if not all(isinstance(item, Mapping) for item in items):
                raise DataError("Some rows are dicts and some are not. Give them all as one kind.")
            # A key that no row has may still be a value that each happens to miss.
            names = dict.fromkeys([*(name for item in items for name in item), *self.field_names])
            table = _table_of(items, names)
            return self._join(self._texts(table, len(items)), table)
        return self._join(items, dict.fromkeys(() if items else self.field_names, items))

    def row(self, data: Any) -> Rows:
        """From one text, or from a dict or a Series of one row's values."""
        if isinstance(data, str) and not self.field_names:
            return Rows((check_text(data),))
        return self.rows([dict(data.items()) if hasattr(data, "items") else check_text(data)])

    def blank_row(self) -> Rows:
        return Rows.of([""], {name: [None] for name in self.field_names})

    def _join(self, texts: Iterable[str], table: Fields) -> Rows:
        texts = check_texts(texts)
        if absent := [name for name in self.field_names if name not in table]:
            given = f"The columns are {listed(table)}." if table else "Give a table, or dicts."
            raise DataError(f"This model needs the fields {listed(absent)}. {given}")
        fields = {
            name: [None if is_missing(value) else value for value in table[name]]
            for name in self.field_names
        }
        return Rows.of([""] * len(texts) if self.text_columns == () else texts, fields)

    def _texts(self, table: Fields, rows: int) -> list[str]:
        if self.text_columns == ():
            return [""] * rows
        request = ColumnRequest(
            self.text_columns or (),
            labelled=False,
            fields=self.field_names,
            needs_text=self.needs_text,
        )
        names, _ = request.choose(list(table), "The table")
        columns = [
            check_texts("" if is_missing(value) else value for value in table[name])
            for name in names
        ]
        return ["\n".join(filter(None, parts)) for parts in zip([""] * rows, *columns, strict=True)]


def _table_of(records: Sequence[Mapping[str, Any]], names: Iterable[str]) -> Fields:
    return {name: [record.get(name) for record in records] for name in names}
