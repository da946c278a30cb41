"""Texts as hashed words, in any script, without their case, width, accents, punctuation and ids."""

import sys
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shiwake._util.arrays import Bytes, Int32s, Int64s, code_points, offsets_of
from shiwake._util.kernels import kernel
from shiwake._util.parallel import in_threads, split_texts

WORD, IDEOGRAPH, UNSPACED_LETTER = 3, 2, 1
"""Sizes, by how much each says. Where a script has no spaces, each character stands as a word."""
DIGIT, SPACE, PUNCTUATION, IGNORED = 4, 5, 6, 7
MULTIPLIER = -7046029254386353131
SLICE_CHARACTERS = 1_000_000

_IDEOGRAPHS = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "BOPOMOFO", "YI ")
_UNSPACED = ("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN", "TAI ", "JAVANESE", "BALINESE")
_CHARACTERS: Int32s = np.zeros(sys.maxunicode + 1, np.int32)
"""For each code point that has been seen, 8 times its plain form plus its kind."""


@dataclass(frozen=True)
class Words:
    """Row `i` has the words from `offsets[i]` to `offsets[i + 1]`.

    Attributes:
        breaks: 1 for each word that ends a phrase: it comes before punctuation, or ends its line.
    """

    hashes: Int64s
    sizes: Bytes
    breaks: Bytes
    offsets: Int64s

    @classmethod
    def of(cls, texts: Sequence[str], n_jobs: int | None) -> "Words":
        slices = [texts[first:end] for first, end in split_texts(list(texts), SLICE_CHARACTERS)]
        parts = zip(*in_threads(_split, slices, len(slices), n_jobs), strict=True)
        hashes, sizes, breaks, counts = map(np.concatenate, parts)
        return cls(hashes, sizes, breaks, offsets_of(counts))


def _split(texts: Sequence[str]) -> tuple[Int64s, Bytes, Bytes, Int64s]:
    codes = code_points("\n".join([*texts, ""]))
    characters = _CHARACTERS.take(codes)
    if not characters.all():
        for code in np.unique(codes[characters == 0]).tolist():
            _CHARACTERS[code] = _classify(chr(code))
        characters = _CHARACTERS.take(codes)
    hashes, (sizes, breaks) = np.empty(len(codes), np.int64), np.zeros((2, len(codes)), np.uint8)
    counts, starts = np.empty(len(texts), np.int64), offsets_of([len(text) + 1 for text in texts])
    total = _hash_words(characters, starts, hashes, sizes, breaks, counts)
    return hashes[:total].copy(), sizes[:total].copy(), breaks[:total].copy(), counts


def _classify(character: str) -> int:
    plain, *marks = list(unicodedata.normalize("NFKD", character).casefold())
    if any(mark.isalpha() for mark in marks):  # Such as a Hangul syllable.
        plain = character
    name, category = unicodedata.name(plain, ""), unicodedata.category(plain)
    if category == "Cf" or name.startswith(("COMBINING", "VARIATION")) or plain in "'’":
        kind = IGNORED
    elif category[0] in "LM":
        unspaced = UNSPACED_LETTER if name.startswith(_UNSPACED) else WORD
        kind = IDEOGRAPH if name.startswith(_IDEOGRAPHS) else unspaced
    else:
        kind = {"N": DIGIT, "Z": SPACE}.get(category[0], PUNCTUATION)
    return 8 * ord(plain) + kind


def _drop_ids(hashes: Int64s, sizes: Bytes, breaks: Bytes, first: int, end: int) -> int:
    """A word with a digit is taken for an id, unless most of its row's are. Gives the new end."""
    ids = 0
    for word in range(first, end):
        ids += int(sizes[word] == DIGIT)
    kept, keep_ids = first, 3 * ids > 2 * (end - first)
    for word in range(first, end if ids else first):
        if keep_ids or sizes[word] != DIGIT:
            hashes[kept], sizes[kept], breaks[kept] = (
                hashes[word],
                min(sizes[word], WORD),
                breaks[word],
            )
            kept += 1
        elif kept > first:
            breaks[kept - 1] |= breaks[word]
    return kept if ids else end


@kernel(writes=["hashes", "sizes", "breaks", "counts"], helpers=[_drop_ids])
def _hash_words(
    characters: Int32s, starts: Int64s, hashes: Int64s, sizes: Bytes, breaks: Bytes, counts: Int64s
) -> int:
    end = 0
    for row in range(len(counts)):
        first, value, size = end, np.int64(0), 0
        for character in characters[starts[row] : starts[row + 1]]:
            kind = int(character & 7)
            if kind == WORD or kind == DIGIT:  # noqa: SIM109 (Numba is slow with `in`)
                value, size = (value + character) * MULTIPLIER, max(size, kind)
            elif kind != IGNORED:
                if size:
                    hashes[end], sizes[end], breaks[end] = value ^ (value >> 29), size, 0
                    end, value, size = end + 1, np.int64(0), 0
                if kind < WORD:
                    hashes[end], sizes[end], breaks[end], end = character, kind, 0, end + 1
                elif kind == PUNCTUATION and end > first:
                    breaks[end - 1] = 1
        end = _drop_ids(hashes, sizes, breaks, first, end)
        counts[row] = end - first
    return end
