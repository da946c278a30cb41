"""Resolving the user's settings and a preset into the parts of a pipeline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from shiwake.analysis import Analyzer
from shiwake.components import Component, Spec, Workshop, list_specs, split_spec
from shiwake.errors import SettingsError
from shiwake.learner import Learner
from shiwake.presets import Preset, Survey, overlay
from shiwake.routing import UNDETERMINED, Router


@dataclass(frozen=True)
class Blueprint:
    """Makes unfitted parts, as many times as validation needs them."""

    preset_name: str
    survey: Survey
    workshop: Workshop
    max_features: Sequence[int | None] = ()

    @cached_property
    def preset(self) -> Preset:
        preset: Preset = self.workshop.registry.find("preset", self.preset_name).factory(
            self.survey
        )
        return preset

    def classifier(self) -> Component:
        specs = overlay(self.survey.chosen.get("classifier"), self.preset.classifier)
        if len(specs) != 1:
            raise SettingsError("Give one classifier. To combine several, use an ensemble.")
        return self.workshop.make("classifier", specs[0])

    def learner(self) -> Learner:
        classifier = self.classifier()
        if classifier.trait("takes", None) == "rows":
            self._refuse_unused(classifier)
            return Learner([], classifier)
        specs = overlay(self.survey.chosen.get("vectorizer"), self.preset.vectorizer)
        if not specs:
            raise SettingsError(f"The {classifier} needs at least one vectorizer.")
        for place, most in enumerate(self.max_features):
            if most:
                name, options = split_spec(specs[place])
                specs[place] = name, options | {"max_features": most}
        return Learner([self.workshop.make("vectorizer", spec) for spec in specs], classifier)

    def analyzer(self, learner: Learner) -> Analyzer:
        specs = list_specs(self.survey.chosen.get("normalizers", self.preset.normalizers))
        normalizers = [self.workshop.make("normalizer", spec) for spec in specs]
        if learner.takes == "rows":
            by_text = [each for each in normalizers if hasattr(each.instance, "normalize_text")]
            if "normalizers" in self.survey.chosen and by_text != normalizers:
                raise _unused("token normalizer", learner.classifier)
            return Analyzer(by_text, {}, Router({}))
        if language := self.survey.language:
            self._check_language(language)
            return Analyzer(normalizers, self._tokenizers([language]), Router({}, language))
        languages = self._languages()
        tokenizers = self._tokenizers([*languages, UNDETERMINED])
        analyzer = Analyzer(normalizers, tokenizers, Router(languages))
        analyzer.skip_needless_routing()
        return analyzer

    def _languages(self) -> dict[str, Component]:
        """Those that plugins add come first: they can refine a built-in, such as English."""
        entries = self.workshop.registry.entries("language")
        return {code: self.workshop.make("language", code) for code in reversed(entries)}

    def _tokenizers(self, codes: list[str]) -> dict[str, Component]:
        chosen = self.survey.chosen.get("tokenizer")
        specs = dict(self.preset.tokenizer)
        if isinstance(chosen, Mapping) and "name" not in chosen:
            for code, spec in chosen.items():
                self._check_language(code)
                [specs[code]] = overlay(spec, specs.get(code, specs[UNDETERMINED]))
        elif chosen is not None:
            tokenizer = self.workshop.make("tokenizer", chosen)
            served = [code for code in codes if tokenizer.serves(code)]
            if not served:
                raise SettingsError(f"The {tokenizer} serves none of: {', '.join(codes)}.")
            specs |= dict.fromkeys(served, chosen)
        made: dict[int, Component] = {}
        return {
            code: self._tokenizer(code, specs.get(code, specs[UNDETERMINED]), made)
            for code in codes
        }

    def _tokenizer(self, code: str, spec: Spec, made: dict[int, Component]) -> Component:
        """Languages with one spec share one tokenizer, which can spare telling them apart."""
        if id(spec) not in made:
            made[id(spec)] = self.workshop.make("tokenizer", spec)
        if not made[id(spec)].serves(code):
            raise SettingsError(f"The {made[id(spec)]} does not serve the language {code!r}.")
        return made[id(spec)]

    def _check_language(self, code: str) -> None:
        if code != UNDETERMINED:
            self.workshop.registry.find("language", code)

    def _refuse_unused(self, classifier: Component) -> None:
        for setting in ("tokenizer", "vectorizer"):
            if setting in self.survey.chosen:
                raise _unused(setting, classifier)


def _unused(what: str, classifier: Component) -> SettingsError:
    return SettingsError(f"The {classifier} takes whole texts, so a {what} would go unused.")
