"""Narrowing many texts down to those that may be copies of a few."""

from collections.abc import Sequence

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.parallel import in_threads, split_texts
from shiwake.data.copies.shingles import shingle_hashes
from shiwake.data.copies.similarity import SHORT_SHINGLE, SLICE_CHARACTERS, UNCOMMON
from shiwake.data.copies.words import Words

SHARED_WITH_ALL, SHARED_WITH_ONE = 0.8, 0.3
"""The shares of a text's shingles that make it resemble the sample, or one text of it."""
FILTER_SIZE = 2**22


def possible_copies(texts: Sequence[str], sample: Array, n_jobs: int | None) -> Array:
    """The positions of the sample, and of the texts that resemble it.

    Those share an uncommon phrase or shingle with it, or many common ones.
    """
    owners, wanted = _hashes([texts[row] for row in sample.tolist()])
    wanted, firsts = np.unique(wanted, return_index=True)
    may_be_wanted = np.zeros(FILTER_SIZE, bool)
    may_be_wanted[wanted % FILTER_SIZE] = True

    def search(bounds: tuple[int, int]) -> tuple[Array, Array, Array]:
        first, end = bounds
        rows, hashes = _hashes(texts[first:end])
        totals = np.bincount(rows, minlength=end - first)
        hits = np.flatnonzero(may_be_wanted.take(hashes & (FILTER_SIZE - 1)))
        places = wanted.searchsorted(hashes[hits]).clip(max=len(wanted) - 1)
        found = wanted[places] == hashes[hits]
        return np.int64(first) + rows[hits[found]], places[found], totals

    slices = split_texts(list(texts), SLICE_CHARACTERS)
    found = in_threads(search, slices, len(slices), n_jobs)
    rows, places, totals = map(np.concatenate, zip(*found, strict=True))
    is_possible = np.bincount(rows, minlength=len(texts)) > SHARED_WITH_ALL * totals
    pairs, shared = np.unique(rows * len(sample) + owners[firsts][places], return_counts=True)
    sharing = pairs // len(sample)
    is_possible[sharing[shared > np.maximum(1, SHARED_WITH_ONE * totals[sharing])]] = True
    is_possible[rows[np.bincount(places)[places] <= UNCOMMON]] = is_possible[sample] = True
    return np.flatnonzero(is_possible)


def _hashes(texts: Sequence[str]) -> tuple[Array, Array]:
    """The row and the hash of each shingle and each phrase."""
    words = Words.of(texts)
    parts = zip(shingle_hashes(words, SHORT_SHINGLE), words.phrases()[:2], strict=True)
    rows, hashes = map(np.concatenate, parts)
    return rows, hashes
