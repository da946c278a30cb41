"""NLTK's word tokenizer, asked once about each distinct chunk of text between spaces."""

import re
from collections.abc import Iterable, Iterator

import shiwake

_SEPARATOR = "\0"
_REPLACEMENTS = {"’": "'", "‘": "'", "ʼ": "'", _SEPARATOR: " "}
# The only chunks of letters alone that NLTK splits.
_FUSED_WORDS = frozenset({"cannot", "gimme", "gonna", "gotta", "lemme", "wanna"})
# NLTK leaves these on the word before: a full stop inside a text, and the slash of <br/>.
_CLINGING_MARK = re.compile(r"(?<!\.)\.(?![\w.])|/(?=>)")
# NLTK always splits these off. If they are to be dropped, doing so first leaves far fewer chunks.
_LONE_MARKS = (". ", ", ", "/>", *'!?;()<>"')
_DOUBLE_QUOTE = re.compile("\"|``|''")
_SURROGATE = re.compile("[\ud800-\udfff]")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")

_MOST_REMEMBERED = 100_000
_LONGEST_REMEMBERED = 64
# For each setting of `punctuation`, the tokens of recent chunks.
_remembered: dict[bool, dict[str, tuple[str, ...]]] = {False: {}, True: {}}


class NltkTokenizer:
    """English words by NLTK's Treebank rules: don't is do and n't.

    Args:
        punctuation: Whether to keep the tokens that have no letter or digit.
    """

    languages = frozenset({"en"})

    def __init__(self, punctuation: bool = False) -> None:
        if not isinstance(punctuation, bool):
            raise shiwake.SettingsError(f"punctuation must be true or false, not {punctuation!r}.")
        self.punctuation = punctuation

    def tokenize(self, text: str) -> Iterator[str | shiwake.Token]:
        (tokens,) = self.tokenize_batch([text])
        straight = _straighten(text)
        end = 0
        for token in tokens:
            # NLTK respells double quotes, to tell opening ones from closing ones.
            if token in ("``", "''") and (quote := _DOUBLE_QUOTE.search(straight, end)):
                start, end = quote.span()
            else:
                start = straight.index(token, end)
                end = start + len(token)
            yield token if token == text[start:end] else shiwake.Token(token, start, end)

    def tokenize_batch(self, texts: Iterable[str]) -> shiwake.Tokens:
        chunks = shiwake.Tokens.from_lists(map(self._chunks, texts))
        return chunks.replace(self._split_chunks(chunks.distinct))

    def _chunks(self, text: str) -> list[str]:
        text = _straighten(text)
        if not self.punctuation:
            for mark in _LONE_MARKS:
                text = text.replace(mark, " ")
        return text.split()

    def _split_chunks(self, chunks: list[str]) -> list[tuple[str, ...]]:
        remembered = _remembered[self.punctuation]
        known = [
            (chunk,)
            if chunk.isalpha() and chunk.lower() not in _FUSED_WORDS
            else remembered.get(chunk)
            for chunk in chunks
        ]
        new = [chunk for chunk, tokens in zip(chunks, known, strict=True) if tokens is None]
        keep = None if self.punctuation else _LETTER_OR_DIGIT.search
        answers = [tuple(filter(keep, tokens)) for tokens in _ask_nltk(new)] if new else []
        if len(remembered) > _MOST_REMEMBERED:
            remembered.clear()
        for chunk, answer in zip(new, answers, strict=True):
            if len(chunk) <= _LONGEST_REMEMBERED:
                remembered[chunk] = answer
        in_turn = iter(answers)
        return [next(in_turn) if tokens is None else tokens for tokens in known]


def _straighten(text: str) -> str:
    """The text with straight apostrophes, and spaces for junk. Positions do not move."""
    for old, new in _REPLACEMENTS.items():
        text = text.replace(old, new)
    return text if text.isascii() else _SURROGATE.sub(" ", text)


def _ask_nltk(chunks: list[str]) -> list[list[str]]:
    """The tokens of each chunk, from one call: a call costs several times what a chunk does."""
    from nltk.tokenize import NLTKWordTokenizer

    # Separators at both ends keep NLTK's rules for the ends of a text away from any chunk.
    text = f" {_SEPARATOR} ".join(["", *chunks, ""])
    tokens = NLTKWordTokenizer().tokenize(_CLINGING_MARK.sub(r" \g<0>", text))
    return [part.split() for part in " ".join(tokens).split(_SEPARATOR)[1:-1]]
