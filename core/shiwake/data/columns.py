"""Decides which columns hold the text, and which the label."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from shiwake._util.wording import listed, option
from shiwake.data import column_names as known
from shiwake.data.column_names import fold
from shiwake.errors import DataError

LONGEST_NAME = 100


@dataclass(frozen=True)
class ColumnRequest:
    """The columns that the caller asked for.

    Attributes:
        text: The text columns that were named, if any.
        label: The label column, if it was named.
        labelled: Whether a label column is needed.
        fields: The columns that are used as fields, and so are neither the text nor the label.
        needs_text: Whether a text column is needed. Beside fields, only a usual name makes one.
        textless: Whether no column is the text, whatever it is called.
        may_be_labelled: Whether a label column that is not needed is still used, if its name is
            the one that was asked for or a usual one.
    """

    text: tuple[str, ...] = ()
    label: str | None = None
    labelled: bool = True
    fields: tuple[str, ...] = ()
    needs_text: bool = True
    textless: bool = False
    may_be_labelled: bool = False

    @property
    def by_number(self) -> bool:
        """Whether columns were given by position, as those of a table with no header are."""
        names = self.text or self.fields
        return bool(names) and all(name.isdecimal() for name in names)

    @cached_property
    def _asked(self) -> set[str]:
        names = (*self.text, self.label, *self.fields)
        return {fold(name) for name in names if name and not name.isdecimal()}

    def evidence(self, cells: Iterable[object]) -> int:
        """How much a row looks like the header: 0 not at all, 1 perhaps, 2 or more clearly."""
        names = {fold(c) for c in cells if isinstance(c, str) and len(c) <= LONGEST_NAME}
        return (
            3 * len(names & self._asked)
            + any(names & tier for tier in known.TEXT)
            + any(names & tier for tier in known.LABEL)
            + bool(names & (known.PLAIN_TEXT | known.MAIN_BODY))
        )

    def choose(self, columns: Sequence[str], place: str) -> tuple[list[str], str | None]:
        """Give the text columns and the label column, or say what would settle them."""
        fields = set(self.find_fields(columns, place).values())
        table = _Columns(columns, place, fields)
        texts = [table.named(name, "text") for name in self.text]
        label = self._named_label(table)
        if label in texts:
            raise DataError(f"{place}: {label!r} cannot be both the text and the label.")
        if label in fields:
            raise label_as_field(label, place)
        if not self.textless:
            texts = texts or table.usual_texts(taken=[label or self.label])
        if (self.labelled or self.may_be_labelled) and not self.label:
            label = table.usual_label(taken=texts)
        if self.needs_text and not texts:
            if self.fields:  # A column that is left over may well give the answer away.
                raise table.unsettled("cannot tell which column holds the text", "text")
            texts = [table.only_one_left("text", taken=[label])]
        if self.labelled and label is None:
            label = table.only_one_left("label", taken=texts)
        return texts, label

    def _named_label(self, table: "_Columns") -> str | None:
        if self.label and self.labelled:
            return table.named(self.label, "label")
        return table.find(self.label, "label") if self.label and self.may_be_labelled else None

    def find_fields(self, columns: Sequence[str], place: str) -> dict[str, str]:
        """The column of each field, which must be there."""
        found = match_fields(self.fields, columns, place)
        if absent := [name for name in self.fields if name not in found]:
            raise DataError(
                f"{place}: there is no column for the field{'s' if absent[1:] else ''} "
                f"{listed(absent)}. Its columns are {listed(columns) or 'none'}."
            )
        return found


def match_fields(fields: Sequence[str], columns: Iterable[str], place: str) -> dict[str, str]:
    """The column of each field that has one: of that very name, or else in any case or width."""
    spare = dict.fromkeys(columns)
    found = {name: name for name in fields if name in spare}
    if len(found) == len(fields):
        return found
    spellings = defaultdict(list)
    for column in spare:
        if column not in found:
            spellings[fold(column)].append(column)
    for name in fields:
        if name not in found and (matches := spellings.pop(fold(name), None)):
            if matches[1:]:
                raise DataError(f"{place}: {listed(matches)} could each be the field {name!r}.")
            found[name] = matches[0]
    return {name: found[name] for name in fields if name in found}


def label_as_field(column: str, place: str) -> DataError:
    return DataError(
        f"{place}: {column!r} holds the labels, so as a field it would give the answer away. "
        f"Leave it out of the fields, or name another column with {option('label_column')}."
    )


@dataclass(frozen=True)
class _Columns:
    names: Sequence[str]
    place: str
    fields: Collection[str]

    def named(self, name: str, role: str) -> str:
        if (column := self.find(name, role)) is None:
            raise self.unsettled(f"there is no column called {name!r}", role)
        return column

    def find(self, name: str, role: str) -> str | None:
        if name in self.names:
            return name
        if match := replace(self, fields=()).usual(role, [{fold(name)}], taken=()):
            return match
        positions = {str(position): column for position, column in enumerate(self.names, 1)}
        return positions.get(name)

    def usual(
        self, role: str, tiers: Iterable[Collection[str]], taken: Collection[str | None]
    ) -> str | None:
        for tier in tiers:
            matches = self._among(tier, taken)
            if len(matches) > 1:
                raise self.unsettled(f"{listed(matches)} could each be the {role}", role)
            if matches:
                return matches[0]
        return None

    def usual_label(self, taken: Collection[str]) -> str | None:
        """A less likely column never takes the place of one that was named as a field."""
        for tier in known.LABEL:
            if label := self.usual("label", [tier], taken):
                return label
            if field := min((name for name in self.fields if fold(name) in tier), default=None):
                raise self.unsettled(
                    f"{field!r} looks like the label, which cannot also be a field", "label"
                )
        return None

    def usual_texts(self, taken: Collection[str | None]) -> list[str]:
        """A column called "text" stands alone; a body comes after its subject."""
        main = self.usual("text", known.TEXT, taken)
        if main is None:
            return []
        headings = self._among(known.HEADING, [main, *taken])
        joined = len(headings) == 1 and fold(main) not in known.PLAIN_TEXT
        return [*headings, main] if joined else [main]

    def only_one_left(self, role: str, taken: Collection[str | None]) -> str:
        spoken_for = frozenset[str]().union(*known.TEXT, *known.LABEL)
        taken = {*taken, *self.fields}
        left = [
            name
            for name in self.names
            if name not in taken
            and fold(name) not in spoken_for
            and not known.OWN_OUTPUT.fullmatch(fold(name))
            and not known.BOOKKEEPING.fullmatch(fold(name))
        ]
        if len(left) != 1:
            raise self.unsettled(f"cannot tell which column holds the {role}", role)
        return left[0]

    def _among(self, names: Collection[str], taken: Collection[str | None]) -> list[str]:
        taken = {*taken, *self.fields}
        return [name for name in self.names if name not in taken and fold(name) in names]

    def unsettled(self, problem: str, role: str) -> DataError:
        return DataError(
            f"{self.place}: {problem}. Its columns are {listed(self.names) or 'none'}. "
            f"Name the {role} column with {option(f'{role}_column')}."
        )
