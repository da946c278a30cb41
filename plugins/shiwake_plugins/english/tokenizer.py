"""NLTK's word tokenizer, run once on each distinct whitespace-separated chunk."""

import re
from collections.abc import Iterable, Iterator

import shiwake

_CHUNK_DELIMITER = "\0"
_REPLACEMENTS = {"’": "'", "‘": "'", "ʼ": "'", _CHUNK_DELIMITER: " "}
# The only chunks of letters alone that NLTK splits.
_CONTRACTIONS = frozenset({"cannot", "gimme", "gonna", "gotta", "lemme", "wanna"})
# NLTK leaves these on the word before: a full stop inside a text, and the slash of <br/>.
_ATTACHED_PUNCTUATION = re.compile(r"(?<!\.)\.(?![\w.])|/(?=>)")
# NLTK always splits these off. If they are to be dropped, doing so first leaves far fewer chunks.
_SPLIT_PUNCTUATION = (". ", ", ", "/>", *'!?;()<>"')
_DOUBLE_QUOTE = re.compile("\"|``|''")
_SURROGATE = re.compile("[\ud800-\udfff]")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")

_MAX_CACHED_CHUNKS = 100_000
_MAX_CACHED_LENGTH = 64
# For each setting of `punctuation`, the tokens of recent chunks.
_caches: dict[bool, dict[str, tuple[str, ...]]] = {False: {}, True: {}}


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
        cleaned = _clean_text(text)
        end = 0
        for token in tokens:
            # NLTK rewrites double quotes, to tell opening ones from closing ones.
            if token in ("``", "''") and (quote := _DOUBLE_QUOTE.search(cleaned, end)):
                start, end = quote.span()
            else:
                start = cleaned.index(token, end)
                end = start + len(token)
            yield token if token == text[start:end] else shiwake.Token(token, start, end)

    def tokenize_batch(self, texts: Iterable[str]) -> shiwake.Tokens:
        chunks = shiwake.Tokens.from_lists(map(self._chunks, texts))
        return chunks.replace(self._split_chunks(chunks.distinct))

    def _chunks(self, text: str) -> list[str]:
        text = _clean_text(text)
        if not self.punctuation:
            for mark in _SPLIT_PUNCTUATION:
                text = text.replace(mark, " ")
        return text.split()

    def _split_chunks(self, chunks: list[str]) -> list[tuple[str, ...]]:
        cache = _caches[self.punctuation]
        cached = [
            (chunk,) if chunk.isalpha() and chunk.lower() not in _CONTRACTIONS else cache.get(chunk)
            for chunk in chunks
        ]
        new = [chunk for chunk, tokens in zip(chunks, cached, strict=True) if tokens is None]
        keep = None if self.punctuation else _LETTER_OR_DIGIT.search
        results = [tuple(filter(keep, tokens)) for tokens in _run_nltk(new)] if new else []
        if len(cache) > _MAX_CACHED_CHUNKS:
            cache.clear()
        for chunk, result in zip(new, results, strict=True):
            if len(chunk) <= _MAX_CACHED_LENGTH:
                cache[chunk] = result
        remaining = iter(results)
        return [next(remaining) if tokens is None else tokens for tokens in cached]


def _clean_text(text: str) -> str:
    """Straighten apostrophes, and replace NULs and surrogates by spaces. Offsets are unchanged."""
    for old, new in _REPLACEMENTS.items():
        text = text.replace(old, new)
    return text if text.isascii() else _SURROGATE.sub(" ", text)


def _run_nltk(chunks: list[str]) -> list[list[str]]:
    """Tokenize all the chunks in one call, since a call costs several times what a chunk does."""
    from nltk.tokenize import NLTKWordTokenizer

    # Separators at both ends keep NLTK's rules for the ends of a text away from any chunk.
    text = f" {_CHUNK_DELIMITER} ".join(["", *chunks, ""])
    tokens = NLTKWordTokenizer().tokenize(_ATTACHED_PUNCTUATION.sub(r" \g<0>", text))
    return [part.split() for part in " ".join(tokens).split(_CHUNK_DELIMITER)[1:-1]]
