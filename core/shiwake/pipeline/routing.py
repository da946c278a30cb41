"""Deciding the language of each document."""

from collections import Counter
from dataclasses import dataclass, field

from shiwake.config.components import Component
from shiwake.contracts.protocols import Verdict
from shiwake.data.inputs import sample

UNDETERMINED = "und"
SAMPLE_SIZE = 2_000


@dataclass
class Router:
    """Asks the languages about a text. The first that is sure has it, else the first that may.

    Attributes:
        languages: Those worth asking, by code, in the order of asking.
        fallback: The language of a text that none of them claims.
        doubted: Those whose script, in training, was mostly used by some other language.
    """

    languages: dict[str, Component]
    fallback: str = UNDETERMINED
    doubted: list[str] = field(default_factory=list)

    def fit(self, texts: list[str]) -> None:
        some = sample(texts, SAMPLE_SIZE)
        self.doubted = []
        for code, language in self.languages.items():
            verdicts = Counter(map(language.instance.recognize, some))
            # A stray lookalike among many texts that could be either proves nothing.
            if verdicts[Verdict.LOOKALIKE] > verdicts[Verdict.YES] + verdicts[Verdict.MAYBE] / 10:
                self.doubted.append(code)

    def route(self, text: str) -> str:
        likely = None
        for code, language in self.languages.items():
            verdict = language.instance.recognize(text)
            if verdict is Verdict.YES:
                return code
            if verdict is Verdict.MAYBE and code not in self.doubted:
                likely = likely or code
        return likely or self.fallback
