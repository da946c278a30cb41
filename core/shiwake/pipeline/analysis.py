"""The first half of the pipeline: from texts to a batch of normalized tokens."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from shiwake._util.parallel import in_processes, split_texts
from shiwake._util.progress import track
from shiwake.config.components import Component
from shiwake.data.batch import Batch
from shiwake.data.rows import Rows
from shiwake.data.tokens import Token, Tokens
from shiwake.errors import PluginError
from shiwake.pipeline.routing import UNDETERMINED, Router

SLICE_CHARACTERS = 1_000_000
SLICE_SECONDS = 0.25
SLICES_WORTH_WORKERS = 10
ASSUMED_CHARACTERS_PER_SECOND = 1_000_000


@dataclass(frozen=True)
class Route:
    """What the texts of a language go through."""

    tokenizer: Component
    normalizers: tuple[Component, ...]

    def normalize(self, token: str) -> tuple[str] | tuple[()]:
        for normalizer in self.normalizers:
            token = normalizer.instance.normalize_token(token)
            if token is not None and not isinstance(token, str):
                raise PluginError(f"The {normalizer} gave {token!r}, not a string or None.")
            if not token:
                return ()
        return (token,)


Memo = dict[Route, dict[str, tuple[str] | tuple[()]]]
"""The tokens that each route has already normalized."""


@dataclass
class Analyzer:
    """Text normalizers, then for each language its tokenizer and its token normalizers."""

    normalizers: list[Component]
    tokenizers: dict[str, Component]
    router: Router

    @cached_property
    def text_normalizers(self) -> list[Component]:
        return [each for each in self.normalizers if hasattr(each.instance, "normalize_text")]

    @cached_property
    def routes(self) -> dict[str, Route]:
        by_token = [each for each in self.normalizers if hasattr(each.instance, "normalize_token")]
        return {
            code: Route(tokenizer, tuple(each for each in by_token if each.serves(code)))
            for code, tokenizer in self.tokenizers.items()
        }

    def skip_needless_routing(self) -> None:
        """Stop asking the last languages, if their texts would go the same way unclaimed."""
        for code in reversed(list(self.router.languages)):
            if self.routes[code] != self.routes[UNDETERMINED]:
                break
            del self.router.languages[code]

    def analyze(
        self,
        rows: Rows,
        n_jobs: int | None = 1,
        *,
        learn: bool = False,
        memo: Memo | None = None,
    ) -> Batch:
        """Analyse texts. With `learn`, they first settle how ambiguous texts are routed."""
        texts = self.normalize(rows)
        if learn:
            self.router.fit(texts)
        tokens = self._tokens(texts, n_jobs, {} if memo is None else memo)
        return Batch(tokens, texts, rows, rows.fields)

    def normalize(self, texts: list[str]) -> list[str]:
        for normalizer in self.text_normalizers:
            texts = list(map(normalizer.instance.normalize_text, texts))
            if not all(isinstance(text, str) for text in texts):
                raise PluginError(f"The {normalizer} gave something other than a string.")
        return texts

    def locate_tokens(self, text: str) -> list[tuple[int, int]]:
        """Where in a normalized text each of its tokens stands."""
        if not self.tokenizers:
            return []
        route, ranges, done = self.routes[self.router.route(text)], [], 0
        for token in route.tokenizer.instance.tokenize(text):
            if not isinstance(token, Token):
                token = _find(token, text, done)
            done = token.end
            if route.normalize(token.text):
                ranges.append((token.start, token.end))
        return ranges

    def _tokens(self, texts: list[str], n_jobs: int | None, memo: Memo) -> Tokens:
        if not self.tokenizers:
            return Tokens.from_lists(() for _ in texts)
        codes = list(map(self.router.route, texts))
        if len(set(codes)) < 2:
            route = self.routes[codes[0] if codes else self.router.fallback]
            return _follow(route, texts, n_jobs, memo)
        rows = defaultdict(list)
        for row, code in enumerate(codes):
            rows[code].append(row)
        parts = [
            _follow(self.routes[code], [texts[row] for row in its_rows], n_jobs, memo)
            for code, its_rows in rows.items()
        ]
        return Tokens.concatenate(parts).take(np.argsort(np.concatenate(list(rows.values()))))


def _find(token: str, text: str, done: int) -> Token:
    """A token's next place: after the last token, or overlapping it. Nowhere if it is not found."""
    pattern = re.compile(re.escape(token), re.IGNORECASE)
    match = pattern.search(text, done) or pattern.search(text, max(done - len(token), 0))
    return Token(token, *(match.span() if match else (done, done)))


def _follow(route: Route, texts: list[str], n_jobs: int | None, memo: Memo) -> Tokens:
    tokens = _tokenize(route.tokenizer, texts, n_jobs)
    if not route.normalizers:
        return tokens
    known = memo.setdefault(route, {})
    known.update((token, route.normalize(token)) for token in tokens.distinct if token not in known)
    return tokens.replace(map(known.__getitem__, tokens.distinct))


def _tokenize(tokenizer: Component, texts: list[str], n_jobs: int | None) -> Tokens:
    if len(texts) < 2:
        return _tokenize_slice(tokenizer, texts)
    speed = tokenizer.trait("characters_per_second", None)
    if speed is None and not hasattr(tokenizer.instance, "tokenize_batch"):
        # Nothing says that it survives a journey to a worker, so it goes only if the user asks.
        speed, n_jobs = ASSUMED_CHARACTERS_PER_SECOND, n_jobs or 1
    size = int(speed * SLICE_SECONDS) if speed else SLICE_CHARACTERS
    slices = [texts[first:end] for first, end in split_texts(texts, size)]
    if speed is None or len(slices) < SLICES_WORTH_WORKERS:
        n_jobs = 1
    parts = in_processes(partial(_tokenize_slice, tokenizer), slices, n_jobs)
    return Tokens.concatenate(list(track(parts, "Tokenizing", len(slices))))


def _tokenize_slice(tokenizer: Component, texts: list[str]) -> Tokens:
    if hasattr(tokenizer.instance, "tokenize_batch"):
        tokens: Tokens = tokenizer.instance.tokenize_batch(texts)
        return tokens
    return Tokens.from_lists(_strings(tokenizer, text) for text in texts)


def _strings(tokenizer: Component, text: str) -> Iterable[str]:
    tokens = tokenizer.instance.tokenize(text)
    if isinstance(tokens, str) or not isinstance(tokens, Iterable):
        raise PluginError(f"The {tokenizer} gave a {type(tokens).__name__}, not a list of tokens.")
    for token in tokens:
        if not isinstance(token, str | Token):
            raise PluginError(f"The {tokenizer} gave {token!r}, not a string or a shiwake.Token.")
        yield token if isinstance(token, str) else token.text
