"""Runs Janome safely: on text of any length and content, and from any thread."""

import re
import threading
from collections.abc import Iterator
from functools import lru_cache, partial

from shiwake.plugin import Morpheme, UserWord
from shiwake_plugins.japanese.dictionary import UserDictionary

# Janome cuts longer texts itself, if need be in the middle of a word.
_WINDOW = 500
_BLANK = re.compile(r"[\s\x00-\x1f\ud800-\udfff]")

# Threads that share one of Janome's tokenizers get wrong characters from it.
_this_thread = threading.local()


def analyze(text: str, dictionary: UserDictionary | None) -> Iterator[tuple[int, Morpheme]]:
    """Each morpheme other than white space, with where it starts in the text."""
    text = _BLANK.sub(" ", text)
    # A long run, which is what Janome is slowest at, is the same few windows over and over.
    analyze_window = lru_cache(maxsize=16)(partial(_analyze_window, dictionary=dictionary))
    position = 0
    while position < len(text):
        window, settled = _next_window(text, position)
        advance = len(window)
        for start, morpheme in analyze_window(window):
            if start >= settled:
                advance = start
                break
            yield position + start, morpheme
        position += advance


def _next_window(text: str, position: int) -> tuple[str, int]:
    """The text to analyse next, and how far into it a word can start and be seen whole."""
    window = text[position : position + _WINDOW]
    if position + _WINDOW >= len(text):
        return window, len(window)
    if sentences := window.rfind("。") + 1:
        return window[:sentences], sentences
    return window, _WINDOW - UserWord.LONGEST


def _analyze_window(window: str, dictionary: UserDictionary | None) -> list[tuple[int, Morpheme]]:
    if not hasattr(_this_thread, "janome"):
        from janome.tokenizer import Tokenizer

        # The limit counts the characters after the first.
        _this_thread.janome = Tokenizer(max_unknown_length=UserWord.LONGEST - 1)
    _this_thread.janome.user_dic = dictionary
    morphemes = []
    start = len(window) - len(window.lstrip())
    for token in _this_thread.janome.tokenize(window):
        surface, tag = token.surface, token.part_of_speech
        if not surface.isspace():
            if token.node_type == "UNKNOWN":
                morphemes.append((start, Morpheme.unknown(surface, tag)))
            else:
                morphemes.append((start, Morpheme(surface, token.base_form, tag)))
        start += len(surface)
    return morphemes
