"""Which texts are near copies. docs/validation.md has the method in words.

Weights are in words: an uncommon word has 1, and a word of boilerplate has almost 0.
"""

from collections.abc import Sequence

import numpy as np

from shiwake._util.arrays import Array, Float32s
from shiwake.data.copies import overlap
from shiwake.data.copies.shingles import FREQUENCY, Shingles
from shiwake.data.copies.union_find import join_groups
from shiwake.data.copies.words import WORD, Words

SHORT_SHINGLE, LONG_SHINGLE = 2 * WORD, 5 * WORD
UNCOMMON, UNCOMMON_SHARE, FEWEST_UNCOMMON = 10, 0.04, 4
"""A shingle is uncommon in up to so many rows, or in that share of them if there are few."""

TELLING_WEIGHT = 3.0
"""Less shared weight than this is often chance."""
TELLING_PHRASES, PHRASE_FACTOR = 1.5, 2.5
"""Whole phrases are seldom shared by chance, so less of them will do, and they count for more."""
MOST_EDITED_WORDS = 3
QUOTE_WEIGHT, QUOTE_SHARE = 8.0, 0.05
IDENTICAL = 2.0

CLEAR, DOUBTFUL = 0.8, 0.3
SMALL_FAMILY = 5
RARE_COPIES, COMMON_COPIES = 0.18, 0.3
"""As the share of clear copies rises between these, a doubtful pair is likelier to be one too."""


def near_copies(
    texts: Sequence[str], counts: Array, n_jobs: int | None, *, templates: bool
) -> tuple[Array, Array]:
    """Pairs of positions, (n_pairs, 2) with the later first, and their similarity, falling.

    Args:
        counts: How many exact copies each text stands for.
        templates: Whether texts are copies that have little but the same common words.
    """
    words = Words.of(texts, n_jobs)
    shingles = Shingles.of(words, SHORT_SHINGLE, np.ones(len(words.hashes), bool))
    weights = _weights(words, shingles)
    totals = np.diff(np.cumulative_sum(weights, dtype=float, include_initial=True)[words.offsets])
    partners = np.full((len(texts), overlap.CANDIDATES), -1, np.int32)
    overlap.find_candidates(shingles.table, words.offsets, weights, totals, partners)
    rows, ranks = np.nonzero(partners >= 0)
    pairs = np.column_stack([rows.astype(np.int32), partners[rows, ranks]])
    arrays = shingles.table, shingles.lengths, words.offsets, words.sizes, words.breaks, weights
    sums, marks = np.zeros((2 * len(pairs), overlap.MEASURES)), np.full(len(weights), -1, np.int32)
    overlap.measure_overlap(*arrays, np.concatenate([pairs, pairs[:, ::-1]]), marks, sums)
    similarity = _similarity(sums.reshape(2, -1, overlap.MEASURES), templates=templates)
    order = np.argsort(-similarity, kind="stable")[: np.count_nonzero(similarity >= DOUBTFUL)]
    pairs, similarity = pairs[order], similarity[order]
    kept = _credible(pairs, similarity, counts)
    return pairs[kept], similarity[kept]


def _credible(pairs: Array, similarity: Array, counts: Array) -> Array:
    """Which pairs to keep. Doubtful ones count only where copies are common, and only to fill a
    family up to the usual size: between whole families, a likeness is that of any two texts.
    """
    rows, clear = np.arange(len(counts)), similarity >= CLEAR
    groups = join_groups(rows, pairs[clear], np.full(clear.sum(), len(counts)))
    least = np.interp(np.mean(groups != rows), [RARE_COPIES, COMMON_COPIES], [CLEAR, DOUBTFUL])
    usual_size = max(SMALL_FAMILY, int(1.25 * np.median(np.bincount(groups, counts)[groups])))
    groups = join_groups(groups, pairs, np.where(similarity >= least, usual_size, 0), counts)
    return np.asarray((similarity >= least) & (groups[pairs[:, 0]] == groups[pairs[:, 1]]))


def _weights(words: Words, shingles: Shingles) -> Float32s:
    """Each word's weight. It falls gently in a common pair, and steeply in a common passage."""
    n_rows = len(words.offsets) - 1
    uncommon = np.clip(UNCOMMON_SHARE * n_rows, FEWEST_UNCOMMON, UNCOMMON)
    rarity = np.minimum(1, uncommon / np.arange(n_rows + 2).clip(1), dtype=np.float32)
    common = shingles.table[:, FREQUENCY] > uncommon
    # A long shingle can be common only if the short ones within it are.
    for step in (1, 2):
        common[:-step] &= common[step:]
    passages = Shingles.of(words, LONG_SHINGLE, common)
    weights: Float32s = (rarity**0.4 / WORD).take(shingles.word_frequencies())
    weights *= (rarity**2).take(passages.word_frequencies())
    weights *= words.sizes
    return weights


def _similarity(sums: Array, *, templates: bool) -> Array:
    """The highest of four measures. `sums` is (2, n_pairs, MEASURES), for either row of a pair."""
    shared, weight, run, phrases, other_size, shared_size, rarest = sums.transpose(2, 0, 1)
    containment = (shared / weight).max(axis=0)
    contained = containment * np.minimum(1, shared.min(axis=0) / TELLING_WEIGHT)
    in_phrases = np.minimum(1, PHRASE_FACTOR * (phrases / weight).max(axis=0))
    in_phrases *= np.minimum(1, phrases.min(axis=0) / TELLING_PHRASES)
    quoted = CLEAR * (run.min(axis=0) >= QUOTE_WEIGHT) * (containment >= QUOTE_SHARE)
    # Against the rarest shared word, a template's text counts in full, and a greeting does not.
    edits, shared_size = other_size.max(axis=0) / WORD, shared_size / rarest
    edited = (edits <= MOST_EDITED_WORDS) * (shared_size / (shared_size + other_size)).min(axis=0)
    edited = templates * np.where(edits, edited, IDENTICAL)
    return np.asarray(np.max([contained, in_phrases, quoted, edited], axis=0))
