"""Resolving which languages a model tells apart, and which tokenizer each gets."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from shiwake.config.component import NormalizerComponent, TokenizerComponent
from shiwake.config.factory import ComponentFactory, one_spec
from shiwake.config.language_codes import UNDETERMINED, language_of
from shiwake.config.settings import Settings
from shiwake.config.specs import split_spec
from shiwake.contracts.presets import Spec
from shiwake.errors import SettingsError
from shiwake.registry import did_you_mean


@dataclass(frozen=True)
class TokenizerConfig:
    """The user's choice of tokenizers, on top of those that the preset has `proposed`."""

    settings: Settings
    proposed: Mapping[str, Spec]

    @property
    def factory(self) -> ComponentFactory:
        return self.settings.factory

    @property
    def named_language(self) -> str | None:
        """The code of every text, if the user gave one."""
        if self.settings.language and not self.factory.language:
            raise SettingsError(self._no_such_language(self.settings.language))
        return self.factory.language

    def codes(self, normalizers: Sequence[NormalizerComponent] = ()) -> list[str]:
        """The languages that a text can be routed to."""
        if code := self.named_language:
            return [code]
        requested = {*self.proposed, *self._codes_of(self._table)}
        for component in filter(None, [self._single, *normalizers]):
            requested.update(self._codes_of(component.capabilities.languages or ()))
        return [*self.factory.language_entries(requested), UNDETERMINED]

    def make(self, codes: list[str]) -> dict[str, TokenizerComponent]:
        specs = self.specs(codes)
        # Languages with one spec share one tokenizer, which can spare telling them apart.
        distinct = {id(spec): spec for spec in specs.values()}
        made = {key: self.factory.make("tokenizer", spec) for key, spec in distinct.items()}
        tokenizers: dict[str, TokenizerComponent] = {c: made[id(spec)] for c, spec in specs.items()}
        for code, tokenizer in tokenizers.items():
            if not self._serves(tokenizer, code):
                raise SettingsError(f"The {tokenizer} does not serve the language {code!r}.")
        return tokenizers

    def specs(self, codes: list[str]) -> dict[str, Spec]:
        specs = {code: self.proposed.get(code, self.proposed[UNDETERMINED]) for code in codes}
        if tokenizer := self._single:
            if not (served := [code for code in codes if self._serves(tokenizer, code)]):
                declared = self._codes_of(tokenizer.capabilities.languages or ())
                hint = f" {self._how_to_reach(min(declared))}" if declared else ""
                raise SettingsError(f"The {tokenizer} serves none of: {', '.join(codes)}.{hint}")
            return specs | dict.fromkeys(served, self.settings.tokenizer)
        # Each key is an option, for the tokenizers that have it, or else a language.
        for key, value in self._table.items():
            owners = [code for code, spec in specs.items() if self._has_option(spec, key)]
            for code in owners or self._routes_of(key, specs):
                specs[code] = one_spec(
                    self.factory, "tokenizer", {key: value} if owners else value, specs[code]
                )
        return specs

    def notes(self) -> list[str]:
        """A sentence for each tokenizer that a named language leaves with no texts."""
        named = self.named_language
        return [
            f"The tokenizer for {code!r} is not used, since the language is set to {named!r}."
            for code in (self._codes_of(self._table) if named else ())
            if code in self._usual_codes and code != named and not self._falls_back(named, code)
        ]

    @cached_property
    def _single(self) -> TokenizerComponent | None:
        """The tokenizer that was chosen for all the languages that it serves, if one was."""
        chosen = self.settings.tokenizer
        return None if split_spec(chosen)[0] is None else self.factory.make("tokenizer", chosen)

    @property
    def _table(self) -> dict[str, Any]:
        name, table = split_spec(self.settings.tokenizer)
        return table if name is None else {}

    @property
    def _usual_codes(self) -> list[str]:
        """The languages that are told apart without being asked for."""
        return [*self.factory.language_entries(), UNDETERMINED]

    def _codes_of(self, tags: Iterable[str]) -> list[str]:
        return [code for tag in tags if (code := language_of(tag, self.factory.registry))]

    def _has_option(self, spec: Spec, option: str) -> bool:
        return self.factory.has_option("tokenizer", split_spec(spec)[0], option)

    def _serves(self, tokenizer: TokenizerComponent, code: str) -> bool:
        declared = tokenizer.capabilities.languages
        if declared is None or code in declared or code in self._codes_of(declared):
            return True
        return UNDETERMINED in declared and self._falls_back(code, UNDETERMINED)

    def _falls_back(self, code: str | None, to: str) -> bool:
        """Whether `to` is "und", and so stands for a language with no tokenizer of its own."""
        own = {*self._usual_codes, *self.proposed, *self._codes_of(self._table)}
        return to == UNDETERMINED and code not in own

    def _routes_of(self, key: str, specs: Mapping[str, Spec]) -> list[str]:
        """The languages whose tokenizer a key of the user's table sets."""
        if not (code := language_of(key, self.factory.registry)):
            names = [split_spec(spec)[0] for spec in specs.values()]
            options = {each for name in names for each in self.factory.options("tokenizer", name)}
            raise SettingsError(
                f"{self._no_such_language(key)} Nor is it an option of the tokenizer. "
                f"{did_you_mean(str(key), options)}"
            )
        if self._codes_of(self._table).count(code) > 1:
            raise SettingsError(
                f"Two tokenizers are given for the language {code!r}. "
                "Its regions and scripts are not told apart, so give one."
            )
        routes = [each for each in specs if each == code or self._falls_back(each, code)]
        if not routes and code not in self._usual_codes:
            raise SettingsError(
                f"No text would reach the tokenizer for {key!r}. {self._how_to_reach(code)}"
            )
        return routes

    def _how_to_reach(self, code: str) -> str:
        if named := self.named_language:
            return f"The language is set to {named!r}, for every text."
        return (
            f"Nothing installed recognizes the language {code!r}. If every text is in it, set "
            f"language={code!r} (--language {code}). Otherwise it needs a plugin that offers the "
            "language from the hook shiwake_languages."
        )

    def _no_such_language(self, tag: str) -> str:
        return (
            f"There is no language called {tag!r}. {did_you_mean(str(tag), self._usual_codes)} "
            "Any other ISO 639 code will do too, such as 'zh', 'de' or 'pt-BR'."
        )
