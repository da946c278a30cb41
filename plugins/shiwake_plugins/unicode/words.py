"""Splitting any text into words."""

import numpy as np

import shiwake
from shiwake import Bytes, Int32s, Int64s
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
        codes = shiwake.code_points(" ".join([*texts, ""]).replace("’", "'"))
        bounds = shiwake.offsets_of([len(text) + 1 for text in texts])
        while (found := _split(codes, bounds, KINDS, self.punctuation, self.pairs)) is None:
            look_up(codes)
        spelling, ids, offsets, starts = found
        distinct = spelling.tobytes().decode("utf-32-le").split()
        return shiwake.Tokens(distinct, ids, offsets), starts


def _find_spans(
    codes: Int32s, bounds: Int64s, kinds: Bytes, punctuation: bool, pairs: bool
) -> tuple[Int32s, Int32s, Int64s]:
    """Where each token starts and ends, and each text's offset among the tokens.

    Every text ends with a space, so looking ahead stops there.
    """
    starts = np.empty(2 * len(codes), np.int32)
    ends = np.empty(2 * len(codes), np.int32)
    offsets = np.zeros(len(bounds), np.int64)
    count = 0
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
    return starts[:count], ends[:count], offsets


def _number_spans(codes: Int32s, starts: Int32s, ends: Int32s) -> tuple[Int32s, Int32s]:
    """The distinct tokens spelt out with spaces between them, and each token's number."""
    ids = np.empty(len(starts), np.int32)
    spelling = np.empty(3 * len(codes) + len(starts), np.int32)
    places = np.zeros(len(starts) + 1, np.int64)
    # Chains make a small table enough, and a small table stays in the cache.
    heads = np.full(1 << int(np.log2(len(starts) // 4 + 2)), -1, np.int32)
    following = np.empty(len(starts), np.int32)
    distinct = 0
    for token in range(len(starts)):
        word = codes[starts[token] : ends[token]]
        digest = np.int64(0)
        for code in word:
            digest = (digest ^ np.int64(code)) * FNV_PRIME
        bucket = (digest ^ (digest >> 29)) & (len(heads) - 1)
        number = heads[bucket]
        while number >= 0:
            place, same = places[number], 0
            while same < len(word) and spelling[place + same] == word[same]:
                same += 1
            if same == len(word) and spelling[place + same] == SEPARATOR:
                break
            number = following[number]
        if number < 0:
            number = distinct
            following[number], heads[bucket] = heads[bucket], number
            for position in range(len(word)):
                spelling[places[number] + position] = word[position]
            spelling[places[number] + len(word)] = SEPARATOR
            places[number + 1] = places[number] + len(word) + 1
            distinct += 1
        ids[token] = number
    return spelling[: places[distinct]], ids


@shiwake.kernel(helpers=[_find_spans, _number_spans])
def _split(
    codes: Int32s, bounds: Int64s, kinds: Bytes, punctuation: bool, pairs: bool
) -> tuple[Int32s, Int32s, Int64s, Int32s] | None:
    """Tokenize texts laid end to end; None if a character's kind has yet to be looked up."""
    for code in codes:
        if kinds[code] == NOT_LOOKED_UP:
            return None
    starts, ends, offsets = _find_spans(codes, bounds, kinds, punctuation, pairs)
    spelling, ids = _number_spans(codes, starts, ends)
    return spelling, ids, offsets, starts
