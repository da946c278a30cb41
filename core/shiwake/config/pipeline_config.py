"""Resolving the user's settings and a preset into unfitted components."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from shiwake._util.keys import key_of
from shiwake.config.component import (
    ClassifierComponent,
    Component,
    Learners,
    NormalizerComponent,
)
from shiwake.config.factory import ComponentFactory, one_spec
from shiwake.config.settings import STAGES, Settings
from shiwake.config.specs import list_specs, overlay, split_spec
from shiwake.config.tokenizers import TokenizerConfig
from shiwake.contracts.capabilities import VectorizerCapabilities
from shiwake.contracts.presets import OptionalNormalizer, Preset, Spec, Survey
from shiwake.data.schema import InputSchema
from shiwake.errors import SettingsError

DEFAULT_PRESET = "default"


@dataclass(frozen=True)
class PipelineConfig:
    """Makes new components as often as validation needs them.

    Attributes:
        texts: The training texts, which the preset adapts to, as it does to `n_classes`.
        max_features: A limit for each vectorizer, or None, on top of its own options.
        cheaper: Whether the preset's `cheaper_vectorizer` stands in for its usual one.
    """

    settings: Settings
    texts: Sequence[str] = ()
    n_classes: int = 0
    max_features: Sequence[int | None] = ()
    cheaper: bool = False

    @property
    def factory(self) -> ComponentFactory:
        return self.settings.factory

    @property
    def preset_name(self) -> str:
        return self.settings.preset or DEFAULT_PRESET

    @cached_property
    def preset(self) -> Preset:
        settings, classifier = self.settings, None
        given = {name: getattr(settings, name) for name in (*STAGES, "fields", "teacher")}
        chosen = {name: spec for name, spec in given.items() if spec is not None}
        if split_spec(settings.classifier)[0] is not None:
            classifier = self._make_one("classifier", settings.classifier, None).capabilities
        survey = Survey(self.texts, self.n_classes, self.factory.language, chosen, classifier)
        preset: Preset = self.factory.registry.find("preset", self.preset_name).factory(survey)
        return preset

    @cached_property
    def analyzer_key(self) -> Hashable:
        """Equal where two configurations would give the same tokens."""
        settings, tokenizers = self.settings, {}
        if self.classifier().capabilities.takes != "rows":
            tokenizers = self.tokenizers.specs(self.tokenizers.codes())
        specs = map(split_spec, [*self.normalizer_specs(), *tokenizers.values()])
        optional = [vars(each) for each in self.optional_normalizers]
        return key_of([*specs, optional, *tokenizers, settings.random_state, settings.registry])

    @cached_property
    def vectorizers_key(self) -> Hashable:
        """Equal where two configurations would give the same features, from the same tokens."""
        return key_of(list(map(split_spec, self.vectorizer_specs())))

    def schema(self) -> InputSchema:
        names, columns = self.learners().field_names, self.settings.text_column
        if columns is not None:
            columns = (columns,) if isinstance(columns, str) else tuple(columns)
        return InputSchema(names, columns, needs_text=not names, text_is_required=bool(columns))

    def classifier(self) -> ClassifierComponent:
        return self._make_one("classifier", self.settings.classifier, self.preset.classifier)

    def learners(self) -> Learners:
        classifier, settings = self.classifier(), self.settings
        if classifier.capabilities.takes == "rows":
            for name in ("tokenizer", "vectorizer", "selector", "fields", "language"):
                if getattr(settings, name) is not None:
                    raise unused_error(name, classifier)
            return Learners([], None, classifier)
        vectorizers = [self.factory.make("vectorizer", spec) for spec in self.vectorizer_specs()]
        if not vectorizers:
            raise SettingsError(f"The {classifier} needs at least one vectorizer.")
        spec = self.preset.selector if settings.selector is None else settings.selector
        selector = self._make_one("selector", spec, self.preset.selector) if spec else None
        return Learners(vectorizers, selector, classifier)

    def vectorizer_specs(self) -> list[Spec]:
        proposed = self.preset.cheaper_vectorizer if self.cheaper else self.preset.vectorizer
        specs = self._overlay("vectorizer", self.settings.vectorizer, proposed)
        if self.settings.fields:
            if self.settings.vectorizer is None and self.texts and not any(self.texts):
                specs = []
            specs.append((self._fields_vectorizer(), {"columns": self.settings.fields}))
        for index, limit in enumerate(self.max_features):
            if limit:
                name, options = split_spec(specs[index])
                specs[index] = name, options | {"max_features": limit}
        return specs

    def _fields_vectorizer(self) -> str:
        for name, entry in self.factory.registry.entries("vectorizer").items():
            if VectorizerCapabilities.of(entry.factory).serves_fields is True:
                return name
        raise SettingsError("fields needs a vectorizer that has serves_fields, and there is none.")

    def normalizer_specs(self) -> list[Spec]:
        return self._overlay("normalizer", self.settings.normalizers, self.preset.normalizers)

    @property
    def optional_normalizers(self) -> Sequence[OptionalNormalizer]:
        """There are none if the user named the normalizers."""
        specs = list_specs(self.settings.normalizers)
        left_to_preset = len(specs) == 1 and split_spec(specs[0])[0] is None
        return self.preset.optional_normalizers if left_to_preset else ()

    def proposed_normalizers(self) -> list[NormalizerComponent]:
        return [self.factory.make("normalizer", x.normalizer) for x in self.optional_normalizers]

    def normalizers(self) -> list[NormalizerComponent]:
        return [self.factory.make("normalizer", spec) for spec in self.normalizer_specs()]

    @property
    def tokenizers(self) -> TokenizerConfig:
        return TokenizerConfig(self.settings, self.preset.tokenizer)

    def _overlay(self, kind: str, chosen: Spec, proposed: Spec) -> list[Spec]:
        return overlay(chosen, proposed, partial(self.factory.has_option, kind))

    def _make_one(self, kind: str, chosen: Spec, proposed: Spec) -> Component[Any]:
        return self.factory.make(kind, one_spec(self.factory, kind, chosen, proposed))


def unused_error(what: str, classifier: ClassifierComponent) -> SettingsError:
    return SettingsError(f"The {classifier} takes whole rows, so the {what} would go unused.")
