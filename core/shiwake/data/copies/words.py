"""Texts as hashed words, in any script, without their case, width, accents, punctuation and ids."""

import sys
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shiwake._util.arrays import Array, Bytes, Int32s, Int64s, code_points, offsets_of
from shiwake._util.kernels import kernel

WORD, IDEOGRAPH, UNSPACED_LETTER = 3, 2, 1
"""Sizes, by how much each says. Where a script has no spaces, each character stands as a word."""
DIGIT, SPACE, PUNCTUATION, IGNORED = 4, 5, 6, 7
MULTIPLIER = -7046029254386353131
SAMPLED_SIZE = 16
"""A sampled run stands for words of this size in all, on average."""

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
    def of(cls, texts: Sequence[str]) -> Words:
        codes = code_points("\n".join([*texts, ""]))
        starts, counts = (
            offsets_of([len(text) + 1 for text in texts]),
            np.empty(len(texts), np.int64),
        )
        hashes, (sizes, breaks) = (
            np.empty(len(codes), np.int64),
            np.empty((2, len(codes)), np.uint8),
        )
        while (end := _hash_words(codes, _CHARACTERS, starts, hashes, sizes, breaks, counts)) < 0:
            for code in np.unique(codes[_CHARACTERS.take(codes) == 0]).tolist():
                _CHARACTERS[code] = _classify(chr(code))
        return cls(hashes[:end], sizes[:end], breaks[:end], offsets_of(counts))

    @classmethod
    def concatenate(cls, parts: Sequence[Words]) -> Words:
        columns = zip(
            *((w.hashes, w.sizes, w.breaks, np.diff(w.offsets)) for w in parts), strict=True
        )
        hashes, sizes, breaks, counts = map(np.concatenate, columns)
        return cls(hashes, sizes, breaks, offsets_of(counts))

    def rows(self) -> Int32s:
        """The row of each word."""
        return np.arange(len(self.offsets) - 1, dtype=np.int32).repeat(np.diff(self.offsets))

    def of_rows(self, rows: Array) -> Words:
        """The same, but only the rows that this mask marks have words."""
        kept, counts = np.repeat(rows, np.diff(self.offsets)), np.diff(self.offsets) * rows
        return Words(self.hashes[kept], self.sizes[kept], self.breaks[kept], offsets_of(counts))

    def phrases(self) -> tuple[Array, Array, Array]:
        """The row, the hash and the size of each phrase."""
        ends = np.flatnonzero(self.breaks) + 1
        starts = np.append(0, ends)[:-1]
        rows = np.searchsorted(self.offsets, starts, "right") - 1
        mixed = self.hashes * MULTIPLIER  # Sums of plain code points would collide.
        hashes, sizes = offsets_of(mixed ^ (mixed >> 32)), offsets_of(self.sizes)
        return rows, hashes[ends] - hashes[starts], sizes[ends] - sizes[starts]

    def sampled(self) -> Words:
        """Runs of four words, chosen by their hashes so that equal passages give equal samples."""
        hashes, offsets = np.empty_like(self.hashes), np.zeros_like(self.offsets)
        _sample(self.hashes, self.sizes, self.offsets, hashes, offsets)
        sizes = np.full(offsets[-1], WORD, np.uint8)
        return Words(hashes[: offsets[-1]].copy(), sizes, np.zeros_like(sizes), offsets)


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
    codes: Int32s,
    characters: Int32s,
    starts: Int64s,
    hashes: Int64s,
    sizes: Bytes,
    breaks: Bytes,
    counts: Int64s,
) -> int:
    """Gives the number of words, or -1 at a character that has not been classified."""
    end = 0
    for row in range(len(counts)):
        first, value, size = end, np.int64(0), 0
        for index in range(starts[row], starts[row + 1]):
            character = characters[codes[index]]
            kind = int(character & 7)
            if not kind:
                return -1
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


@kernel(writes=["samples", "ends"])
def _sample(hashes: Int64s, sizes: Bytes, offsets: Int64s, samples: Int64s, ends: Int64s) -> None:
    count = 0
    for row in range(len(offsets) - 1):
        free = offsets[row]  # Runs that overlapped would make one short phrase look like two.
        for word in range(offsets[row], offsets[row + 1] - 3):
            value = np.int64(0)
            for step in range(4):
                value = (value + hashes[word + step]) * MULTIPLIER
            samples[count] = value ^ (value >> 32)
            chosen = int(word >= free) & int((value >> 50) % (SAMPLED_SIZE // 2) < sizes[word])
            count, free = count + chosen, word + 4 if chosen else free
        ends[row + 1] = count
