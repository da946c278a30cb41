"""A user's own words, in the form in which Janome looks words up."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

LONGEST_WORD = 50
"""How many characters Janome looks ahead."""

_CONTEXT_IDS = range(1316)
_LARGEST_COST = 1_000_000  # The cost of a whole path must stay within Janome's 32 bits.
_NOUN_ID = 1285
# About what IPADIC's common words cost. Janome's own -100000 would cut 東京都 to find 京都.
_USUAL_COST = 3000


@dataclass(frozen=True)
class Entry:
    """One word. The ids say what may stand before and after it, and the cheapest reading wins."""

    surface: str
    base_form: str
    part_of_speech: str
    left_id: int = _NOUN_ID
    right_id: int = _NOUN_ID
    cost: int = _USUAL_COST

    def __post_init__(self) -> None:
        texts = [self.surface, self.base_form, self.part_of_speech]
        numbers = [self.left_id, self.right_id, self.cost]
        if {*map(type, texts)} != {str} or {*map(type, numbers)} != {int}:
            raise ValueError("an entry is three strings and three whole numbers")
        if not 0 < len(self.surface) <= LONGEST_WORD:
            raise ValueError(f"a word must have 1 to {LONGEST_WORD} characters")
        if self.left_id not in _CONTEXT_IDS or self.right_id not in _CONTEXT_IDS:
            raise ValueError(f"the context ids must be from 0 to {_CONTEXT_IDS[-1]}")
        if abs(self.cost) > _LARGEST_COST:
            raise ValueError(f"the cost must be from -{_LARGEST_COST} to {_LARGEST_COST}")


class UserDictionary:
    """Stands in for Janome's class of this name, which needs a file and cannot be shared."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = list(entries)
        self._details: list[tuple[str, ...]] = []
        self._by_surface: dict[str, list[tuple[int, str, int, int, int]]] = {}
        self._lengths: dict[str, set[int]] = {}
        for entry in self.entries:
            forms = zip(_spellings(entry.surface), _spellings(entry.base_form), strict=True)
            for surface, base_form in dict(forms).items():
                node = (len(self._details), surface, entry.left_id, entry.right_id, entry.cost)
                self._details.append((entry.part_of_speech, "*", "*", base_form, "*", "*"))
                self._by_surface.setdefault(surface, []).append(node)
                self._lengths.setdefault(surface[0], set()).add(len(surface))

    def lookup(self, ahead: bytes) -> list[tuple[int, str, int, int, int]]:
        """The words that the text ahead starts with."""
        text = ahead.decode()
        lengths = self._lengths.get(text[0], ())
        return [node for length in lengths for node in self._by_surface.get(text[:length], ())]

    def lookup_extra(self, number: int) -> tuple[str, ...]:
        return self._details[number]


def _spellings(word: str) -> list[str]:
    """A word as it is, and as the text normalizers may leave it."""
    folded = unicodedata.normalize("NFKC", word)
    return [word, word.lower(), folded, folded.lower()]
