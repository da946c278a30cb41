"""The `words` tokenizer."""

import math

import numpy as np

import shiwake
from shiwake.plugin import Bytes, Int32s, Int64s, code_points, kernel, offsets_of
from shiwake_plugins.unicode.characters import (
    CHARACTER_KINDS,
    LETTER,
    MARK,
    SYMBOL,
    UNCLASSIFIED,
    UNSPACED,
    classify_characters,
)

APOSTROPHE = ord("'")
SEPARATOR = ord(" ")
FNV_PRIME = 0x100000001B3


class WordTokenizer:
    """Unicode words in any language; characters where a script has no spaces.

    Args:
        punctuation: Whether each punctuation mark, symbol and emoji is a token too.
        pairs: Whether neighbouring characters of a script without spaces also make a token.
    """

    releases_gil = True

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
        # With pairs, a character can start two tokens, and be written to the buffer three times.
        starts, ids = np.empty(2 * len(codes), np.int32), np.empty(2 * len(codes), np.int32)
        buffer, offsets = np.empty(5 * len(codes), np.int32), np.empty_like(bounds)
        arguments = codes, bounds, CHARACTER_KINDS, self.punctuation, self.pairs
        while (written := _tokenize_codes(*arguments, starts, offsets, ids, buffer)) < 0:
            classify_characters(codes)
        distinct = str(buffer[:written].data, "utf-32-le").split()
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
    """Fill in each token's start and end, and each text's offset. Returns the number of tokens.

    Every text ends with a space, so looking ahead stops there.
    """
    count = offsets[0] = 0
    for text in range(len(bounds) - 1):
        end, last_start, last_kind = int(bounds[text]), 0, UNCLASSIFIED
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


def _intern_tokens(codes: Int32s, starts: Int32s, ends: Int32s, ids: Int32s, buffer: Int32s) -> int:
    """Fill in each token's id, and write the distinct tokens to `buffer`, separated by spaces.

    Returns the length written.
    """
    buffer_starts, next_in_chain = np.empty(len(starts), np.int32), np.empty(len(starts), np.int32)
    # Separate chaining allows a table small enough to stay in the CPU cache.
    heads = np.empty(1 << math.frexp(len(starts) / 4 + 1)[1], np.int32)
    for bucket in range(len(heads)):
        heads[bucket] = -1
    distinct = written = 0
    for token in range(len(starts)):
        start, length = starts[token], int(ends[token] - starts[token])
        digest = np.int64(0)
        for position in range(start, start + length):
            digest = (digest ^ np.int64(codes[position])) * FNV_PRIME
        bucket = int(digest ^ (digest >> 29)) & (len(heads) - 1)
        token_id = heads[bucket]
        while token_id >= 0:
            buffer_start, same = buffer_starts[token_id], 0
            while same < length and buffer[buffer_start + same] == codes[start + same]:
                same += 1
            if same == length and buffer[buffer_start + same] == SEPARATOR:
                break
            token_id = next_in_chain[token_id]
        if token_id < 0:
            token_id, distinct = distinct, distinct + 1
            buffer_starts[token_id] = written
            next_in_chain[token_id], heads[bucket] = heads[bucket], token_id
            for position in range(length):
                buffer[written + position] = codes[start + position]
            buffer[written + length] = SEPARATOR
            written += length + 1
        ids[token] = token_id
    return written


@kernel(writes=["starts", "offsets", "ids", "buffer"], helpers=[_find_spans, _intern_tokens])
def _tokenize_codes(
    codes: Int32s,
    bounds: Int64s,
    kinds: Bytes,
    punctuation: bool,
    pairs: bool,
    starts: Int32s,
    offsets: Int64s,
    ids: Int32s,
    buffer: Int32s,
) -> int:
    """Tokenize concatenated texts. Returns the length written to `buffer`.

    It returns -1 instead if a character is still unclassified.
    """
    for position in range(len(codes)):
        if kinds[codes[position]] == UNCLASSIFIED:
            return -1
    ends = np.empty(len(starts), np.int32)
    count = _find_spans(codes, bounds, kinds, punctuation, pairs, starts, ends, offsets)
    return _intern_tokens(codes, starts[:count], ends, ids, buffer)
