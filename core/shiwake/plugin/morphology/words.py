"""The words that an analyser finds, and those that a user adds to its dictionary."""

import unicodedata
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

_CONTEXT_IDS = range(1316)
_LARGEST_COST = 1_000_000  # The cost of a whole path must stay within 32 bits.
_NOUN_ID = 1285
# About what IPADIC's common words cost. A far lower one would cut 東京都 to find 京都.
_USUAL_COST = 3000


@dataclass(frozen=True)
class UserWord:
    """A dictionary entry, with IPADIC's context ids and cost. The cheapest analysis wins."""

    LONGEST: ClassVar[int] = 50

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
        if not 0 < len(self.surface) <= self.LONGEST:
            raise ValueError(f"a word must have 1 to {self.LONGEST} characters")
        if self.left_id not in _CONTEXT_IDS or self.right_id not in _CONTEXT_IDS:
            raise ValueError(f"the context ids must be from 0 to {_CONTEXT_IDS[-1]}")
        if abs(self.cost) > _LARGEST_COST:
            raise ValueError(f"the cost must be from -{_LARGEST_COST} to {_LARGEST_COST}")

    def spellings(self) -> dict[str, str]:
        """Its surface as it is and as text normalizers may leave it, each with its base form."""
        return dict(zip(_variants(self.surface), _variants(self.base_form), strict=True))


class Morpheme(NamedTuple):
    """A word of a text. Its part of speech is IPADIC's four levels, joined by commas."""

    surface: str
    base_form: str
    part_of_speech: str

    @classmethod
    def unknown(cls, surface: str, guess: str) -> Morpheme:
        """An unknown word. Analysers wrongly tag punctuation as nouns, and Hangul as symbols."""
        if not any(map(str.isalnum, surface)):
            return cls(surface, surface, "記号,一般,*,*")
        return cls(surface, surface, "名詞,一般,*,*" if guess.startswith("記号") else guess)


def _variants(word: str) -> list[str]:
    normalized = unicodedata.normalize("NFKC", word)
    return [word, word.lower(), normalized, normalized.lower()]
