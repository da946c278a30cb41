"""Names for the categories and tags that hold contact details, which a model must not keep.

Whoever has a model can try any value on it, and no salt or slow hash can prevent that. So the hash
is short: one in a thousand of all values matches some pseudonym, and a match singles out nobody.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from itertools import chain
from typing import Self

from shiwake.plugin import Masker

BUCKETS_PER_VALUE = 1_000
ALL_BUCKETS = 2**48
FEWEST_ROWS = 3
"""A detail that fewer rows have is not kept at all."""

_HASH = re.compile(r" #([a-p]{1,12})\Z")
# A hash with digits could be taken for a long number.
_DIGITS_AS_LETTERS = str.maketrans("0123456789", "ghijklmnop")


class Pseudonyms:
    """A pseudonym is the masked value and a hash, so that two senders are still two categories.

    A value is matched by its hash alone, so prediction needs no masker.

    Args:
        names: The pseudonyms, and the values that are kept as they are.
        buckets: The number of different hashes, or 0 if no name is a pseudonym.
        cased: Whether the case of a value changes its hash.
    """

    def __init__(self, names: Iterable[str], buckets: int, cased: bool) -> None:
        self.names, self.buckets, self.cased = set(names), buckets, cased
        matches = map(_HASH.search, sorted(self.names) if buckets else ())
        self._by_hash = {match[1]: match.string for match in matches if match}

    @classmethod
    def fit(cls, fields: Sequence[list[str]], masker: Masker, cased: bool) -> Self:
        """From the values of each field."""
        masked = {name: masker.mask(name) for name in set(chain.from_iterable(fields))}
        plain = {name for name, new in masked.items() if new == name}
        common = {name for each in fields for name, n in Counter(each).items() if n >= FEWEST_ROWS}
        buckets = BUCKETS_PER_VALUE * len(details := common - plain)
        pseudonyms = {f"{masked[x]} #{_hash(x, buckets, cased)}" for x in details}
        return cls(plain | pseudonyms, buckets, cased)

    def is_pseudonym(self, name: str) -> bool:
        return bool(self.buckets and _HASH.search(name))

    def apply(self, names: list[str]) -> list[str]:
        if not self._by_hash:
            return names
        others = set(names) - self.names
        renamed = {x: self._by_hash.get(_hash(x, self.buckets, self.cased), x) for x in others}
        return [renamed.get(name, name) for name in names]


def _hash(name: str, buckets: int, cased: bool) -> str:
    name = name if cased else name.casefold()
    digest = int.from_bytes(blake2b(name.encode(errors="replace"), digest_size=6).digest())
    width = len(f"{buckets - 1:x}")
    return f"{digest % buckets:0{width}x}".translate(_DIGITS_AS_LETTERS)
