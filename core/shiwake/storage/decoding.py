"""From a manifest's tree back to a model, checking what the core relies on."""

import io
from collections import Counter
from collections.abc import Callable, Mapping, Set
from dataclasses import replace
from typing import Any

import numpy as np

from shiwake.analysis import Analyzer
from shiwake.arrays import checked_array
from shiwake.calibration import restore_calibration
from shiwake.classifier import TextClassifier
from shiwake.components import Component, Workshop
from shiwake.errors import MissingDependencyError
from shiwake.labels import sorted_classes
from shiwake.learner import Learner
from shiwake.metrics import checked_evaluation
from shiwake.pipeline import Pipeline
from shiwake.predictor import Predictor
from shiwake.registry import OWN_PACKAGE, Entry, Registry, default_registry
from shiwake.routing import Router
from shiwake.rows import Intake
from shiwake.selection import Selection

_COLLECTIONS: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": dict,
    "Counter": lambda pairs: Counter(dict(pairs)),
}


class Decoder:
    def __init__(
        self, members: Mapping[str, bytes], registry: Registry | None, trusted: Set[str]
    ) -> None:
        self.members = members
        self.registry = registry
        self.trusted = trusted
        self.workshop = Workshop(registry or default_registry())

    def decode(self, tree: Any) -> Any:
        if isinstance(tree, list):
            return [item if type(item) is str else self.decode(item) for item in tree]
        if not isinstance(tree, dict):
            return tree
        if "$" not in tree:
            return {key: self.decode(item) for key, item in tree.items()}
        if collection := _COLLECTIONS.get(tree["$"]):
            return collection(self.decode(tree["items"]))
        return self._special(tree)

    def _special(self, tree: dict[str, Any]) -> Any:
        match tree["$"]:
            case "array":
                return np.load(io.BytesIO(self.members[tree["file"]]), allow_pickle=False)
            case "objects":
                return np.fromiter(self.decode(tree["items"]), object).reshape(tree["shape"])
            case "bytes":
                return self.members[tree["file"]]
            case "csr_matrix" | "csr_array" as kind:
                from scipy import sparse

                parts = tuple(self.decode(tree["parts"]))
                matrix = getattr(sparse, kind)(parts, shape=tuple(tree["shape"]))
                matrix.check_format()
                return matrix
            case "estimator":
                from shiwake.storage.foreign import load_estimator

                return load_estimator(self.members[tree["file"]], self.trusted)
            case "component":
                return self._component(tree).instance
            case "model":
                return self._model(tree)
        raise ValueError(f"unknown kind of value {tree['$']!r}")

    def _model(self, tree: dict[str, Any]) -> TextClassifier:
        pipeline = tree["pipeline"] and self._pipeline(tree["pipeline"])
        model = TextClassifier(**self.decode(tree["settings"]), registry=self.registry)
        model._pipeline = pipeline
        return model

    def _pipeline(self, tree: dict[str, Any]) -> Pipeline:
        classes = sorted_classes(tree["labels"])
        if classes.tolist() != tree["labels"] or len(tree["counts"]) != len(classes):
            raise ValueError("the labels are not in order, or not all are counted")
        if tree["form"] not in ("single", "lists", "indicator"):
            raise ValueError("the labels have an unknown form")
        learner, columns = self._learner(tree), tree["text_columns"]
        if len(learner.predictor.per_label) not in (0, len(classes)):
            raise ValueError("not every label has a classifier")
        calibration = self.decode(tree["calibration"])
        return Pipeline(
            str(tree["preset"]),
            list(map(str, tree["notes"])),
            Intake(learner.field_names, None if columns is None else tuple(map(str, columns))),
            self._analyzer(tree),
            learner,
            tree["form"],
            classes,
            np.array(tree["counts"], np.int64),
            int(tree["rows"]),
            restore_calibration(calibration, len(classes), multilabel=tree["form"] != "single"),
            bool(tree["calibrated"]),
            tree["validation"] and checked_evaluation(tree["validation"]),
        )

    def _learner(self, tree: dict[str, Any]) -> Learner:
        vectorizers = [self._component(each) for each in tree["vectorizers"]]
        copies = [
            each if type(each) is bool else self._component(each) for each in tree["per_label"]
        ]
        predictor = Predictor(self._component(tree["classifier"]), copies)
        if bool(vectorizers) == (predictor.takes == "rows"):
            raise ValueError("the vectorizers do not suit the classifier")
        widths = [int(width) for width in tree["widths"]]
        if not tree["selector"]:
            return Learner(vectorizers, None, predictor, widths)
        columns = checked_array(self.decode(tree["selected"]), np.int64, (None,), sum(widths))
        selection = Selection(np.unique(columns), widths)
        return Learner(vectorizers, self._component(tree["selector"]), predictor, widths, selection)

    def _analyzer(self, tree: dict[str, Any]) -> Analyzer:
        languages = {code: self._component(each) for code, each in tree["languages"].items()}
        tokenizers = [self._component(each) for each in tree["tokenizers"]]
        routes = {code: tokenizers[place] for code, place in tree["routes"].items()}
        if routes and not routes.keys() >= {*languages, tree["fallback"]}:
            raise ValueError("a language has no tokenizer")
        router = Router(languages, tree["fallback"], list(tree["doubted"]))
        return Analyzer([self._component(each) for each in tree["normalizers"]], routes, router)

    def _component(self, record: dict[str, Any]) -> Component:
        if record["provider"] is None:
            return Component(record["kind"], record["name"], self.decode(record["estimator"]))
        component = self.workshop.build(self._entry(record), self.decode(record["options"]))
        if "estimator" in record:
            # The plugin that offers this class vouches for it.
            kind = type(component.instance)
            self.trusted = {*self.trusted, f"{kind.__module__}.{kind.__name__}"}
            return replace(component, instance=self.decode(record["estimator"]))
        if "state" in record:
            component.instance.set_state(self.decode(record["state"]))
        elif "attributes" in record and not hasattr(component.instance, "set_state"):
            vars(component.instance).update(self.decode(record["attributes"]))
        return component

    def _entry(self, record: dict[str, Any]) -> Entry:
        """The same provider's component. One that is registered at run time goes by name alone."""
        kind, name, provider = record["kind"], record["name"], record["provider"]
        registry = self.workshop.registry
        namesakes = [entry for entry in registry.entries(kind).values() if entry.name == name]
        for entry in sorted(namesakes, key=lambda entry: entry.provider != provider):
            stands_in = not (entry.installed and record["installed"])
            if entry.provider == provider or (stands_in and entry.provider != OWN_PACKAGE):
                return entry
        if not record["installed"]:
            remedy = f"the plugin {provider}. Call shiwake.register with it before loading."
        elif provider == OWN_PACKAGE:
            remedy = "a later shiwake. Upgrade shiwake."
        else:
            remedy = f"the package {provider}. Install it: pip install {provider}"
        needs = f"This model needs the {kind} {name!r}, from {remedy}"
        raise MissingDependencyError("\n".join([needs, *registry.problems]))
