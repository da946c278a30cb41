"""Tokens in columns, so that work is done for each distinct token and not for each occurrence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from shiwake._util.arrays import Array, Int32s, Int64s, offsets_of, select_runs
from shiwake.data.bounds import NO_VALUES, as_vector, is_valid_csr


class Token(NamedTuple):
    """A token that is not a piece of the text: 行く, standing for `text[start:end]`, 行っ."""

    text: str
    start: int
    end: int


@dataclass(slots=True)
class Tokens:
    """The tokens of many documents. It iterates as one list of strings for each document.

    Attributes:
        distinct: The token strings, each once. Some may not occur.
        ids: For each token in turn, its index in `distinct`.
        offsets: Document `i` is `ids[offsets[i]:offsets[i + 1]]`.
    """

    distinct: list[str]
    ids: Int32s
    offsets: Int64s

    @classmethod
    def from_lists(cls, documents: Iterable[Iterable[str]]) -> Tokens:
        numbers = _numbering()
        ids: list[int] = []
        offsets = [0]
        for tokens in documents:
            ids.extend(map(numbers.__getitem__, tokens))
            offsets.append(len(ids))
        return cls(list(numbers), np.array(ids, np.int32), np.array(offsets, np.int64))

    @classmethod
    def concatenate(cls, parts: Sequence[Tokens]) -> Tokens:
        if len(parts) == 1:
            return parts[0]
        numbers = _numbering()
        offsets = offsets_of(np.concatenate([np.diff(part.offsets) for part in parts]))
        ids = np.empty(offsets[-1], np.int32)
        starts = offsets_of([len(part.ids) for part in parts])
        for part, (start, end) in zip(parts, pairwise(starts), strict=True):
            renumbered = np.fromiter(map(numbers.__getitem__, part.distinct), np.int32)
            ids[start:end] = renumbered.take(part.ids)
        return cls(list(numbers), ids, offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[list[str]]:
        for start, end in pairwise(self.offsets.tolist()):
            yield [self.distinct[number] for number in self.ids[start:end].tolist()]

    def validated(self, n_documents: int) -> Tokens:
        """The same tokens, safe for kernels. Raises ValueError or TypeError if they are unsound."""
        ids, offsets = as_vector(self.ids, np.int32), as_vector(self.offsets, np.int64)
        if len(offsets) != n_documents + 1 or not is_valid_csr(
            ids, offsets, len(self.distinct), *NO_VALUES
        ):
            raise ValueError("an id or an offset is out of range")
        return Tokens(self.distinct, ids, offsets)

    def take(self, documents: Array) -> Tokens:
        positions, offsets = select_runs(self.offsets, documents)
        return Tokens(self.distinct, self.ids[positions], offsets)

    def replace(self, replacements: Iterable[Iterable[str]]) -> Tokens:
        """Put none, one or several tokens in the place of each of `distinct`, in its order."""
        table = Tokens.from_lists(replacements)
        positions, offsets = select_runs(table.offsets, self.ids)
        return Tokens(table.distinct, table.ids[positions], offsets[self.offsets])


def _numbering() -> defaultdict[str, int]:
    """A mapping that gives each new string the next number."""
    return defaultdict(count().__next__)
