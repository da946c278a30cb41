"""Decides which columns hold the text, and which the label."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from shiwake._util.wording import listed, option
from shiwake.data import column_names as known
from shiwake.data.column_finder import ColumnFinder, Sample
from shiwake.data.column_names import normalize_name
from shiwake.data.label_columns import needed_label, usual_label
from shiwake.data.text_columns import (
    refuse_lone_subject,
    remaining_text,
    trained_texts,
    usual_texts,
)
from shiwake.errors import DataError

LONGEST_HEADING = 100


@dataclass(frozen=True)
class ColumnRequest:
    """The columns that the caller asked for.

    Attributes:
        text: The text columns that were named, if any.
        labels: The label columns that were named, if any.
        labelled: Whether a label column is needed.
        fields: The columns that are used as fields, and so are neither the text nor the label.
        needs_text: Whether a text column is needed. Beside fields, only a usual name makes one.
        textless: Whether no column is the text, whatever it is called.
        may_be_labelled: Whether a label column that is not needed is still used, if its name is
            the one that was asked for or a usual one.
        trained_text: The text columns that a model was trained on, if none were named.
        trained_labels: Likewise its label columns, which are used if a table has them all.
        has_header: False if every row is wanted, whatever it looks like.
    """

    text: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    labelled: bool = True
    fields: tuple[str, ...] = ()
    needs_text: bool = True
    textless: bool = False
    may_be_labelled: bool = False
    trained_text: tuple[str, ...] = ()
    trained_labels: tuple[str, ...] = ()
    has_header: bool = True

    @property
    def by_number(self) -> bool:
        """Whether columns were given by position, as those of a table with no header are."""
        names = self.text or self.trained_text or self.fields
        return bool(names) and all(name.isdecimal() for name in names)

    @cached_property
    def _requested_names(self) -> set[str]:
        names = (*self.text, *self.labels, *self.fields)
        return {normalize_name(name) for name in names if name and not name.isdecimal()}

    @cached_property
    def _trained_names(self) -> set[str]:
        return {normalize_name(name) for name in self.trained_text if not known.has_role(name)}

    def evidence(self, cells: Iterable[object]) -> int:
        """How much a row looks like the header: 0 not at all, 1 perhaps, 2 or more clearly."""
        headings = (cell for cell in cells if isinstance(cell, str) and self.has_header)
        names = {normalize_name(name) for name in headings if len(name) <= LONGEST_HEADING}
        return (
            3 * len(names & self._requested_names)
            # A lone cell may be a title, or a line of plain text.
            + (3 if len(names - {""}) > 1 else 1) * len(names & self._trained_names)
            + any(names & tier for tier in known.TEXT)
            + any(names & tier for tier in known.LABEL)
            + bool(names & (known.NAMED_TEXT | known.MAIN_BODY))
        )

    def choose(
        self, columns: Sequence[str], origin: str, sample: Sample = ()
    ) -> tuple[list[str], list[str]]:
        """The text columns and the label columns. `origin` names the input in errors.

        What the rows of the `sample` hold counts beside the names of the columns.
        """
        fields = set(self.find_fields(columns, origin).values())
        table = ColumnFinder(columns, origin, sample, fields)
        texts = [table.named(name, "text") for name in self.text]
        if not (texts or self.textless):
            texts = trained_texts(table, self.trained_text)
        labels = self._named_labels(table)
        for label in labels:
            if label in texts:
                raise DataError(f"{origin}: {label!r} cannot be both the text and the label.")
            if label in fields:
                raise label_as_field(label, origin)
        if not (texts or self.textless):
            texts = self._guess_texts(table.without(labels or self.labels))
        if self.labelled and not labels:
            labels = [needed_label(table.without(texts), self.fields)]
        elif self.may_be_labelled and not (self.labels or labels):
            labels = list(filter(None, [usual_label(table.without(texts), self.fields)]))
        return texts, labels

    def _guess_texts(self, table: ColumnFinder) -> list[str]:
        texts = usual_texts(table)
        if self.needs_text and not texts:
            if self.fields:  # A column that is left over may well leak the label.
                raise table.error("cannot tell which column holds the text", "text")
            texts = [remaining_text(table)]
        refuse_lone_subject(table, texts, self.trained_text)
        return texts

    def _named_labels(self, table: ColumnFinder) -> list[str]:
        if not self.labels and (self.labelled or self.may_be_labelled):
            found = match_fields(self.trained_labels, table.names, table.origin)
            return list(found.values()) if len(found) == len(self.trained_labels) else []
        if self.labelled:
            return [table.named(name, "label") for name in self.labels]
        named = (table.find(name, "label") for name in self.labels if self.may_be_labelled)
        return list(filter(None, named))

    def find_fields(self, columns: Sequence[str], origin: str) -> dict[str, str]:
        """The column of each field, which must be there."""
        found = match_fields(self.fields, columns, origin)
        if absent := [name for name in self.fields if name not in found]:
            raise DataError(
                f"{origin}: there is no column for the field{'s' if absent[1:] else ''} "
                f"{listed(absent)}. Its columns are {listed(columns) or 'none'}."
            )
        return found


def match_fields(fields: Sequence[str], columns: Iterable[str], origin: str) -> dict[str, str]:
    """The column of each field that has one: by its exact name, or else its normalized one."""
    available = dict.fromkeys(columns)
    found = {name: name for name in fields if name in available}
    if len(found) == len(fields):
        return found
    by_normal_name = defaultdict(list)
    for column in available:
        if column not in found:
            by_normal_name[normalize_name(column)].append(column)
    for name in fields:
        if name not in found and (matches := by_normal_name.pop(normalize_name(name), None)):
            if matches[1:]:
                raise DataError(f"{origin}: {listed(matches)} could each be the field {name!r}.")
            found[name] = matches[0]
    return {name: found[name] for name in fields if name in found}


def label_as_field(column: str, origin: str) -> DataError:
    return DataError(
        f"{origin}: {column!r} holds the labels, so as a field it would give the answer away. "
        f"Leave it out of the fields, or name another column with {option('label_column')}."
    )
