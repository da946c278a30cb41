"""Decides which columns hold the text, and which the label."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from shiwake._util.wording import listed, option
from shiwake.data import column_names as known
from shiwake.data.column_names import normalize_name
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
    """

    text: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    labelled: bool = True
    fields: tuple[str, ...] = ()
    needs_text: bool = True
    textless: bool = False
    may_be_labelled: bool = False
    trained_text: tuple[str, ...] = ()

    @property
    def by_number(self) -> bool:
        """Whether columns were given by position, as those of a table with no header are."""
        names = self.text or self.fields
        return bool(names) and all(name.isdecimal() for name in names)

    @cached_property
    def _requested_names(self) -> set[str]:
        names = (*self.text, *self.labels, *self.fields)
        return {normalize_name(name) for name in names if name and not name.isdecimal()}

    def evidence(self, cells: Iterable[object]) -> int:
        """How much a row looks like the header: 0 not at all, 1 perhaps, 2 or more clearly."""
        headings = (cell for cell in cells if isinstance(cell, str))
        names = {normalize_name(name) for name in headings if len(name) <= LONGEST_HEADING}
        return (
            3 * len(names & self._requested_names)
            + any(names & tier for tier in known.TEXT)
            + any(names & tier for tier in known.LABEL)
            + bool(names & (known.NAMED_TEXT | known.MAIN_BODY))
        )

    def choose(
        self, columns: Sequence[str], origin: str, sample: Sequence[Mapping[str, Any]] = ()
    ) -> tuple[list[str], list[str]]:
        """The text columns and the label columns. `origin` names the input in errors."""
        fields = set(self.find_fields(columns, origin).values())
        table = _ColumnFinder(columns, origin, fields)
        texts = [table.named(name, "text") for name in self.text]
        labels = self._named_labels(table)
        for label in labels:
            if label in texts:
                raise DataError(f"{origin}: {label!r} cannot be both the text and the label.")
            if label in fields:
                raise label_as_field(label, origin)
        if not self.textless:
            texts = texts or table.usual_texts(taken=labels or self.labels)
        if (self.labelled or self.may_be_labelled) and not self.labels:
            labels = list(filter(None, [table.usual_label(taken=texts)]))
        if self.needs_text and not texts:
            if self.fields:  # A column that is left over may well leak the label.
                raise table.error("cannot tell which column holds the text", "text")
            texts = [table.only_one_left("text", taken=labels)]
        if self.labelled and not labels:
            labels = [table.only_one_left("label", taken=texts)]
        return texts, labels

    def _named_labels(self, table: "_ColumnFinder") -> list[str]:
        if self.labelled:
            return [table.named(name, "label") for name in self.labels]
        found = (table.find(name, "label") for name in self.labels if self.may_be_labelled)
        return list(filter(None, found))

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


@dataclass(frozen=True)
class _ColumnFinder:
    """Finds a column for a role, "text" or "label", among those not `taken` and not fields."""

    names: Sequence[str]
    origin: str
    fields: Collection[str]

    def named(self, name: str, role: str) -> str:
        if (column := self.find(name, role)) is None:
            raise self.error(f"there is no column called {name!r}", role)
        return column

    def find(self, name: str, role: str) -> str | None:
        if name in self.names:
            return name
        if match := replace(self, fields=()).usual(role, [{normalize_name(name)}], taken=()):
            return match
        positions = {str(position): column for position, column in enumerate(self.names, 1)}
        return positions.get(name)

    def usual(
        self, role: str, tiers: Iterable[Collection[str]], taken: Collection[str | None]
    ) -> str | None:
        for tier in tiers:
            matches = self._among(tier, taken)
            if len(matches) > 1:
                raise self.error(f"{listed(matches)} could each be the {role}", role)
            if matches:
                return matches[0]
        return None

    def usual_label(self, taken: Collection[str]) -> str | None:
        """A less likely column never replaces one that was named as a field."""
        for tier in known.LABEL:
            if label := self.usual("label", [tier], taken):
                return label
            if fields := [name for name in self.fields if normalize_name(name) in tier]:
                problem = f"{min(fields)!r} looks like the label, which cannot also be a field"
                raise self.error(problem, "label")
        return None

    def usual_texts(self, taken: Collection[str | None]) -> list[str]:
        """A column called "text" is used alone, and a body is joined to its subject."""
        main = self.usual("text", known.TEXT, taken)
        if main is None:
            return []
        headings = self._among(known.HEADING, [main, *taken])
        joined = len(headings) == 1 and normalize_name(main) not in known.NAMED_TEXT
        return [*headings, main] if joined else [main]

    def only_one_left(self, role: str, taken: Collection[str | None]) -> str:
        taken = {*taken, *self.fields}
        left = [name for name in self.names if name not in taken and not known.has_role(name)]
        if len(left) != 1:
            raise self.error(f"cannot tell which column holds the {role}", role)
        return left[0]

    def _among(self, names: Collection[str], taken: Collection[str | None]) -> list[str]:
        taken = {*taken, *self.fields}
        return [name for name in self.names if name not in taken and normalize_name(name) in names]

    def error(self, problem: str, role: str) -> DataError:
        return DataError(
            f"{self.origin}: {problem}. Its columns are {listed(self.names) or 'none'}. "
            f"Name the {role} column with {option(f'{role}_column')}."
        )
