"""Splitting any text into words."""

import math

import numpy as np

import shiwake
from shiwake.plugin import Bytes, Int32s, Int64s, code_points, kernel, offsets_of
from shiwake_plugins.unicode.characters import (
    KINDS,
    LETTER,
    MARK,
    NOT_LOOKED_UP,
    SYMBOL,
    UNSPACED,
    look_up,
)

APOSTROPHE = ord("'")
SEPARATOR = ord(" ")
FNV_PRIME = 0x100000001B3


class Words:
    """Unicode words in any language; characters where a script has no spaces.

    Args:
        punctuation: Whether each punctuation mark, symbol and emoji is a token too.
        pairs: Whether neighbouring characters of a script without spaces also make a token.
    """

    def __init__(self, punctuation: bool = False, pairs: bool = True) -> None:
        self.punctuation = bool(punctuation)
        self.pairs = bool(pairs)

    def tokenize(self, text: str) -> list[shiwake.Token]:
        tokens, starts = self._split([text])
        [words] = tokens
        return [
            shiwake.Token(word, start, start + len(word))
            for word, start in zip(words, starts.tolist(), strict=True)
        ]

    def tokenize_batch(self, texts: list[str]) -> shiwake.Tokens:
        return self._split(texts)[0]

    def _split(self, texts: list[str]) -> tuple[shiwake.Tokens, Int32s]:
        codes = code_points(" ".join([*texts, ""]).replace("’", "'"))
        bounds = offsets_of([len(text) + 1 for text in texts])
        # With pairs, a character can start two tokens, and be spelt out three times.
        starts, ids = np.empty(2 * len(codes), np.int32), np.empty(2 * len(codes), np.int32)
        spelling, offsets = np.empty(5 * len(codes), np.int32), np.empty_like(bounds)
        given = codes, bounds, KINDS, self.punctuation, self.pairs
        while (spelt := _split(*given, starts, offsets, ids, spelling)) < 0:
            look_up(codes)
        distinct = str(spelling[:spelt].data, "utf-32-le").split()
        count = offsets.item(-1)
        return shiwake.Tokens(distinct, ids[:count].copy(), offsets), starts[:count]


def _find_spans(
    codes: Int32s,
    bounds: Int64s,
    kinds: Bytes,
    punctuation: bool,
    pairs: bool,
    starts: Int32s,
    ends: Int32s,
    offsets: Int64s,
) -> int:
    """Fill in where each token starts and ends, and each text's offset. Gives their number.

    Every text ends with a space, so looking ahead stops there.
    """
    count = offsets[0] = 0
    for text in range(len(bounds) - 1):
        end, last_start, last_kind = int(bounds[text]), 0, NOT_LOOKED_UP
        while end < bounds[text + 1]:
            start, kind = end, int(kinds[codes[end]])
            end += 1
            if kind == LETTER:
                while LETTER <= kinds[codes[end]] <= MARK or (
                    codes[end] == APOSTROPHE and kinds[codes[end + 1]] == LETTER
                ):
                    end += 1
            elif kind >= UNSPACED:
                while kinds[codes[end]] == MARK:
                    end += 1
            if pairs and kind == UNSPACED and last_kind == UNSPACED:
                starts[count], ends[count] = last_start, end
                count += 1
            if kind in (LETTER, UNSPACED) or (punctuation and kind == SYMBOL):
                starts[count], ends[count] = start, end
                count += 1
            last_start, last_kind = start, kind
        offsets[text + 1] = count
    return count


def _number_spans(
    codes: Int32s, starts: Int32s, ends: Int32s, ids: Int32s, spelling: Int32s
) -> int:
    """Fill in each token's number, and spell out the distinct ones. Gives the spelling's length."""
    places, following = np.empty(len(starts), np.int32), np.empty(len(starts), np.int32)
    # Chains make a small table enough, and a small table stays in the cache.
    heads = np.empty(1 << math.frexp(len(starts) / 4 + 1)[1], np.int32)
    for bucket in range(len(heads)):
        heads[bucket] = -1
    distinct = spelt = 0
    for token in range(len(starts)):
        start, length = starts[token], int(ends[token] - starts[token])
        digest = np.int64(0)
        for position in range(start, start + length):
            digest = (digest ^ np.int64(codes[position])) * FNV_PRIME
        bucket = int(digest ^ (digest >> 29)) & (len(heads) - 1)
        number = heads[bucket]
        while number >= 0:
            place, same = places[number], 0
            while same < length and spelling[place + same] == codes[start + same]:
                same += 1
            if same == length and spelling[place + same] == SEPARATOR:
                break
            number = following[number]
        if number < 0:
            number, distinct = distinct, distinct + 1
            places[number], following[number], heads[bucket] = spelt, heads[bucket], number
            for position in range(length):
                spelling[spelt + position] = codes[start + position]
            spelling[spelt + length] = SEPARATOR
            spelt += length + 1
        ids[token] = number
    return spelt


@kernel(writes=["starts", "offsets", "ids", "spelling"], helpers=[_find_spans, _number_spans])
def _split(
    codes: Int32s,
    bounds: Int64s,
    kinds: Bytes,
    punctuation: bool,
    pairs: bool,
    starts: Int32s,
    offsets: Int64s,
    ids: Int32s,
    spelling: Int32s,
) -> int:
    """Tokenize texts laid end to end. Gives -1 if a character's kind has yet to be looked up."""
    for position in range(len(codes)):
        if kinds[codes[position]] == NOT_LOOKED_UP:
            return -1
    ends = np.empty(len(starts), np.int32)
    count = _find_spans(codes, bounds, kinds, punctuation, pairs, starts, ends, offsets)
    return _number_spans(codes, starts[:count], ends, ids, spelling)
