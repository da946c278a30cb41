"""What a new model fixed and broke."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

SHOWN = 5
WIDEST_TEXT = 60


@dataclass(frozen=True)
class Change:
    """A test row that one of two models gets right, with its label and the answer of each."""

    position: int
    text: str
    label: Any
    old: Any
    new: Any

    def __str__(self) -> str:
        text = " ".join(self.text[: 10 * WIDEST_TEXT].split())
        return (
            f"{self.old} -> {self.new}: {text[:WIDEST_TEXT]}{'...' if text[WIDEST_TEXT:] else ''}"
        )


@dataclass(frozen=True)
class Changes:
    """How a trained model differs from the first that was given, which stands for the old one."""

    old: str
    new: str
    fixed: list[Change]
    broke: list[Change]

    def examples(self) -> Iterator[str]:
        for verb, rows in (("Fixed", self.fixed), ("Broken", self.broke)):
            if rows:
                yield f"{verb} by {self.new}" + (f", the first {SHOWN}:" if rows[SHOWN:] else ":")
                yield from (f"  {row}" for row in rows[:SHOWN])
