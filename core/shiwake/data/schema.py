"""Converts whatever a caller passes as texts into `Rows`."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from typing import Any

from shiwake._util.wording import listed, option
from shiwake.data.cells import UnusableValueError, join_columns, text_of
from shiwake.data.column_contents import SAMPLE_ROWS
from shiwake.data.column_finder import ColumnFinder, Sample
from shiwake.data.column_names import normalize_name
from shiwake.data.columns import ColumnRequest, label_as_field, match_fields
from shiwake.data.dataset import Dataset
from shiwake.data.frames import collected, names_of, records_of, values_of
from shiwake.data.inputs import as_list, check_text, check_texts, is_missing
from shiwake.data.rows import Fields, Rows, TextChoices
from shiwake.data.text_columns import (
    format_stand_in,
    is_plain_text,
    refuse_lone_subject,
    trained_texts,
)
from shiwake.errors import DataError, ShiwakeWarning

TABLE = "The table"

_BUILT_IN_TYPES = {str, int, float, bool, list, type(None)}
"""Values of these types can be tested for NaN with `==`, which is quick."""


@dataclass(frozen=True)
class InputSchema:
    """The text columns and fields that a model uses, and how to get them from any input.

    Attributes:
        text_columns: Those that it was trained on or told to read. None to find them in each
            table, and empty for a model that reads no text.
        needs_text: Whether a table with no column of text is a mistake.
        text_is_required: Whether a table must have `text_columns`, as one to learn from must.
            Otherwise the text of a table that has none of them is found as in training.
        label_columns: Those that it was trained on, if it learned from what `read` gave.
    """

    field_names: tuple[str, ...] = ()
    text_columns: tuple[str, ...] | None = None
    needs_text: bool = True
    text_is_required: bool = False
    label_columns: tuple[str, ...] = ()

    def rows(self, data: Any) -> Rows:
        """From texts, `Rows`, a `Dataset`, a table of any library, or a dict for each row."""
        if isinstance(data, Dataset):
            return self._of_dataset(data).labelled_by(data.label_choice)
        if isinstance(data, Rows):
            rows = self._make_rows(data, data.fields, data.text_choices)
            return rows.labelled_by(data.label_columns)
        if hasattr(data := collected(data), "columns"):
            is_table = self.field_names or len(names_of(data)) != 1
            return self._of_frame(data) if is_table else self._of_one_column(data)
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

    def fitted(self, rows: Rows) -> InputSchema:
        """How later rows are to be read, so that they match these training rows."""
        fitted = replace(self, text_is_required=False, label_columns=rows.label_columns)
        if self.field_names and not any(rows):
            return replace(fitted, text_columns=())
        return replace(fitted.with_columns_of(rows), needs_text=True)

    def with_columns_of(self, rows: Rows) -> InputSchema:
        """Remember the columns of the texts: the most that any of their tables gave."""
        choices = [choice for choice in rows.text_choices if choice]
        if not choices or self.text_columns == ():
            return self
        widest = max(choices, key=len)
        names = set(map(normalize_name, widest))
        shared = (names.intersection(map(normalize_name, choice)) for choice in choices)
        # A table like one that was learned from must not be refused for having only some.
        is_consistent = all(some in (names, set()) for some in shared)
        return replace(self, text_columns=widest if is_consistent else None)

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
        fields = self._clean_fields(data.fields | {name: column(found[name]) for name in unread})
        choices = tuple(data.text_choices)
        # The model's own text columns override those that `read` only guessed.
        is_own = self.text_columns == () or choices == (self.text_columns,)
        if (unread or (self.text_columns and not is_own)) and not data.text_was_named:
            texts, choices = self._reread_texts(data)
            return self._make_rows(texts, fields, choices)
        if data.fields and not data.text_columns and self.needs_text and self.text_columns != ():
            raise DataError(
                f"This model reads text, and no column was read as that. The columns are "
                f"{listed(data.columns)}. Name the text column with {option('text_column')}."
            )
        return self._make_rows(data.texts, fields, choices)

    def _reread_texts(self, data: Dataset) -> tuple[list[str], TextChoices]:
        """Each input of a dataset has its own columns, so each is a table of its own."""
        inputs = defaultdict(list)
        for position, place in enumerate(zip_longest(data.files, data.sheets, data.rows)):
            inputs[place[:2]].append(position)
        texts, choices = list(data.texts), []
        for (file, _), positions in inputs.items():
            rows = [data.rows[position] for position in positions]
            names = dict.fromkeys(chain.from_iterable(rows))
            columns = self._choose_text_columns(
                [name for name in names if name not in data.label_columns],
                _spread(rows),
                file or TABLE,
            )
            cells = [_cell_texts(name, [row.get(name) for row in rows]) for name in columns]
            for position, text in zip(positions, join_columns(cells, len(rows)), strict=True):
                texts[position] = text
            choices.append(tuple(columns))
        return texts, tuple(dict.fromkeys(choices))

    def _of_one_column(self, frame: Any) -> Rows:
        """Its column is the text whatever it is called, unless it is only a part of the model's."""
        names = [name for name in names_of(frame) if isinstance(name, str)]
        if self.text_columns and not self.text_is_required:
            table = ColumnFinder(names, TABLE)
            if not trained_texts(table, self.text_columns):
                refuse_lone_subject(table, names, self.text_columns)
        return self._make_rows(as_list(frame, "texts"), {}, (tuple(names),))

    def _of_frame(self, frame: Any) -> Rows:
        keys = {str(key): key for key in names_of(frame)}
        counts = Counter(map(str, names_of(frame)))

        def column(name: str) -> list[Any]:
            if counts[name] > 1:
                raise DataError(f"{TABLE} has {counts[name]} columns called {name!r}.")
            return values_of(frame[keys[name]])

        return self._of_table(list(keys), column, len(frame), records_of(_spread(frame)))

    def _of_dicts(self, records: list[Any]) -> Rows:
        if not all(isinstance(record, Mapping) for record in records):
            raise DataError("Some rows are dicts and some are not. Give them all as one kind.")
        keys = {str(key): key for key in dict.fromkeys(chain.from_iterable(records))}
        # A field that no dict has counts as missing in every row.
        found = match_fields(self.field_names, keys, TABLE)
        keys |= {name: name for name in self.field_names if name not in found}
        sample = [{str(key): value for key, value in row.items()} for row in _spread(records)]
        return self._of_table(
            list(keys), lambda name: [row.get(keys[name]) for row in records], len(records), sample
        )

    def _of_table(
        self, names: list[str], column: Callable[[str], list[Any]], rows: int, sample: Sample
    ) -> Rows:
        found = ColumnRequest(fields=self.field_names).find_fields(names, TABLE)
        chosen = self._choose_text_columns(names, sample, TABLE)
        texts = [check_texts(column(name)) for name in chosen]
        fields = self._clean_fields({name: column(its) for name, its in found.items()})
        return self._make_rows(join_columns(texts, rows), fields, (tuple(chosen),))

    def _choose_text_columns(self, names: list[str], sample: Sample, origin: str) -> list[str]:
        if self.text_columns == ():
            return []
        own = self.text_columns or ()
        named, trained = (own, ()) if self.text_is_required else ((), own)
        fields = tuple(match_fields(self.field_names, names, origin).values())
        request = ColumnRequest(named, (), False, fields, self.needs_text, trained_text=trained)
        chosen = request.choose(names, origin, sample)[0]
        if not is_plain_text(names) and (remark := format_stand_in(chosen, trained)):
            warnings.warn(remark, ShiwakeWarning, stacklevel=2)
        return chosen

    def _clean_fields(self, table: Fields) -> Fields:
        return {name: _missing_as_none(table[name]) for name in self.field_names}

    def _make_rows(self, texts: Iterable[str], table: Fields, choices: TextChoices = ()) -> Rows:
        texts = check_texts(texts)
        if absent := [name for name in self.field_names if name not in table]:
            given = f"The rows have {listed(table)}." if table else "Give a table, or dicts."
            raise DataError(f"This model needs the fields {listed(absent)}. {given}")
        fields = {name: table[name] for name in self.field_names}
        return Rows.of([""] * len(texts) if self.text_columns == () else texts, fields, choices)


def _spread(rows: Any) -> Any:
    """A sample from all over a list or a DataFrame."""
    return rows[:: 1 + len(rows) // SAMPLE_ROWS]


def _cell_texts(name: str, cells: list[Any]) -> list[str]:
    try:
        return list(map(text_of, cells))
    except UnusableValueError as error:
        raise DataError(f"The column {name!r} {error}.") from None


def _missing_as_none(values: list[Any]) -> list[Any]:
    """The values, with None for NaN, pandas.NA, NaT and the empty string."""
    if not set(map(type, values)) <= _BUILT_IN_TYPES:
        return [None if is_missing(value) or _is_blank(value) else value for value in values]
    return [value if value == value and value != "" else None for value in values]


def _is_blank(value: object) -> bool:
    return isinstance(value, str) and not value
