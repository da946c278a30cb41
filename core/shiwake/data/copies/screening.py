"""Narrowing many texts down to those that may be copies of a few."""

from collections.abc import Sequence

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.parallel import in_threads, split_texts
from shiwake.data.copies.shingles import shingle_hashes
from shiwake.data.copies.similarity import SLICE_CHARACTERS, UNCOMMON
from shiwake.data.copies.words import WORD, Words

SHINGLE = 3 * WORD
MOSTLY_SHARED = 0.6
FILTER_SIZE = 2**22


def possible_copies(texts: Sequence[str], sample: Array, n_jobs: int | None) -> Array:
    """The positions of the sample, and of the texts that resemble it.

    Those share an uncommon phrase or run of words with it, or are mostly made of its common ones.
    """
    wanted = np.sort(_hashes([texts[row] for row in sample.tolist()])[1])
    may_be_wanted = np.zeros(FILTER_SIZE, bool)
    may_be_wanted[wanted % FILTER_SIZE] = True

    def search(bounds: tuple[int, int]) -> tuple[Array, Array, Array]:
        first, end = bounds
        rows, hashes = _hashes(texts[first:end])
        totals = np.bincount(rows, minlength=end - first)
        hits = np.flatnonzero(may_be_wanted.take(hashes & (FILTER_SIZE - 1)))
        places = wanted.searchsorted(hashes[hits]).clip(max=len(wanted) - 1)
        found = wanted[places] == hashes[hits]
        return first + rows[hits[found]], places[found], totals

    slices = split_texts(list(texts), SLICE_CHARACTERS)
    found = in_threads(search, slices, len(slices), n_jobs)
    rows, places, totals = map(np.concatenate, zip(*found, strict=True))
    is_possible = np.bincount(rows, minlength=len(texts)) > MOSTLY_SHARED * totals
    is_possible[rows[np.bincount(places)[places] <= UNCOMMON]] = is_possible[sample] = True
    return np.flatnonzero(is_possible)


def _hashes(texts: Sequence[str]) -> tuple[Array, Array]:
    """The row and the hash of each shingle and each phrase."""
    words = Words.of(texts)
    parts = zip(shingle_hashes(words, SHINGLE), words.phrases()[:2], strict=True)
    rows, hashes = map(np.concatenate, parts)
    return rows, hashes
