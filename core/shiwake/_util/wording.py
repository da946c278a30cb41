"""Pieces of the sentences in notes and errors."""

from collections.abc import Iterable
from dataclasses import dataclass, field

LONGEST_ITEM = 60


class Caution(str):
    """A note that warns of lost or misread rows, or of a misleading score."""

    __slots__ = ()


class Detail(str):
    """A note on how a model was chosen, which `train` leaves to `info` and `--verbose`."""

    __slots__ = ()


def marked(note: str) -> str:
    """A note as a terminal shows it."""
    return f"Warning: {note}" if isinstance(note, Caution) else note


def option(name: str) -> str:
    """Name an option of `read` for both kinds of user: "--sheet (sheet= in Python)"."""
    return f"--{name.replace('_', '-')} ({name}= in Python)"


def counted(number: int, noun: str) -> str:
    """A number with its noun: "1 row", "1,200 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shortened(text: str, most: int, ellipsis: str = "...") -> str:
    return text[:most] + ellipsis if len(text) > most else text


def listed(items: Iterable[object], most: int = 30) -> str:
    """The first few items, strings in quotes: "'id', 'text' and 3 more"."""
    items = list(items)
    return str(FirstFew(most, items[:most], len(items)))


@dataclass
class FirstFew:
    """Counts items, and keeps only as many as a note lists. As a string, it is that list."""

    most: int = 5
    items: list[object] = field(default_factory=list)
    count: int = 0

    def append(self, item: object) -> None:
        self.count += 1
        if self.count <= self.most:
            self.items.append(item)

    def extend(self, other: FirstFew) -> None:
        self.items = [*self.items, *other.items][: self.most]
        self.count += other.count

    def __len__(self) -> int:
        return self.count

    def __str__(self) -> str:
        shown = [repr(shortened(x, LONGEST_ITEM) if isinstance(x, str) else x) for x in self.items]
        if self.count > self.most:
            shown.append(f"{self.count - self.most:,} more")
        return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
