"""Tracing tokens back to a normalized text, and its characters back to the original."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from shiwake._util.arrays import Array, offsets_of
from shiwake.config.component import NormalizerComponent
from shiwake.data.tokens import Token
from shiwake.errors import PluginError
from shiwake.explaining.matching import matching_blocks
from shiwake.pipeline.analysis import Analyzer

LONGEST_CHARACTER_DIFF = 2_000
# Markup is one piece, so that a word is not mistaken for the same word inside a tag.
_PIECE = re.compile(r"(?is)<(?:script|style)\b[^<]*<[^<>]*>|<[^<>]*>|\w+|\s+|.")
_TAG = re.compile(r"<[^<>@]*>")
_HALF_WIDTH_VOICING = "ﾞﾟ"

Origins = list[tuple[int, int]]
"""For each character of a text, the start and the end of what it came from."""


def locate_tokens(analyzer: Analyzer, text: str) -> list[tuple[int, int]]:
    """The start and end of each token of a normalized text."""
    if not analyzer.tokenizers:
        return []
    route, ranges, done = analyzer.routes[analyzer.router.route(text)], [], 0
    for token in route.tokenizer.instance.tokenize(text):
        if not isinstance(token, Token):
            token = _find(token, text, done)
        done = token.end
        if route.normalize(token.text):
            ranges.append((token.start, token.end))
    return ranges


def _find(token: str, text: str, done: int) -> Token:
    """A token's next span: after the last token, or overlapping it. Empty if it is not found."""
    pattern = re.compile(re.escape(token), re.IGNORECASE)
    match = pattern.search(text, done) or pattern.search(text, max(done - len(token), 0))
    return Token(token, *(match.span() if match else (done, done)))


def trace(text: str, normalizers: Sequence[NormalizerComponent]) -> Array:
    """The start and end in `text` of each normalized character, shape (n_characters, 2)."""
    origins = np.arange(len(text))[:, None] + (0, 1)
    for normalizer in normalizers:
        normalize = normalizer.instance.normalize_text
        before, text = text, normalize(text)
        if not (before and text):
            origins = np.zeros((len(text), 2), np.int64)
        elif text != before:
            if normalizer.capabilities.find_edits:
                step = _by_edits(before, text, normalizer)
            else:
                step = _by_character(before, text, normalize) or _by_diff(before, text)
            starts, ends = np.array(step).T
            last = len(before) - 1
            origins = np.c_[origins[starts.clip(0, last), 0], origins[(ends - 1).clip(0, last), 1]]
    return origins


def _by_edits(before: str, after: str, normalizer: NormalizerComponent) -> Origins:
    """Exact origins, from the spans that the normalizer says it replaced."""
    origins: Origins = []
    pieces: list[str] = []
    done, end_of_text = 0, (len(before), len(before), "")
    for start, end, new in [*normalizer.instance.find_edits(before), end_of_text]:
        origins += pairwise(range(done, start + 1))
        origins += [(start, end)] * len(new)
        pieces += before[done:start], new
        done = end
    if "".join(pieces) != after or len(origins) != len(after):
        raise PluginError(f"The edits of the {normalizer} do not give its normalized text.")
    return origins


def _by_character(before: str, after: str, normalize: Callable[[str], str]) -> Origins | None:
    """Exact origins, if the normalizer treats each character, with its marks, by itself."""
    marks = set(filter(_is_mark, set(before)))
    starts = [index for index, character in enumerate(before) if character not in marks]
    clusters = list(pairwise(sorted({0, *starts, len(before)})))
    forms = list(map(cache(normalize), (before[start:end] for start, end in clusters)))
    joined = "".join(forms)
    # Case is folded because a Greek sigma's form depends on what follows it.
    if len(joined) != len(after) or joined.casefold() != after.casefold():
        return None
    return [cluster for cluster, form in zip(clusters, forms, strict=True) for _ in form]


def _is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "M" or character in _HALF_WIDTH_VOICING


def _by_diff(before: str, after: str) -> Origins:
    """Match whole pieces, then the characters of those that changed."""
    origins: Origins = []
    for same, start, end, new in _diff(_PIECE.findall(before), _PIECE.findall(after), 1):
        parts = [(same, 0, end - start, new)]
        if not same and end - start + len(new) < LONGEST_CHARACTER_DIFF:
            by_character = list(_diff(before[start:end], new, 2))
            if not _is_placeholder(before[start:end], new, by_character):
                parts = by_character
        for same, first, last, characters in parts:
            if same:
                origins += pairwise(range(start + first, start + last + 1))
            else:
                origins += [(start + first, start + last)] * len(characters)
    return origins


def _is_placeholder(old: str, new: str, parts: list[tuple[bool, int, int, str]]) -> bool:
    """Whether one word stands for a whole span, and shares letters with it only by chance."""
    has_own_letters = any(characters.strip() for same, *_, characters in parts if not same)
    return has_own_letters and len(new.split()) == 1 and not _TAG.search(old)


def _diff(
    old: Sequence[str], new: Sequence[str], shortest: int
) -> Iterator[tuple[bool, int, int, str]]:
    """Segments of `old`: whether it is unchanged, its start and end, and what it became."""
    offsets = offsets_of(list(map(len, old))).tolist()
    old_done = new_done = 0
    for old_start, new_start, size in matching_blocks(old, new):
        if 0 < size < shortest:  # A lone shared letter is chance.
            continue
        yield False, offsets[old_done], offsets[old_start], "".join(new[new_done:new_start])
        old_done, new_done = old_start + size, new_start + size
        yield True, offsets[old_start], offsets[old_done], "".join(new[new_start:new_done])
