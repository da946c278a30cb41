"""Which texts are near copies. docs/reference/validation.md has the method in words.

Weights are in words: an uncommon word has 1, and a word of boilerplate has almost 0.
"""

import operator
from collections.abc import Sequence
from functools import partial

import numpy as np

from shiwake._util.arrays import Array, Float32s, offsets_of
from shiwake._util.parallel import in_threads, split_texts
from shiwake.data.copies.overlap import Overlap, find_overlaps
from shiwake.data.copies.shingles import FREQUENCY, Shingles
from shiwake.data.copies.union_find import join_groups
from shiwake.data.copies.words import SAMPLED_SIZE, WORD, Words

SLICE_CHARACTERS = 1_000_000
LONG_TEXT = 150
"""Past so many words, a text is compared only by a sample, which takes a tenth of the time."""
SHORT_SHINGLE, LONG_SHINGLE = 2 * WORD, 5 * WORD
UNCOMMON, UNCOMMON_SHARE, FEWEST_UNCOMMON = 10, 0.04, 4
"""A shingle is uncommon in up to so many rows, or in that share of them if there are few."""

TELLING_WEIGHT = 3.0
"""Less shared weight than this is often chance."""
TELLING_PHRASES, PHRASE_FACTOR = 1.5, 2.5
"""Whole phrases are seldom shared by chance, so less of them will do, and they count for more."""
MOST_EDITED_WORDS, MOST_TYPOS = 3, 8
QUOTE_WEIGHT, QUOTE_SHARE = 8.0, 0.07
LONG_TEMPLATE = 0.95
IDENTICAL = 2.0

SURE, CLEAR, DOUBTFUL = 0.9, 0.8, 0.2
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
    slices = [texts[first:end] for first, end in split_texts(list(texts), SLICE_CHARACTERS)]
    parts = list(in_threads(_short_and_sampled, slices, len(slices), n_jobs))
    short, sampled, long = zip(*parts, strict=True)
    words = Words.concatenate(short)
    searches = [
        partial(_search_words, words, texts, templates=templates),
        partial(_search_phrases, words),
    ]
    if (is_long := np.concatenate(long)).any():
        searches.append(partial(_search_samples, Words.concatenate(sampled), is_long))
    found = in_threads(operator.call, searches, len(searches), n_jobs)
    pairs, similarity = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(-similarity, kind="stable")[: np.count_nonzero(similarity >= DOUBTFUL)]
    pairs, similarity = pairs[order], similarity[order]
    kept = _credible(pairs, similarity, counts)
    return pairs[kept], similarity[kept]


