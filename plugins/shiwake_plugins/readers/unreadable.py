"""Documents that cannot be read. Prediction gives each a row, and training leaves it out."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from shiwake import ShiwakeError, Source
from shiwake.plugin import TEXT_LIMIT, FirstFew, counted

UNREADABLE = "unreadable"
"""The column that has the reason."""
TEXT_COLUMNS = ("subject", "body", "text")
OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
"""The start of Office's older formats, and of its newer ones if they have a password."""
OUTLOOK = "it is in Outlook's format; save it as .eml"
NOT_TEXT = "it is not text"
MOST_NOTES = 20


def unreadable(error: ShiwakeError, source: Source) -> dict[str, Any]:
    """The values of a document whose reader raised this error."""
    reason = str(error).removeprefix(source.origin).lstrip(":, ").removesuffix(".")
    return {"text": "", UNREADABLE: reason}


def within_limit(values: dict[str, Any]) -> dict[str, Any]:
    """A model refuses a text that is too long, which would stop all the others."""
    texts = [name for name in TEXT_COLUMNS if values.get(name)]
    if len("\n".join(str(values[name]) for name in texts)) <= TEXT_LIMIT:
        return values
    reason = f"it has more than {TEXT_LIMIT:,} characters"
    return values | dict.fromkeys(texts, "") | {UNREADABLE: reason}


class Omissions:
    """Counts what was left out or not read, for the notes."""

    def __init__(self, noun: str) -> None:
        self._noun = noun
        self._places: dict[tuple[str, str], FirstFew] = defaultdict(FirstFew)

    def leave_out(self, place: object, description: str) -> None:
        self._places["Left out", f" {description}"].append(place)

    def keeps(self, values: Mapping[str, Any], place: object, *, labelled: bool) -> bool:
        """Whether the document gets a row."""
        reason = values.get(UNREADABLE)
        if reason == NOT_TEXT and labelled:
            self.leave_out(place, "of another kind than text")
        elif reason:
            action = "Left out" if labelled else "Could not read"
            self._places[action, f", because {reason}"].append(place)
        return not (reason and labelled)

    def notes(self) -> Iterator[str]:
        groups = list(self._places.items())
        for (action, why), places in groups[:MOST_NOTES]:
            yield f"{action} {counted(len(places), self._noun)}{why} ({places})."
        if others := sum(len(places) for _, places in groups[MOST_NOTES:]):
            yield f"Could not use {counted(others, f'more {self._noun}')}."
