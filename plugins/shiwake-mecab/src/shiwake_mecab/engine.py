"""Runs MeCab safely: on text of any length and content, and from any thread."""

import re
import shlex
import threading
from collections.abc import Iterator
from functools import cache
from typing import Any

from shiwake.plugin import Morpheme, UserWord

from shiwake_mecab.dictionary import DictionaryEntry, compiled_dictionary, dictionary_entries

# fugashi stops at a NUL and raises on a surrogate, and MeCab takes most other blanks for words.
_MECAB_BLANK = re.compile(r"[^\S \n]|[\x00-\x09\x0b-\x1f\ud800-\udfff]")
# MeCab is quadratic on a run of one kind of character. So it gets a line at a time, and a long line
# in pieces that end at a full stop, or else at a space or a comma, or else anywhere.
_MECAB_CHUNK = re.compile(r".{1,1000}$|.{0,999}。|.{0,999}[ 、]|.{1000}", re.MULTILINE)

# Printed records are quicker than fugashi's nodes, and do not go stale at the next call.
_OPTIONS = [
    r"--node-format=%m\t%H\n",
    r"--unk-format=%m\t%H\tunknown\n",
    "--eos-format=",
    # The limit counts the characters after the first.
    f"--max-grouping-size={UserWord.LONGEST - 1}",
]
_TAG_LEVELS = 4
_BASE_FORM_COLUMN = 6


class Engine:
    """MeCab with IPADIC and a user's entries."""

    def __init__(self, entries: list[DictionaryEntry]) -> None:
        self._entries = entries
        self._lock = threading.Lock()
        if entries:
            with compiled_dictionary(entries) as path:
                # The quotes keep MeCab from reading a comma in the path as a separator.
                self._tagger = _tagger(f'--userdic="{path}"')
        else:
            self._tagger = _tagger()

    def records(self, text: str) -> Iterator[str]:
        """MeCab's line of output for each morpheme."""
        pieces = _MECAB_CHUNK.findall(_MECAB_BLANK.sub(" ", text))
        with self._lock:
            output = "\n".join(map(self._tagger.parse, pieces))
        return filter(None, output.split("\n"))

    def morpheme(self, record: str) -> Morpheme:
        surface, features, *unknown = record.split("\t")
        if features.isdigit():
            return self._entries[int(features)].morpheme
        columns = features.split(",")
        tag = ",".join(columns[:_TAG_LEVELS])
        if unknown:
            return Morpheme.unknown(surface, tag)
        return Morpheme(surface, columns[_BASE_FORM_COLUMN], tag)


@cache
def engine_for(words: tuple[UserWord, ...]) -> Engine:
    """The one engine that this process has for some words, since fugashi never frees a tagger."""
    return Engine(
        [entry for entry in dictionary_entries(words) if _can_occur(entry.morpheme.surface)]
    )


def _can_occur(surface: str) -> bool:
    return "\n" not in surface and not _MECAB_BLANK.search(surface)


def _tagger(*options: str) -> Any:
    import fugashi
    import ipadic

    return fugashi.GenericTagger(f"{ipadic.MECAB_ARGS} {shlex.join([*_OPTIONS, *options])}")
