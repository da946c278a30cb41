"""From texts to a batch of normalized tokens."""

import copy
from collections import defaultdict
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from shiwake.config.component import ClassifierComponent, NormalizerComponent, TokenizerComponent
from shiwake.config.language_codes import UNDETERMINED
from shiwake.config.pipeline_config import PipelineConfig, unused_error
from shiwake.config.specs import list_specs, split_spec
from shiwake.data.batch import Batch
from shiwake.data.inputs import are_strings, sample
from shiwake.data.rows import Rows
from shiwake.data.tokens import Tokens
from shiwake.errors import PluginError
from shiwake.pipeline.routing import Router
from shiwake.pipeline.tokenizing import tokenize
from shiwake.registry import OWN_PACKAGE


@dataclass(frozen=True)
class Route:
    """The tokenizer and the token normalizers of one language."""

    tokenizer: TokenizerComponent
    normalizers: tuple[NormalizerComponent, ...]

    def normalize(self, token: str) -> tuple[str] | tuple[()]:
        for normalizer in self.normalizers:
            token = normalizer.instance.normalize_token(token)
            if token is not None and not isinstance(token, str):
                raise PluginError(f"The {normalizer} gave {token!r}, not a string or None.")
            if not token:
                return ()
        return (token,)

    def tokenize(self, texts: list[str], n_jobs: int | None, memo: Memo) -> Tokens:
        tokens = tokenize(self.tokenizer, texts, n_jobs)
        if not self.normalizers:
            return tokens
        known = memo.setdefault(self, {})
        known.update((each, self.normalize(each)) for each in tokens.distinct if each not in known)
        return tokens.replace(map(known.__getitem__, tokens.distinct))


Memo = dict[Route, dict[str, tuple[str] | tuple[()]]]
"""The tokens that each route has already normalized."""


