"""Names for the categories and tags that hold contact details, which a model must not keep."""

import re
from collections.abc import Iterable
from hashlib import blake2b
from typing import Self

from shiwake.plugin import Masker

_HASH = re.compile(r" #([a-p]{12})\Z")
# A hash with digits could be taken for a long number.
_DIGITS_AS_LETTERS = str.maketrans("0123456789", "ghijklmnop")


class Pseudonyms:
    """A pseudonym is the masked value and a hash, so that two senders are still two categories.

    A value is matched by its hash alone, so prediction needs no masker.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._by_hash = {match[1]: name for name in names if (match := _HASH.search(name))}

    @classmethod
    def fit(cls, names: Iterable[str], masker: Masker) -> Self:
        masked = {name: masker.mask(name) for name in set(names)}
        return cls(f"{new} #{_hash(name)}" for name, new in masked.items() if new != name)

    def apply(self, names: list[str]) -> list[str]:
        if not self._by_hash:
            return names
        renamed = {name: self._by_hash.get(_hash(name), name) for name in set(names)}
        return [renamed[name] for name in names]


def _hash(name: str) -> str:
    digest = blake2b(name.encode(errors="replace"), digest_size=6).hexdigest()
    return digest.translate(_DIGITS_AS_LETTERS)
