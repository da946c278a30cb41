"""The `mask` normalizer."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from shiwake_plugins.contacts.addresses import find_addresses
from shiwake_plugins.contacts.candidates import Candidate, find_candidates, to_plain
from shiwake_plugins.contacts.numbers import find_ibans, find_numbers

Span = tuple[int, int, str]
"""A start, an end, and what stands for that part of a text."""

TOKEN_PREFIX = "xx"
"""Tokens are small letters alone, which no tokenizer splits. This keeps them apart from words."""


class Mask:
    """Replaces mail addresses, phone and card numbers, IBANs and long numbers by their kind."""

    _ids = True
    """Whether X12345678 and the like are masked. A model that learned them goes on seeing them."""

    def normalize_text(self, text: str) -> str:
        if not (candidates := find_candidates(text)):
            return text
        return _replace(text, _spaced(text, _find_details(text, candidates, ids=self._ids)))

    def find_edits(self, text: str) -> Iterator[Span]:
        return _spaced(text, self.find_contact_details(text))

    def find_contact_details(self, text: str) -> list[Span]:
        return list(_find_details(text, find_candidates(text), ids=self._ids))

    def get_state(self) -> dict[str, Any]:
        return {"ids": self._ids}

    def set_state(self, state: dict[str, Any]) -> None:
        self._ids = bool(state.get("ids"))


def _find_details(text: str, candidates: list[Candidate], *, ids: bool) -> Iterator[Span]:
    by_digits: list[Callable[[str], Iterator[Span]]] = [find_ibans, partial(find_numbers, ids=ids)]
    for first, last, has_at_sign, has_digits in candidates:
        plain, positions = to_plain(text[first:last])
        found: list[Span] = []
        # An address or an IBAN may hold a long number, so those are taken out first.
        for find in [find_addresses] * has_at_sign + by_digits * has_digits:
            details = list(find(plain))
            plain = _replace(
                plain, [(start, end, "\0" * (end - start)) for start, end, _ in details]
            )
            found += details
        for start, end, kind in sorted(found):
            yield first + positions[start], first + positions[end - 1] + 1, TOKEN_PREFIX + kind


def _spaced(text: str, details: Iterable[Span]) -> Iterator[Span]:
    """With a space on each side of a token where the text has none, for any tokenizer."""
    done = 0
    for start, end, token in details:
        before = " " if start > done and not text[start - 1].isspace() else ""
        after = " " if text[end : end + 1].strip() else ""
        yield start, end, before + token + after
        done = end


def _replace(text: str, replacements: Iterable[Span]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end, new in replacements:
        pieces += text[done:start], new
        done = end
    return "".join([*pieces, text[done:]])
