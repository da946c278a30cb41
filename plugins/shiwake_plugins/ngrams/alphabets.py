"""What n-grams are made of: tokens or characters, as numbers.

Each alphabet encodes a batch as the symbols of every row, end to end, and the rows' offsets.
"""

import re
import zlib
from itertools import compress, repeat

import numpy as np

import shiwake
from shiwake.plugin import Array, Int32s, Int64s, code_points, offsets_of
from shiwake_plugins.ngrams.kernels import BARRIER, UNSEEN

_PADDING = f" {chr(BARRIER)} "
_EDGE = "|"
_SOUTH_EAST_ASIAN = re.compile("[\u0e00-\u109f\u1780-\u17ff]+")
_UNSPACED = re.compile("[ぁ-鿿]")
_ONE_SCRIPT = re.compile("[一-鿿]+|[ァ-ヺ][ァ-ー]+")
_PARTICLE = re.compile("[ぁ-ゖ]{1,2}|[ァ-ー]")


class Vocabulary:
    """Tokens, numbered from 1 in the order that they were learned."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.numbers = dict(zip(words, range(1, len(words) + 1), strict=True))

    def encode(self, batch: shiwake.Batch, *, learn: bool = False) -> tuple[Int32s, Int64s]:
        tokens = batch.tokens
        if learn:
            occurs = np.zeros(len(tokens.distinct), bool)
            occurs[tokens.ids] = True
            for word in compress(tokens.distinct, occurs.tolist()):
                if word not in self.numbers:
                    self.words.append(word)
                    self.numbers[word] = len(self.words)
        numbers = np.fromiter(map(self.numbers.get, tokens.distinct, repeat(UNSEEN)), np.int32)
        return numbers.take(tokens.ids), tokens.offsets

    def spell(self, symbols: list[int]) -> str:
        return " ".join(self.words[symbol - 1] if symbol > 0 else _EDGE for symbol in symbols)

    def read(self, symbols: list[int]) -> str | None:
        """An n-gram as a person would write it, if it is made of words."""
        words = [self.words[symbol - 1] for symbol in symbols if symbol > 0]
        if not all(any(map(str.isalnum, word)) for word in words):
            return None
        joined = "".join(words)
        if _SOUTH_EAST_ASIAN.fullmatch(joined):
            return joined
        if not _UNSPACED.search(joined):
            return " ".join(words)
        # Base forms do not join up into text, and particles say nothing by themselves.
        spelt_out = len(joined) == len(words) and _ONE_SCRIPT.fullmatch(joined)
        return (
            joined if spelt_out or (len(words) == 1 and not _PARTICLE.fullmatch(joined)) else None
        )


class HashedWords:
    """Tokens, each standing as its checksum, so that nothing has to be remembered."""

    def encode(self, batch: shiwake.Batch, *, learn: bool = False) -> tuple[Int32s, Int64s]:
        spellings = (word.encode("utf-8", "surrogatepass") for word in batch.tokens.distinct)
        checksums = np.fromiter(map(zlib.crc32, spellings), np.int64)
        numbers = (checksums % (2**31 - 1) + 1).astype(np.int32)
        return numbers.take(batch.tokens.ids), batch.tokens.offsets


class Characters:
    """The characters of the normalized text, with any run of white space as one space.

    Args:
        within_words: Whether each word stands alone, with a space on either side.
    """

    def __init__(self, within_words: bool) -> None:
        self.within_words = within_words

    def encode(self, batch: shiwake.Batch, *, learn: bool = False) -> tuple[Int32s, Int64s]:
        if self.within_words:
            texts = [_PADDING.join(["", *text.split(), ""])[2:-2] for text in batch.texts]
        else:
            texts = [" ".join(text.split()) for text in batch.texts]
        return code_points("".join(texts).replace("’", "'")), offsets_of(list(map(len, texts)))

    def spell(self, symbols: list[int]) -> str:
        return "".join(chr(symbol) if symbol > 0 else _EDGE for symbol in symbols)

    def places(self, text: str) -> Array:
        """Where each of a text's symbols is in it. A space stands with a neighbouring letter."""
        places: list[int] = []
        for start, end in (word.span() for word in re.finditer(r"\S+", text)):
            last = end - 1
            places += (
                [start, *range(start, end), last, last]
                if self.within_words
                else [*range(start, end), last]
            )
        return np.array(places[:-1], np.int64)
