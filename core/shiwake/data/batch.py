"""What a vectorizer is given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.copies.links import Copies
from shiwake.data.copies.similarity import SURE
from shiwake.data.fingerprints import fingerprints_of
from shiwake.data.rows import Fields, take_fields
from shiwake.data.tokens import Tokens


@dataclass(slots=True)
class Batch:
    """Some analysed documents. It iterates as one list of tokens for each.

    Attributes:
        tokens: The tokens after the token normalizers, in columns.
        texts: The texts after the text normalizers.
        raw_texts: The texts as given. Whatever a normalizer redacts is still in these.
        fields: For each field that a component names, its value in every row; None if missing.
        normalize_for_copies: From the raw texts to those that show copies, if `texts` may not.
    """

    tokens: Tokens
    texts: list[str]
    raw_texts: list[str]
    fields: Fields = field(default_factory=dict)
    normalize_for_copies: Callable[[list[str]], list[str]] | None = field(
        default=None, repr=False, compare=False
    )
    _fingerprints: Array | None = field(default=None, init=False, repr=False, compare=False)
    _copies: dict[int | None, Copies] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def __len__(self) -> int:
        return len(self.texts)

    def __iter__(self) -> Iterator[list[str]]:
        return iter(self.tokens)

    def __getitem__(self, row: int) -> list[str]:
        [tokens] = self.tokens.take(np.array([range(len(self))[row]]))
        return tokens

    @property
    def fingerprints(self) -> Array:
        """Equal for the copies of a row."""
        if self._fingerprints is None:
            self._fingerprints = fingerprints_of(self.texts, self.fields)
        return self._fingerprints

    def copies(self, n_jobs: int | None, sample_size: int | None = None) -> Copies:
        """With `sample_size`, it may seek the near copies of only so many rows, taken at random."""
        if sample_size not in self._copies:
            self._copies[sample_size] = self._find_copies(n_jobs, sample_size)
        return self._copies[sample_size]

    def _find_copies(self, n_jobs: int | None, sample_size: int | None) -> Copies:
        if sample_size is None:
            return self._link(n_jobs, None)
        sample = np.random.default_rng(0).permutation(len(self)) < sample_size
        copies = self._link(n_jobs, sample)
        # Where most rows are copies, the sample starts too few groups.
        n_groups = np.count_nonzero(sample & (copies.groups() == np.arange(len(self))))
        return copies if 3 * n_groups >= sample_size else self.copies(n_jobs)

    def _link(self, n_jobs: int | None, sample: Array | None) -> Copies:
        find = partial(Copies.find, n_jobs=n_jobs, has_fields=bool(self.fields), sample=sample)
        copies = find(self.texts, self.fingerprints)
        if not self.normalize_for_copies:
            return copies
        fuller = self.normalize_for_copies(self.raw_texts)
        if fuller == self.texts:
            return copies
        # These links come second and are weaker, or one stock reply would join all its threads.
        weaker = replace(copies, similarity=np.minimum(copies.similarity, SURE))
        return Copies.union([find(fuller, fingerprints_of(fuller, self.fields)), weaker])

    def not_blank(self) -> Array:
        """1 for each row that has text or fields, and 0 for the others."""
        return np.array([bool(self.fields or text.strip()) for text in self.texts], np.float64)

    def take(self, rows: Array) -> Batch:
        positions = rows.tolist()
        return Batch(
            self.tokens.take(rows),
            [self.texts[row] for row in positions],
            [self.raw_texts[row] for row in positions],
            take_fields(self.fields, positions),
            self.normalize_for_copies,
        )