def _credible(pairs: Array, similarity: Array, counts: Array) -> Array:
    """Which pairs to keep. Doubtful ones count only where copies are common.

    Where they are rare, short texts that differ by a word are mostly two people's own words. Where
    they are common, doubtful pairs only fill a family up to the usual size, or place a row that is
    left alone. Between whole families, so slight a likeness is that of any two texts.
    """
    rows, clear = np.arange(len(counts)), similarity >= CLEAR
    groups = join_groups(rows, pairs[clear], np.full(clear.sum(), len(rows)))
    least = np.interp(np.mean(groups != rows), [RARE_COPIES, COMMON_COPIES], [SURE, DOUBTFUL])
    likely, sizes = similarity >= least, np.bincount(groups, counts)[groups]
    usual_size = max(SMALL_FAMILY, int(1.25 * np.median(sizes)))
    groups = join_groups(groups, pairs, likely * usual_size, counts)
    kept = groups[pairs[:, 0]] == groups[pairs[:, 1]]
    linked, best = np.unique(pairs.ravel(), return_index=True)
    kept[best[np.bincount(groups)[groups[linked]] == 1] // 2] = True
    return np.asarray(kept & likely)


def _short_and_sampled(texts: Sequence[str]) -> tuple[Words, Words, Array]:
    words = Words.of(texts)
    is_long = np.diff(words.offsets) > LONG_TEXT
    return words.of_rows(~is_long), words.sampled(), is_long


def _search_words(words: Words, texts: Sequence[str], *, templates: bool) -> tuple[Array, Array]:
    """Compare texts word by word. A word's weight falls steeply only in a common passage."""
    shingles, rarity = Shingles.of(words, SHORT_SHINGLE), _rarity(words)
    common = rarity.take(shingles.table[:, FREQUENCY]) < 1
    # A long shingle can be common only if the short ones within it are.
    for step in (1, 2):
        common[:-step] &= common[step:]
    weights = (rarity**0.4 / WORD).take(shingles.word_frequencies())
    weights *= words.sizes
    weights *= (rarity**2).take(Shingles.of(words, LONG_SHINGLE, common).word_frequencies())
    pairs, overlap = find_overlaps(words, shingles, weights)
    in_phrases = np.minimum(1, PHRASE_FACTOR * (overlap.whole_phrases / overlap.weight).max(axis=0))
    in_phrases *= np.minimum(1, overlap.whole_phrases.min(axis=0) / TELLING_PHRASES)
    # Against the rarest shared word, a template's text counts in full, and a greeting does not.
    edits, same = overlap.other_size.max(axis=0) / WORD, overlap.shared_size / overlap.rarest
    edited = (edits <= MOST_EDITED_WORDS) * (same / (same + overlap.other_size)).min(axis=0)
    edited = templates * np.where(edits, edited, IDENTICAL)
    mistyped = templates * _mistyped(pairs, overlap, words, texts)
    return pairs, np.max([_contained(overlap), in_phrases, edited, mistyped], axis=0)


def _mistyped(pairs: Array, overlap: Overlap, words: Words, texts: Sequence[str]) -> Array:
    """One less the edit distance, as a share of the characters that are not boilerplate."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import cpdist

    lengths = np.fromiter(map(len, texts), np.int64)[pairs.T]
    sizes = np.diff(offsets_of(words.sizes)[words.offsets])[pairs.T] / WORD
    own = (lengths * np.sqrt(overlap.weight / sizes)).min(axis=0)
    close = np.flatnonzero(np.ptp(lengths, axis=0) <= MOST_TYPOS)
    ones, others = ([texts[row] for row in rows] for rows in pairs[close].T.tolist())
    typos = np.full(len(pairs), np.inf)
    typos[close] = cpdist(ones, others, scorer=OSA.distance, score_cutoff=MOST_TYPOS)
    return np.where(typos <= MOST_TYPOS, 1 - typos / own, 0)


def _search_phrases(words: Words) -> tuple[Array, Array]:
    """Link texts that share an uncommon phrase, even if each run of words in it is common."""
    rows, hashes, sizes = words.phrases()
    order = np.argsort(hashes, kind="stable")
    _, counts = np.unique(hashes[order], return_counts=True)
    order = order[_rarity(words).take(counts.repeat(counts), mode="clip") == 1]
    rows, hashes, sizes = rows[order], hashes[order], sizes[order] / WORD
    later = 1 + np.flatnonzero((hashes[1:] == hashes[:-1]) & (rows[1:] != rows[:-1]))
    pairs, shared = np.column_stack([rows[later], rows[later - 1]]), sizes[later]
    share = shared / np.bincount(rows, sizes)[pairs].max(axis=1, initial=1)
    return pairs, np.sqrt(share) * np.minimum(1, shared / TELLING_WEIGHT) ** 2


def _search_samples(samples: Words, is_long: Array) -> tuple[Array, Array]:
    """Compare texts by a sample of their passages, which is enough where one of them is long."""
    shingles = Shingles.of(samples, SHORT_SHINGLE)
    weights = (_rarity(samples) ** 2 * (SAMPLED_SIZE / WORD)).take(shingles.word_frequencies())
    pairs, overlap = find_overlaps(samples, shingles, weights)
    same = overlap.shared_size / overlap.rarest
    template = (same / (same + overlap.other_size)).min(axis=0) >= LONG_TEMPLATE
    return pairs, np.maximum(_contained(overlap), SURE * template) * is_long[pairs].any(axis=1)


def _rarity(words: Words) -> Float32s:
    """By the number of rows that have a shingle: 1 while it is uncommon, then falling."""
    n_rows = np.count_nonzero(np.diff(words.offsets))
    uncommon = np.clip(UNCOMMON_SHARE * n_rows, FEWEST_UNCOMMON, UNCOMMON)
    rarity: Float32s = np.minimum(1, uncommon / np.arange(n_rows + 2).clip(1), dtype=np.float32)
    return rarity


def _contained(overlap: Overlap) -> Array:
    """The share of either text that is in the other, or `SURE` if one quotes the other."""
    share = (overlap.shared / overlap.weight).max(axis=0)
    quoted = (overlap.longest_run.min(axis=0) >= QUOTE_WEIGHT) & (share >= QUOTE_SHARE)
    contained = share * np.minimum(1, overlap.shared.min(axis=0) / TELLING_WEIGHT)
    return np.asarray(np.maximum(contained, SURE * quoted))
