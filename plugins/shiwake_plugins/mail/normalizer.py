"""The `mail` normalizer."""

import re
from collections.abc import Iterator
from functools import lru_cache
from random import Random
from typing import Any

import numpy as np

from shiwake.plugin import checked_array
from shiwake_plugins.mail.clauses import LONGEST_BOILERPLATE, WORD, Clause, split_clauses
from shiwake_plugins.mail.history import Span, split_messages
from shiwake_plugins.mail.learning import Boilerplate

MOST_TEXTS, MOST_CLAUSES = 5_000, 100_000
"""It learns from a sample of this size."""
LONGEST_NAME, LONGEST_TITLE = WORD, 3 * WORD
LONGEST_JAPANESE_TITLE, MOST_HIRAGANA = 24, 2
LONGEST_RUN_ON = 60

_CAPITALIZED = re.compile(r" (?=[A-ZÀ-ÞΑ-ΩА-Я][^\W\d])")
# Most clauses of most mail have been seen before.
_read_clause = lru_cache(2**12)(Clause.of)


class MailNormalizer:
    def __init__(self) -> None:
        self._boilerplate = Boilerplate()

    def fit_texts(self, texts: list[str]) -> None:
        distinct, messages, room = sorted(set(texts)), [], MOST_CLAUSES
        for text in Random(0).sample(distinct, min(len(distinct), MOST_TEXTS)):
            own = next(filter(None, split_messages(text)), [])
            clauses = [clause for _, clause in _read_clauses(text, own)]
            messages.append([x for x in clauses if not x.is_formula])
            if (room := room - len(clauses)) < 0:
                break
        self._boilerplate = Boilerplate.learn(messages)

    def normalize_text(self, text: str) -> str:
        return _joined(text, self._kept(text))

    def normalize_for_copies(self, text: str) -> str:
        """With its quotations, by which a reply is known as a copy of what it answers."""
        spans = [span for each in split_messages(text) for span in self._own_words(text, each)]
        return _joined(text, sorted(spans)) or text

    def find_edits(self, text: str) -> Iterator[tuple[int, int, str]]:
        done = 0
        for start, end in self._kept(text):
            if start > done:
                yield done, start, _separator(text[done:start]) if done else ""
            done = end
        if done < len(text):
            yield done, len(text), ""

    def get_state(self) -> dict[str, Any]:
        return {name: np.array(sorted(x), np.uint32) for name, x in vars(self._boilerplate).items()}

    def set_state(self, state: dict[str, Any]) -> None:
        hashes = (checked_array(state[name], np.uint32, (None,)) for name in vars(Boilerplate()))
        self._boilerplate = Boilerplate(*(frozenset(each.tolist()) for each in hashes))

    def _kept(self, text: str) -> list[Span]:
        """The own words of the first message that has any, or else the whole text."""
        for message in split_messages(text):
            spans = self._own_words(text, message)
            if any(text[start:end].strip() for start, end in spans):
                return spans
        return [(0, len(text))]

    def _own_words(self, text: str, message: list[Span]) -> list[Span]:
        learned, clauses = self._boilerplate, _read_clauses(text, message)
        sizes = {
            index: (clause.must_stay or not learned.marks(clause), learned.own_size(clause))
            for index, (_, clause) in enumerate(clauses)
            if clause.must_stay
            or (clause.terms and not (clause.is_formula or clause.pattern in learned.patterns))
        }
        if not sizes:
            return []
        # The clause that says most stays even if it has a marker.
        main = max(sizes, key=lambda index: (not _is_name(clauses[index][1]), sizes[index]))
        own = {main, *(index for index, (unmarked, _) in sizes.items() if unmarked)}
        _drop_names(text, clauses, own, main)
        return [self._without_run_on(text, *clauses[index][0]) for index in sorted(own)]

    def _without_run_on(self, text: str, start: int, end: int) -> Span:
        """Where a line break was lost, boilerplate may follow with no punctuation before it."""
        for capital in _CAPITALIZED.finditer(text, max(start, end - LONGEST_RUN_ON), end):
            rest = _read_clause(text[capital.end() : end])
            if rest.size and rest.pattern in self._boilerplate.patterns:
                return start, capital.start()
        return start, end


def _drop_names(text: str, clauses: list[tuple[Span, Clause]], own: set[int], main: int) -> None:
    """Remove from `own` the names and titles that go with a greeting or a signature."""
    signing = False
    for index, ((start, _), clause) in enumerate(clauses):
        if index <= main:
            # With nothing else, a name under a closing is still no message.
            if signing and not clause.size:
                own.discard(index)
            signing = clause.is_closing or (signing and index not in own)
            continue
        signing = signing or clause.is_closing
        after_boilerplate = index - 1 not in own and not clauses[index - 1][1].is_label
        is_title = _is_title(clause) and not (text[start].islower() and clause.size > WORD)
        if (signing and is_title) or (after_boilerplate and _is_name(clause)):
            own.discard(index)
    for index in reversed(range(main)):
        ((_, end), clause), ((start, _), _) = clauses[index : index + 2]
        if index + 1 not in own and "\n" not in text[end:start] and _is_name(clause):
            own.discard(index)


def _read_clauses(text: str, message: list[Span]) -> list[tuple[Span, Clause]]:
    return [
        ((start, end), _read_clause(text[start : min(end, start + LONGEST_BOILERPLATE)]))
        for start, end in split_clauses(text, message)
    ]


def _is_name(clause: Clause) -> bool:
    """Capitalized words, or a few characters."""
    few_characters = clause.size <= LONGEST_NAME and WORD not in clause.terms.values()
    return few_characters and not (clause.hiragana or clause.must_stay)


def _is_title(clause: Clause) -> bool:
    """Whether it could be a line of a signature."""
    if clause.must_stay or (clause.is_sentence and clause.size):
        return False
    if WORD in clause.terms.values():
        return clause.size <= LONGEST_TITLE
    return clause.size <= LONGEST_JAPANESE_TITLE and clause.hiragana <= MOST_HIRAGANA


def _separator(gap: str) -> str:
    return gap if not gap or gap.isspace() else "\n"


def _joined(text: str, spans: list[Span]) -> str:
    pieces: list[str] = []
    done = spans[0][0] if spans else 0
    for start, end in spans:
        pieces += _separator(text[done:start]), text[start:end]
        done = end
    return "".join(pieces)