@dataclass(frozen=True)
class Analyzer:
    """Text normalizers, then for each language its tokenizer and its token normalizers.

    Attributes:
        unused: The languages that no training text was in, and that a model file leaves out.
        adapted: The normalizers that were chosen for the training rows, or learned from them.
    """

    normalizers: list[NormalizerComponent]
    tokenizers: dict[str, TokenizerComponent]
    router: Router
    unused: Set[str] = frozenset()
    adapted: tuple[NormalizerComponent, ...] = ()

    @classmethod
    def from_config(cls, config: PipelineConfig, classifier: ClassifierComponent) -> Self:
        normalizers, settings = config.normalizers(), config.settings
        if classifier.capabilities.takes == "rows":
            by_text = [each for each in normalizers if each.capabilities.normalize_text]
            named = any(split_spec(spec)[0] for spec in list_specs(settings.normalizers))
            if named and by_text != normalizers:
                raise unused_error("token normalizer", classifier)
            return cls(by_text, {}, Router({}))
        router = Router.from_config(config.tokenizers, normalizers)
        analyzer = cls(normalizers, config.tokenizers.make(router.codes), router)
        return analyzer if settings.language else analyzer.without_unused()

    @cached_property
    def text_normalizers(self) -> list[NormalizerComponent]:
        return [each for each in self.normalizers if each.capabilities.normalize_text]

    @cached_property
    def routes(self) -> dict[str, Route]:
        by_token = [each for each in self.normalizers if each.capabilities.normalize_token]
        return {
            code: Route(tokenizer, tuple(n for n in by_token if n.capabilities.serves(code)))
            for code, tokenizer in self.tokenizers.items()
        }

    def with_fitted_normalizers(
        self, texts: list[str], first: Sequence[NormalizerComponent] = ()
    ) -> Self:
        """With more normalizers `first`. Each learns from the texts as it will be given them."""
        normalizers, adapted, applied = [*first, *self.normalizers], [*first], 0
        for index, normalizer in enumerate(normalizers):
            if normalizer.capabilities.fit_texts:
                texts, applied = _normalize(normalizers[applied:index], texts), index
                # The user's own object stays unfitted.
                fitted = replace(normalizer, instance=copy.deepcopy(normalizer.instance))
                fitted.learn("fit_texts", list(texts))
                normalizers[index] = fitted
                adapted.append(fitted)
        return replace(self, normalizers=normalizers, adapted=tuple(adapted))

    def fitted(self, texts: list[str], providers: Set[str | None], *, incremental: bool) -> Self:
        """Adapt the routing to normalized training texts.

        A saved model must not need a package only for a language that claimed none of them.
        `providers` are the packages that it needs anyway.
        """
        needed = {OWN_PACKAGE, *providers, *(each.provider for each in self.normalizers)}
        unused = {
            code for code, each in self.router.languages.items() if each.provider not in needed
        }
        if not incremental:
            fitted = replace(self, router=self.router.fitted(texts), unused=unused).noting_use(
                texts
            )
            return fitted.without_unused()
        # It must route as it would have, one text at a time, so it keeps them until it is saved.
        unused = {code for code in unused if self.tokenizers[code] is self.tokenizers[UNDETERMINED]}
        return replace(self, unused=unused).noting_use(texts)

    def noting_use(self, texts: list[str]) -> Self:
        claimed = set(map(self.router.route, texts if self.unused else ()))
        return replace(self, unused=self.unused - claimed)

    def without_unused(self) -> Self:
        languages = {
            code: each for code, each in self.router.languages.items() if code not in self.unused
        }
        # There is no need to ask the last language, if its texts would go the same way unclaimed.
        while languages and self.routes[[*languages][-1]] == self.routes[UNDETERMINED]:
            languages.popitem()
        tokenizers = {
            code: each for code, each in self.tokenizers.items() if code not in self.unused
        }
        return replace(
            self, tokenizers=tokenizers, router=replace(self.router, languages=languages)
        )

    def analyze(self, rows: Rows, n_jobs: int | None = 1, memo: Memo | None = None) -> Batch:
        texts = self.normalize(rows)
        return self.batch(self.tokenize(texts, n_jobs, memo), texts, rows)

    def batch(self, tokens: Tokens, texts: list[str], rows: Rows) -> Batch:
        return Batch(tokens, texts, rows, rows.fields, self._normalize_for_copies)

    @cached_property
    def _normalize_for_copies(self) -> Callable[[list[str]], list[str]] | None:
        differ = any(each.capabilities.normalize_for_copies for each in self.text_normalizers)
        return partial(_normalize, self.normalizers, for_copies=True) if differ else None

    def releases_gil(self, texts: list[str]) -> bool:
        """Whether the tokenizers do that a sample of these texts would go to."""
        codes = set(map(self.router.route, sample(texts, 20)))
        return all(self.tokenizers[code].capabilities.releases_gil for code in codes)

    def normalize(self, texts: list[str]) -> list[str]:
        return _normalize(self.text_normalizers, texts)

    def tokenize(self, texts: list[str], n_jobs: int | None, memo: Memo | None = None) -> Tokens:
        if not self.tokenizers:
            return Tokens.from_lists(() for _ in texts)
        codes, memo = list(map(self.router.route, texts)), {} if memo is None else memo
        if len(set(codes)) < 2:
            route = self.routes[codes[0] if codes else self.router.fallback]
            return route.tokenize(texts, n_jobs, memo)
        rows = defaultdict(list)
        for row, code in enumerate(codes):
            rows[code].append(row)
        parts = [
            self.routes[code].tokenize([texts[row] for row in its_rows], n_jobs, memo)
            for code, its_rows in rows.items()
        ]
        return Tokens.concatenate(parts).take(np.argsort(np.concatenate(list(rows.values()))))


def _normalize(
    normalizers: Sequence[NormalizerComponent], texts: list[str], *, for_copies: bool = False
) -> list[str]:
    for normalizer in normalizers:
        can = normalizer.capabilities
        if normalize := (can.normalize_for_copies if for_copies else None) or can.normalize_text:
            texts = list(map(normalize, texts))
            if not are_strings(texts):
                raise PluginError(f"The {normalizer} gave something other than a string.")
    return texts
