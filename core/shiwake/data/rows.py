"""Rows: texts, and the other fields that a model is told to use."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

Fields = Mapping[str, list[Any]]
"""For each field, its value in every row. A missing value is None."""

NO_FIELDS: Fields = {}

TextChoices = tuple[tuple[str, ...], ...]
"""The columns that were joined into the texts, once for each different choice among the tables."""


class Rows(list[str]):
    """A list of texts, with the rows' other `fields`. A model takes it wherever it takes texts."""

    fields = NO_FIELDS
    text_choices: TextChoices = ()
    label_columns: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, texts: Iterable[str], fields: Fields = NO_FIELDS, text_choices: TextChoices = ()
    ) -> Rows:
        rows = cls(texts)
        rows.text_choices = text_choices
        if fields:
            rows.fields = fields
        return rows

    @classmethod
    def concatenate(cls, parts: Sequence[Rows]) -> Rows:
        fields = {
            name: [*chain(*(part.fields[name] for part in parts))] for name in parts[0].fields
        }
        choices = dict.fromkeys(choice for part in parts for choice in part.text_choices)
        return cls.of(chain(*parts), fields, tuple(choices)).labelled_by(parts[0].label_columns)

    def take(self, positions: Iterable[int]) -> Rows:
        positions = list(positions)
        fields = take_fields(self.fields, positions)
        rows = Rows.of(map(self.__getitem__, positions), fields, self.text_choices)
        return rows.labelled_by(self.label_columns)

    def labelled_by(self, columns: tuple[str, ...]) -> Rows:
        """Note the columns that their labels came from, for a model to remember."""
        self.label_columns = columns
        return self


def take_fields(fields: Fields, positions: Sequence[int]) -> Fields:
    return {name: [values[row] for row in positions] for name, values in fields.items()}
