"""A component under test, set up to give an output for each row."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from shiwake.config.component import Component
from shiwake.config.factory import ComponentFactory
from shiwake.config.language_codes import UNDETERMINED, language_of
from shiwake.config.specs import split_spec
from shiwake.contracts.presets import Preset, Spec, Survey
from shiwake.contracts.protocols import Verdict
from shiwake.data.rows import Rows
from shiwake.errors import SettingsError
from shiwake.model import TextClassifier
from shiwake.pipeline.classifier import as_columns
from shiwake.pipeline.pipeline import Pipeline
from shiwake.registry import Entry, Registry
from shiwake.storage.encoding import goes_through_skops
from shiwake.testing.fixtures import ODD, STUB, Data, SampleData, with_stubs, with_texts
from shiwake.testing.outcomes import Fault, Skip, SparseRow, features_in, require, require_same


class Subject:
    """A language, which is called directly. Subclasses put the other kinds in a model."""

    @staticmethod
    def answer(language: Any, rows: Rows, /) -> list[Any]:
        """The output for each row of what `prepare` made. Static, so that it can be pickled."""
        given = list(map(language.recognize, rows))
        for verdict in given:
            require(isinstance(verdict, Verdict), f"It gave {verdict!r}, not a shiwake.Verdict")
        return given

    def __init__(self, kind: str, spec: Spec, registry: Registry, data: Data) -> None:
        self.kind, self.spec, self.data = kind, spec, data
        self.registry = with_stubs(registry)
        self.factory = ComponentFactory(self.registry, n_jobs=1)
        given = split_spec(spec)[0]
        if not isinstance(given, str):
            self.register(given)

    def register(self, given: Any) -> None:
        """Register an object's class, as its plugin would, so that a model file can name it."""
        entries, factory = self.registry.entries(self.kind), type(given)
        registered = any(entry.factory is factory for entry in entries.values())
        if inspect.isroutine(given):
            self.spec = given.__name__
            self.registry.add(Entry(self.kind, self.spec, lambda: given, __name__, False, -2))
        elif not registered and not goes_through_skops(given):
            entry = Entry(self.kind, factory.__name__, factory, factory.__module__, installed=False)
            self.registry.add(replace(entry, priority=1))

    def make(self) -> Component[Any]:
        return self.factory.make(self.kind, self.spec)

    @cached_property
    def unfitted(self) -> Component[Any]:
        return self.make()

    def has(self, capability: str) -> bool:
        return bool(vars(self.unfitted.capabilities).get(capability))

    @property
    def field_names(self) -> tuple[str, ...]:
        return tuple(vars(self.unfitted.capabilities).get("field_names", ()))

    @cached_property
    def examples(self) -> SampleData:
        return SampleData.of(self.data, self.field_names, self.registry)

    def set_up(self) -> object:
        """Raise if the options or the data are wrong, which is no fault of the component."""
        return self.examples

    def prepare(self) -> Any:
        """A new instance, fitted if it learns."""
        return self.make().instance

    @cached_property
    def ready(self) -> Any:
        return self.prepare()

    def alone(self, text: str) -> Rows:
        return with_texts(self.examples.questions.take([]), [text])

    @cached_property
    def questions(self) -> Rows:
        """The ordinary rows, and the odd ones that it can take. One check reports the others."""
        taken = []
        for text in ODD.values():
            with suppress(Exception):
                self.answer(self.ready, self.alone(text))
                taken.append(text)
        return with_texts(self.examples.questions, taken)

    @cached_property
    def _first_answers(self) -> list[Any]:
        return self.answer(self.ready, self.questions)

    def require_repeatable(self) -> None:
        first, again = self._first_answers, self.answer(self.ready, self.questions)
        require_same(self.questions, first, again, "when it is asked again")

    def skip_unless_repeatable(self) -> None:
        try:
            self.require_repeatable()
        except Fault:
            raise Skip("Its answers change by themselves, so they cannot be compared.") from None

    def require_same(self, ask: Callable[[Rows], list[Any]], when: str) -> None:
        """Compare the output of `ask` with that of a direct call."""
        self.skip_unless_repeatable()
        require_same(self.questions, self._first_answers, ask(self.questions), when)


