"""Runs Janome safely: on text of any length and content, and from any thread."""

import re
import threading
from collections.abc import Iterator
from functools import lru_cache, partial

from shiwake.plugin import Morpheme, UserWord
from shiwake_plugins.japanese.dictionary import UserDictionary

# Janome cuts longer texts itself, if need be in the middle of a word.
_WINDOW_LENGTH = 500
_JANOME_BLANK = re.compile(r"[\s\x00-\x1f\ud800-\udfff]")

# Threads that share one of Janome's tokenizers get wrong characters from it.
_this_thread = threading.local()


def find_morphemes(text: str, dictionary: UserDictionary | None) -> Iterator[tuple[int, Morpheme]]:
    """Each morpheme other than white space, with where it starts in the text."""
    text = _JANOME_BLANK.sub(" ", text)
    # Janome is slowest on a long run of one character, where the same few windows repeat.
    analyze_window = lru_cache(maxsize=16)(partial(_analyze_window, dictionary=dictionary))
    position = 0
    while position < len(text):
        window, safe_end = _next_window(text, position)
        advance = len(window)
        for start, morpheme in analyze_window(window):
            if start >= safe_end:
                advance = start
                break
            yield position + start, morpheme
        position += advance


def _next_window(text: str, position: int) -> tuple[str, int]:
    """The next window of text, and the offset in it from which a word may be cut short."""
    window = text[position : position + _WINDOW_LENGTH]
    if position + _WINDOW_LENGTH >= len(text):
        return window, len(window)
    if sentences := window.rfind("。") + 1:
        return window[:sentences], sentences
    return window, _WINDOW_LENGTH - UserWord.LONGEST


def _analyze_window(window: str, dictionary: UserDictionary | None) -> list[tuple[int, Morpheme]]:
    if not hasattr(_this_thread, "janome"):
        from janome.tokenizer import Tokenizer

        _this_thread.janome = Tokenizer(max_unknown_length=UserWord.LONGEST)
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
