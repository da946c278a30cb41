"""A user's own words, in the form in which Janome looks words up."""

from collections.abc import Iterable

from shiwake.plugin import UserWord


class UserDictionary:
    """Stands in for Janome's class of this name, which needs a file and cannot be shared."""

    def __init__(self, words: Iterable[UserWord]) -> None:
        self._details: list[tuple[str, ...]] = []
        self._by_surface: dict[str, list[tuple[int, str, int, int, int]]] = {}
        self._lengths: dict[str, set[int]] = {}
        for word in words:
            for surface, base_form in word.spellings().items():
                node = (len(self._details), surface, word.left_id, word.right_id, word.cost)
                self._details.append((word.part_of_speech, "*", "*", base_form, "*", "*"))
                self._by_surface.setdefault(surface, []).append(node)
                self._lengths.setdefault(surface[0], set()).add(len(surface))

    def lookup(self, ahead: bytes) -> list[tuple[int, str, int, int, int]]:
        """The words that the text ahead starts with."""
        text = ahead.decode()
        lengths = self._lengths.get(text[0], ())
        return [node for length in lengths for node in self._by_surface.get(text[:length], ())]

    def lookup_extra(self, number: int) -> tuple[str, ...]:
        return self._details[number]