class ModelSubject(Subject):
    """A classifier or a selector, in a model whose other stages are stubs."""

    @staticmethod
    def answer(pipeline: Pipeline, rows: Rows, /) -> list[Any]:
        names = [f"the score of {label!r}" for label in pipeline.classes.tolist()]
        table = as_columns(pipeline.score(rows, 1).output)
        return [SparseRow(zip(names, row, strict=True)) for row in table.tolist()]

    def settings(self) -> dict[str, Any]:
        return {self.kind: self.spec}

    def unfitted_model(self, **settings: Any) -> TextClassifier:
        model = TextClassifier(STUB, validate=False, n_jobs=1, registry=self.registry)
        return model.set_params(**self.settings() | settings)

    def fit(self, labels: Any = None, **settings: Any) -> TextClassifier:
        """A new model, which has learned the examples with their own labels or with these."""
        labels = self.examples.labels if labels is None else labels
        return self.unfitted_model(**settings).fit(self.examples.rows, labels)

    @cached_property
    def model(self) -> TextClassifier:
        return self.fit()

    def prepare(self) -> Any:
        return self.fit().pipeline_

    @cached_property
    def ready(self) -> Any:
        return self.model.pipeline_


class VectorizerSubject(ModelSubject):
    @staticmethod
    def answer(pipeline: Pipeline, rows: Rows, /) -> list[Any]:
        batch = pipeline.analyzer.analyze(rows)
        blocks = pipeline.features.transform(batch)
        pipeline.score_batch(batch, blocks)  # This raises on a wrong shape.
        return features_in(blocks[-1])

    def settings(self) -> dict[str, Any]:
        # Beside another block, it may find no features at all in these few rows.
        return {"vectorizer": [STUB, self.spec]}


class TokenizerSubject(ModelSubject):
    @staticmethod
    def answer(pipeline: Pipeline, rows: Rows, /) -> list[Any]:
        return list(pipeline.analyzer.analyze(rows))

    def settings(self) -> dict[str, Any]:
        return {"tokenizer": self.spec, "language": self.language()}

    def language(self) -> str:
        """One that it serves. Every text is said to be in that, so that all of them reach it."""
        declared = sorted(self.unfitted.capabilities.languages or ())
        codes = [UNDETERMINED, *self.registry.entries("language")]
        codes += [code for code in declared if language_of(code, self.registry)]
        served = [code for code in codes if self.unfitted.capabilities.serves(code)]
        require(
            served,
            f"Its languages are {self.unfitted.capabilities.languages!r}, but none is an "
            "ISO 639 code or installed, so no text would reach it. Correct the codes, or "
            "offer the language from the hook shiwake_languages",
        )
        return served[0]


class NormalizerSubject(TokenizerSubject):
    @staticmethod
    def answer(pipeline: Pipeline, rows: Rows, /) -> list[Any]:
        """A normalizer may rewrite the text, its tokens, or both."""
        batch = pipeline.analyzer.analyze(rows)
        return [[*its_tokens, text] for its_tokens, text in zip(batch, batch.texts, strict=True)]

    def settings(self) -> dict[str, Any]:
        return {"normalizers": [self.spec], "language": self.language()}


class PresetSubject(ModelSubject):
    def register(self, given: Any) -> None:
        self.spec = getattr(given, "__name__", type(given).__name__)
        entry = Entry(self.kind, self.spec, given, given.__module__, installed=False)
        self.registry.add(replace(entry, priority=-2))  # Ahead of any of that name.

    def settings(self) -> dict[str, Any]:
        return {"preset": self.unfitted.name}

    def make(self) -> Component[Any]:
        name, options = split_spec(self.spec)
        if options:
            raise SettingsError(f"The preset {name!r} takes no options.")
        return Component(self.kind, name, self.registry.find(self.kind, name).factory)

    @property
    def field_names(self) -> tuple[str, ...]:
        proposal = self.unfitted.instance(Survey())
        require(
            isinstance(proposal, Preset) and UNDETERMINED in proposal.tokenizer,
            f"It must give a shiwake.Preset that has a tokenizer for {UNDETERMINED!r}",
        )
        return self.unfitted_model().schema.field_names
