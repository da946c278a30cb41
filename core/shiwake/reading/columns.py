"""Decides which columns hold the text, and which the label."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from shiwake.errors import DataError
from shiwake.reading import column_names as known
from shiwake.reading.column_names import fold
from shiwake.reading.wording import listed, option

LONGEST_NAME = 100


@dataclass(frozen=True)
class ColumnRequest:
    """The columns that the caller asked for.

    Attributes:
        text: The text columns that were named, if any.
        label: The label column, if it was named.
        labelled: Whether a label column is needed.
        fields: The columns that are used as fields, and so are neither the text nor the label.
        needs_text: Whether a text column is needed. If not, only a usual name makes one.
    """

    text: tuple[str, ...] = ()
    label: str | None = None
    labelled: bool = True
    fields: tuple[str, ...] = ()
    needs_text: bool = True

    @property
    def by_number(self) -> bool:
        """Whether columns were given by position, as those of a table with no header are."""
        return bool(self.text) and all(name.isdecimal() for name in self.text)

    def evidence(self, cells: Iterable[object]) -> int:
        """How much a row looks like the header: 0 not at all, 1 perhaps, 2 or more clearly."""
        names = {fold(c) for c in cells if isinstance(c, str) and len(c) <= LONGEST_NAME}
        asked = {fold(name) for name in (*self.text, self.label) if name and not name.isdecimal()}
        return (
            3 * len(names & asked)
            + any(names & tier for tier in known.TEXT)
            + any(names & tier for tier in known.LABEL)
            + bool(names & (known.PLAIN_TEXT | known.MAIN_BODY))
        )

    def choose(self, columns: Sequence[str], place: str) -> tuple[list[str], str | None]:
        """Give the text columns and the label column, or say what would settle them."""
        table = _Columns(columns, place, self.fields)
        texts = [table.named(name, "text") for name in self.text]
        label = table.named(self.label, "label") if self.labelled and self.label else None
        if label in texts:
            raise DataError(f"{place}: {label!r} cannot be both the text and the label.")
        texts = texts or table.usual_texts(taken=[label or self.label])
        if self.labelled and label is None:
            label = table.usual("label", known.LABEL, taken=texts)
        if self.needs_text:
            texts = texts or [table.only_one_left("text", taken=[label])]
        if self.labelled and label is None:
            label = table.only_one_left("label", taken=texts)
        return texts, label


@dataclass(frozen=True)
class _Columns:
    names: Sequence[str]
    place: str
    fields: Collection[str]

    def named(self, name: str, role: str) -> str:
        if name in self.names:
            return name
        if match := self.usual(role, [{fold(name)}], taken=()):
            return match
        positions = {str(position): column for position, column in enumerate(self.names, 1)}
        if name in positions:
            return positions[name]
        raise self._unsettled(f"there is no column called {name!r}", role)

    def usual(
        self, role: str, tiers: Iterable[Collection[str]], taken: Collection[str | None]
    ) -> str | None:
        for tier in tiers:
            matches = self._among(tier, taken)
            if len(matches) > 1:
                raise self._unsettled(f"{listed(matches)} could each be the {role}", role)
            if matches:
                return matches[0]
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
        spoken_for = known.OWN_OUTPUT.union(*known.TEXT, *known.LABEL)
        left = [
            name
            for name in self.names
            if name not in (*taken, *self.fields)
            and fold(name) not in spoken_for
            and not known.BOOKKEEPING.fullmatch(fold(name))
        ]
        if len(left) != 1:
            raise self._unsettled(f"cannot tell which column holds the {role}", role)
        return left[0]

    def _among(self, names: Collection[str], taken: Collection[str | None]) -> list[str]:
        taken = (*taken, *self.fields)
        return [name for name in self.names if fold(name) in names and name not in taken]

    def _unsettled(self, problem: str, role: str) -> DataError:
        return DataError(
            f"{self.place}: {problem}. Its columns are {listed(self.names) or 'none'}. "
            f"Name the {role} column with {option(f'{role}_column')}."
        )
