"""Resolving the user's settings and a preset into the parts of a pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from shiwake.config.components import (
    Component,
    ComponentFactory,
    Spec,
    list_specs,
    parameters_of,
    split_spec,
)
from shiwake.contracts.presets import Preset, Survey, overlay
from shiwake.errors import SettingsError
from shiwake.pipeline.analysis import Analyzer
from shiwake.pipeline.classifier import ClassifierAdapter
from shiwake.pipeline.learner import Learner
from shiwake.pipeline.routing import UNDETERMINED, Router
from shiwake.registry import did_you_mean

FIELDS_VECTORIZER = "fields"
"""The setting `fields` is short for one more block, from the vectorizer of this name."""


@dataclass(frozen=True)
class PipelineConfig:
    """Makes unfitted parts, as many times as validation needs them."""

    preset_name: str
    survey: Survey
    factory: ComponentFactory
    max_features: Sequence[int | None] = ()

    @cached_property
    def preset(self) -> Preset:
        preset: Preset = self.factory.registry.find("preset", self.preset_name).factory(self.survey)
        return preset

    def classifier(self) -> Component:
        spec = _one("classifier", self.survey.chosen.get("classifier"), self.preset.classifier)
        return self.factory.make("classifier", spec)

    def learner(self) -> Learner:
        classifier = self.classifier()
        if classifier.trait("takes", None) == "rows":
            self._refuse_unused(classifier)
            return Learner([], None, ClassifierAdapter(classifier))
        vectorizers = [self.factory.make("vectorizer", spec) for spec in self.vectorizer_specs()]
        if not vectorizers:
            raise SettingsError(f"The {classifier} needs at least one vectorizer.")
        spec = self.survey.chosen.get("selector", self.preset.selector)
        selector = spec and self.factory.make(
            "selector", _one("selector", spec, self.preset.selector)
        )
        return Learner(vectorizers, selector, ClassifierAdapter(classifier))

    def vectorizer_specs(self) -> list[Spec]:
        chosen, texts = self.survey.chosen, self.survey.texts
        specs = overlay(chosen.get("vectorizer"), self.preset.vectorizer, self._vectorizer_has)
        if chosen.get("fields"):
            if "vectorizer" not in chosen and texts and not any(texts):
                specs = []
            specs.append((FIELDS_VECTORIZER, {"columns": chosen["fields"]}))
        for place, most in enumerate(self.max_features):
            if most:
                name, options = split_spec(specs[place])
                specs[place] = name, options | {"max_features": most}
        return specs

    def _vectorizer_has(self, name: Spec, option: str) -> bool:
        entry = self.factory.registry.find("vectorizer", name) if isinstance(name, str) else None
        return option in parameters_of(entry.factory if entry else type(name))[0]

    def analyzer(self, learner: Learner) -> Analyzer:
        specs = list_specs(self.survey.chosen.get("normalizers", self.preset.normalizers))
        normalizers = [self.factory.make("normalizer", spec) for spec in specs]
        if learner.predictor.takes == "rows":
            by_text = [each for each in normalizers if hasattr(each.instance, "normalize_text")]
            if "normalizers" in self.survey.chosen and by_text != normalizers:
                raise _unused("token normalizer", learner.classifier)
            return Analyzer(by_text, {}, Router({}))
        if language := self.survey.language:
            self._check_language(language)
            return Analyzer(normalizers, self._tokenizers([language]), Router({}, language))
        languages = self.factory.languages()
        tokenizers = self._tokenizers([*languages, UNDETERMINED])
        analyzer = Analyzer(normalizers, tokenizers, Router(languages))
        analyzer.skip_needless_routing()
        return analyzer

    def _tokenizers(self, codes: list[str]) -> dict[str, Component]:
        specs = self._tokenizer_specs(codes)
        # Languages with one spec share one tokenizer, which can spare telling them apart.
        distinct = {id(spec): spec for spec in specs.values()}
        made = {key: self.factory.make("tokenizer", spec) for key, spec in distinct.items()}
        tokenizers = {code: made[id(spec)] for code, spec in specs.items()}
        for code, tokenizer in tokenizers.items():
            if not tokenizer.serves(code):
                raise SettingsError(f"The {tokenizer} does not serve the language {code!r}.")
        return tokenizers

    def _tokenizer_specs(self, codes: list[str]) -> dict[str, Spec]:
        proposed, chosen = self.preset.tokenizer, self.survey.chosen.get("tokenizer")
        specs = {code: proposed.get(code, proposed[UNDETERMINED]) for code in codes}
        name, table = split_spec(chosen)
        if name is not None:
            tokenizer = self.factory.make("tokenizer", chosen)
            if not (served := list(filter(tokenizer.serves, codes))):
                raise SettingsError(f"The {tokenizer} serves none of: {', '.join(codes)}.")
            return specs | dict.fromkeys(served, chosen)
        # Each key is an option, for the tokenizers that have it, or else a language.
        for key, value in table.items():
            owners = [code for code, spec in specs.items() if self._has_option(spec, key)]
            if not owners:
                self._check_language(key)
            for code in owners or {key} & specs.keys():
                specs[code] = _one("tokenizer", {key: value} if owners else value, specs[code])
        return specs

    def _has_option(self, spec: Spec, option: str) -> bool:
        return option in parameters_of(type(self.factory.make("tokenizer", spec).instance))[0]

    def _check_language(self, code: str) -> None:
        codes = [*self.factory.registry.entries("language"), UNDETERMINED]
        if code not in codes:
            raise SettingsError(
                f"There is no language called {code!r}. {did_you_mean(code, codes)} "
                f"{UNDETERMINED!r} serves every other language."
            )

    def _refuse_unused(self, classifier: Component) -> None:
        for setting in ("tokenizer", "vectorizer", "selector", "fields"):
            if setting in self.survey.chosen:
                raise _unused(setting, classifier)
        if self.survey.language:
            raise _unused("language", classifier)


def _one(kind: str, chosen: Spec, proposed: Spec) -> Spec:
    specs = overlay(chosen, proposed)
    if len(specs) != 1:
        raise SettingsError(f"Give one {kind}, not a list of {len(specs)}.")
    return specs[0]


def _unused(what: str, classifier: Component) -> SettingsError:
    return SettingsError(f"The {classifier} takes whole rows, so the {what} would go unused.")
