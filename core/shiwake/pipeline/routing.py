"""Deciding the language of each text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from shiwake.config.component import Component, NormalizerComponent
from shiwake.config.language_codes import UNDETERMINED
from shiwake.config.tokenizers import TokenizerConfig
from shiwake.contracts.protocols import Verdict
from shiwake.data.inputs import sample

SAMPLE_SIZE = 2_000


@dataclass(frozen=True)
class Router:
    """Asks each language in turn. The first to say YES has the text, else the first to say MAYBE.

    Attributes:
        fallback: The language of a text that none of them claims.
        doubted: Those whose MAYBE is ignored: in training, their script was mostly a lookalike's.
    """

    languages: dict[str, Component[Any]]
    fallback: str = UNDETERMINED
    doubted: list[str] = field(default_factory=list)

    @classmethod
    def from_config(
        cls, config: TokenizerConfig, normalizers: Sequence[NormalizerComponent] = ()
    ) -> Router:
        if code := config.named_language:
            return cls({}, code)
        return cls(config.factory.languages(config.codes(normalizers)))

    @property
    def codes(self) -> list[str]:
        return [*self.languages, self.fallback]

    def fitted(self, texts: list[str]) -> Router:
        some, doubted = sample(texts, SAMPLE_SIZE), []
        for code, language in self.languages.items():
            verdicts = Counter(map(language.instance.recognize, some))
            # A stray lookalike among many texts that could be either proves nothing.
            if verdicts[Verdict.LOOKALIKE] > verdicts[Verdict.YES] + verdicts[Verdict.MAYBE] / 10:
                doubted.append(code)
        return replace(self, doubted=doubted)

    def route(self, text: str) -> str:
        likely = None
        for code, language in self.languages.items():
            verdict = language.instance.recognize(text)
            if verdict is Verdict.YES:
                return code
            if verdict is Verdict.MAYBE and code not in self.doubted:
                likely = likely or code
        return likely or self.fallback
