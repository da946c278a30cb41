"""Encoders of tokens or characters as the integer symbols that n-grams are made of.

`encode` returns the symbols of all rows concatenated, and the rows' offsets, (n_rows + 1,).
"""

import re
import zlib
from itertools import compress, repeat

import numpy as np

import shiwake
from shiwake.plugin import Array, Bytes, Int32s, Int64s, code_points, kernel
from shiwake_plugins.ngrams.kernels import BARRIER, UNSEEN

SPACE, APOSTROPHE, CURLY_APOSTROPHE = map(ord, " '’")
_IS_SPACE = np.frombuffer(bytes(map(str.isspace, map(chr, range(0x3002)))), np.uint8)
"""By code point, to one past the last white space."""
_EDGE = "|"
_SOUTH_EAST_ASIAN = re.compile("[\u0e00-\u109f\u1780-\u17ff]+")
_UNSPACED = re.compile("[ぁ-鿿]")
_ONE_SCRIPT = re.compile("[一-鿿]+|[ァ-ヺ][ァ-ー]+")
_PARTICLE = re.compile("[ぁ-ゖ]{1,2}|[ァ-ー]")


class Vocabulary:
    """Numbers the tokens from 1, in order of first appearance."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.ids = dict(zip(words, range(1, len(words) + 1), strict=True))

    def encode(self, batch: shiwake.Batch, *, learn: bool = False) -> tuple[Int32s, Int64s]:
        tokens = batch.tokens
        if learn:
            occurs = np.zeros(len(tokens.distinct), bool)
            occurs[tokens.ids] = True
            for word in compress(tokens.distinct, occurs.tolist()):
                if word not in self.ids:
                    self.words.append(word)
                    self.ids[word] = len(self.words)
        ids = np.fromiter(map(self.ids.get, tokens.distinct, repeat(UNSEEN)), np.int32)
        return ids.take(tokens.ids), tokens.offsets

    def format_ngram(self, symbols: list[int]) -> str:
        return " ".join(self.words[symbol - 1] if symbol > 0 else _EDGE for symbol in symbols)

    def as_keyword(self, symbols: list[int]) -> str | None:
        """An n-gram as a readable keyword, or None if it would not make one."""
        words = [self.words[symbol - 1] for symbol in symbols if symbol > 0]
        if not all(any(map(str.isalnum, word)) for word in words):
            return None
        joined = "".join(words)
        if _SOUTH_EAST_ASIAN.fullmatch(joined):
            return joined
        if not _UNSPACED.search(joined):
            return " ".join(words)
        # Base forms do not concatenate into text, and a particle alone is no keyword.
        is_one_word = len(joined) == len(words) and _ONE_SCRIPT.fullmatch(joined)
        return (
            joined if is_one_word or (len(words) == 1 and not _PARTICLE.fullmatch(joined)) else None
        )


class HashedWords:
    """Encodes each token as its CRC-32, so that no vocabulary is needed."""

    def encode(self, batch: shiwake.Batch, *, learn: bool = False) -> tuple[Int32s, Int64s]:
        return self.hash(batch.tokens.distinct).take(batch.tokens.ids), batch.tokens.offsets

    @staticmethod
    def hash(words: list[str]) -> Int32s:
        encoded = (word.encode("utf-8", "surrogatepass") for word in words)
        checksums = np.fromiter(map(zlib.crc32, encoded), np.int64)
        return (checksums % (2**31 - 1) + 1).astype(np.int32)


class Characters:
    """The characters of the normalized text, with any run of white space as one space.

    Args:
        within_words: Whether each word stands alone, with a space on either side.
    """

    def __init__(self, within_words: bool) -> None:
        self.within_words = within_words

    def encode(self, batch: shiwake.Batch, *, learn: bool = False) -> tuple[Int32s, Int64s]:
        codes = code_points(" ".join([*batch.texts, ""]))
        # At most, a letter and the space after it make four symbols.
        symbols = np.empty(2 * len(codes), np.int32)
        offsets = np.fromiter(map(len, ["", *batch.texts]), np.int64, len(batch.texts) + 1)
        filled = _space_words(codes, _IS_SPACE, self.within_words, symbols, offsets)
        return symbols[:filled], offsets

    def format_ngram(self, symbols: list[int]) -> str:
        return "".join(chr(symbol) if symbol > 0 else _EDGE for symbol in symbols)

    def positions(self, text: str) -> Array:
        """The index in `text` of each symbol. A space gets that of a neighbouring letter."""
        positions: list[int] = []
        for start, end in (word.span() for word in re.finditer(r"\S+", text)):
            last = end - 1
            positions += (
                [start, *range(start, end), last, last]
                if self.within_words
                else [*range(start, end), last]
            )
        return np.array(positions[:-1], np.int64)


@kernel(writes=["symbols", "offsets"])
def _space_words(
    codes: Int32s, is_space: Bytes, within_words: bool, symbols: Int32s, offsets: Int64s
) -> int:
    """Write the symbols of `Characters`. `offsets` starts as 0 and the length of each text."""
    filled = start = 0
    for row in range(1, len(offsets)):
        end, in_gap = start + offsets[row], True
        for position in range(start, end):
            code = codes[position]
            if is_space[min(code, len(is_space) - 1)]:
                in_gap = True
                continue
            if in_gap:
                is_first = filled == offsets[row - 1]
                if within_words and not is_first:
                    symbols[filled], symbols[filled + 1] = SPACE, BARRIER
                    filled += 2
                if within_words or not is_first:
                    symbols[filled] = SPACE
                    filled += 1
            symbols[filled], in_gap = APOSTROPHE if code == CURLY_APOSTROPHE else code, False
            filled += 1
        if within_words and filled > offsets[row - 1]:
            symbols[filled] = SPACE
            filled += 1
        offsets[row], start = filled, end + 1
    return filled
