"""Resolving which tokenizer each language gets."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from shiwake.config.component import TokenizerComponent
from shiwake.config.factory import ComponentFactory, one_spec
from shiwake.config.settings import Settings
from shiwake.config.specs import split_spec
from shiwake.contracts.presets import Spec
from shiwake.errors import SettingsError
from shiwake.registry import did_you_mean

UNDETERMINED = "und"


@dataclass(frozen=True)
class TokenizerConfig:
    """The user's choice of tokenizers, on top of those that the preset has `proposed`."""

    settings: Settings
    proposed: Mapping[str, Spec]

    @property
    def factory(self) -> ComponentFactory:
        return self.settings.factory

    def codes(self) -> list[str]:
        """The languages that a text can be routed to."""
        if code := self.settings.language:
            return [code]
        return [*self.factory.registry.entries("language"), UNDETERMINED]

    def make(self, codes: list[str]) -> dict[str, TokenizerComponent]:
        specs = self.specs(codes)
        # Languages with one spec share one tokenizer, which can spare telling them apart.
        distinct = {id(spec): spec for spec in specs.values()}
        made = {key: self.factory.make("tokenizer", spec) for key, spec in distinct.items()}
        tokenizers: dict[str, TokenizerComponent] = {c: made[id(spec)] for c, spec in specs.items()}
        for code, tokenizer in tokenizers.items():
            if not tokenizer.capabilities.serves(code):
                raise SettingsError(f"The {tokenizer} does not serve the language {code!r}.")
        return tokenizers

    def specs(self, codes: list[str]) -> dict[str, Spec]:
        proposed, chosen = self.proposed, self.settings.tokenizer
        specs = {code: proposed.get(code, proposed[UNDETERMINED]) for code in codes}
        name, table = split_spec(chosen)
        if name is not None:
            tokenizer: TokenizerComponent = self.factory.make("tokenizer", chosen)
            if not (served := list(filter(tokenizer.capabilities.serves, codes))):
                raise SettingsError(f"The {tokenizer} serves none of: {', '.join(codes)}.")
            return specs | dict.fromkeys(served, chosen)
        # Each key is an option, for the tokenizers that have it, or else a language.
        for key, value in table.items():
            has_key = partial(self.factory.has_option, "tokenizer", option=key)
            owners = [code for code, spec in specs.items() if has_key(split_spec(spec)[0])]
            if not owners:
                self.check_language(key)
            for code in owners or {key} & specs.keys():
                specs[code] = one_spec(
                    self.factory, "tokenizer", {key: value} if owners else value, specs[code]
                )
        return specs

    def check_language(self, code: str) -> None:
        codes = [*self.factory.registry.entries("language"), UNDETERMINED]
        if code not in codes:
            raise SettingsError(
                f"There is no language called {code!r}. {did_you_mean(code, codes)} "
                f"{UNDETERMINED!r} serves every other language."
            )
