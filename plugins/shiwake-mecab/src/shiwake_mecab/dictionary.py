"""A user's own words, compiled into the file in which MeCab looks words up."""

import csv
import shlex
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import shiwake
from shiwake.plugin import Morpheme, UserWord, file_errors

# MeCab has 16 bits for a cost and 8 for the number of a surface's entries, and checks neither.
_MAX_MECAB_COST = 2**15 - 1
_MAX_HOMOGRAPHS = 2**8 - 1

_COMPILE = "import sys, fugashi; fugashi.build_dictionary(sys.argv[1])"
_SOURCE, _COMPILED = "words.csv", "words.dic"


class DictionaryEntry(NamedTuple):
    """One surface form of a user's word, with its context ids and cost."""

    morpheme: Morpheme
    left_id: int
    right_id: int
    cost: int


def dictionary_entries(words: Iterable[UserWord]) -> list[DictionaryEntry]:
    """An entry for each surface form. Of too many homographs, MeCab gets the cheapest."""
    homographs = defaultdict(list)
    for word in sorted(words, key=lambda word: word.cost):
        cost = max(-_MAX_MECAB_COST, min(word.cost, _MAX_MECAB_COST))
        for surface, base_form in word.spellings().items():
            morpheme = Morpheme(surface, base_form, word.part_of_speech)
            homographs[surface].append(DictionaryEntry(morpheme, word.left_id, word.right_id, cost))
    return [entry for group in homographs.values() for entry in group[:_MAX_HOMOGRAPHS]]


@contextmanager
def compiled_dictionary(entries: list[DictionaryEntry]) -> Iterator[Path]:
    """Compile a temporary dictionary, in which an entry's only feature is its list index."""
    # A tagger maps the file into memory, after which Windows will not delete it.
    with (
        file_errors("compile the user dictionary in", "the temporary folder"),
        TemporaryDirectory(prefix="shiwake-mecab-", ignore_cleanup_errors=True) as folder,
    ):
        with Path(folder, _SOURCE).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(
                (entry.morpheme.surface, entry.left_id, entry.right_id, entry.cost, index)
                for index, entry in enumerate(entries)
            )
        _compile_in(folder)
        yield Path(folder, _COMPILED)


def _compile_in(folder: str) -> None:
    import ipadic

    options = ["-f", "utf8", "-t", "utf8", "-d", ipadic.DICDIR, "-u", _COMPILED, _SOURCE]
    # The compiler prints to standard output and exits on an error, so it gets a process of its own.
    done = subprocess.run(
        [sys.executable, "-c", _COMPILE, shlex.join(["mecab-dict-index", *options])],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
    )
    if done.returncode:
        raise shiwake.PluginError(
            f"MeCab cannot compile the user dictionary: {done.stderr.strip()}"
        )
