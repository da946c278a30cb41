"""Decodes a manifest's tree to a model, validating what the core, NumPy and SciPy rely on."""

import io
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Set
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.lib import format as npy

from shiwake._util.arrays import Array, checked_array
from shiwake.config.component import Component, Learners
from shiwake.config.factory import LEARNING_KINDS, ComponentFactory
from shiwake.contracts.protocols import Stateful
from shiwake.data.labels import classes_in_order, sorted_classes
from shiwake.data.levels import LabelPath, with_coarser
from shiwake.data.schema import InputSchema
from shiwake.errors import MissingDependencyError
from shiwake.evaluation.calibration import restore_calibration
from shiwake.evaluation.metrics import checked_evaluation
from shiwake.evaluation.promise_text import format_promise
from shiwake.evaluation.promises import PrecisionThreshold
from shiwake.pipeline.analysis import Analyzer
from shiwake.pipeline.classifier import ClassifierAdapter
from shiwake.pipeline.features import FeatureUnion, Selection
from shiwake.pipeline.pipeline import Pipeline
from shiwake.pipeline.recent_scores import RecentScores
from shiwake.pipeline.routing import Router
from shiwake.pipeline.usual_confidence import UsualConfidence
from shiwake.pipeline.word_counts import WordCounts
from shiwake.registry import OWN_PACKAGE, Entry, Registry, default_registry
from shiwake.storage.encoding import DEFAULTS, goes_through_skops, learns
from shiwake.storage.versions import format_remedy, warn_of_other_versions

_COLLECTIONS: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": dict,
    "Counter": lambda pairs: Counter(dict(pairs)),
}
SLACK = 2**24
"""Room for the rows of an array with no columns, which have no bytes behind them."""


@dataclass
class Decoder:
    """Each member is popped as it is read, so that no manifest can load one many times."""

    members: dict[str, bytes]
    make_model: Callable[[dict[str, Any], Pipeline | None], Any]
    registry: Registry | None
    trusted: Set[str]

    def __post_init__(self) -> None:
        self.factory = ComponentFactory(self.registry or default_registry())
        self.saved_with: dict[str, str] = {}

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
                return _read_array(self.members.pop(tree["file"]))
            case "objects":
                return np.fromiter(self.decode(tree["items"]), object).reshape(tree["shape"])
            case "defaultdict":
                return defaultdict(DEFAULTS[tree["default"]], self.decode(tree["items"]))
            case "bytes":
                return self.members.pop(tree["file"])
            case "csr_matrix" | "csr_array" as kind:
                return _read_csr(kind, tuple(tree["shape"]), *self.decode(tree["parts"]))
            case "estimator":
                return self._estimator(tree)
            case "component":
                kind = tree["kind"]
                return self._component(kind, tree, kind not in LEARNING_KINDS).instance
            case "model":
                return self._model(tree)
        raise ValueError(f"unknown kind of value {tree['$']!r}")

    def _estimator(self, tree: dict[str, Any], *also_trusted: str) -> Any:
        from shiwake.storage.foreign import load_estimator

        return load_estimator(self.members.pop(tree["file"]), {*self.trusted, *also_trusted})

    def _model(self, tree: dict[str, Any]) -> Any:
        if "saved_with" in tree:  # Only the outermost model has it.
            self.saved_with = {name: str(each) for name, each in tree["saved_with"].items()}
            warn_of_other_versions(self.saved_with, self.factory.registry)
        pipeline = None if tree["pipeline"] is None else self._pipeline(tree["pipeline"])
        settings = dict(**self.decode(tree["settings"]), registry=self.registry, n_jobs=None)
        return self.make_model(settings, pipeline)

    def _pipeline(self, tree: dict[str, Any]) -> Pipeline:
        classes = _classes(tree)
        if classes.tolist() != tree["labels"] or len(tree["counts"]) != len(classes):
            raise ValueError("the labels are not in order, or not all are counted")
        if tree["form"] not in ("single", "lists", "indicator"):
            raise ValueError("the labels have an unknown form")
        features, classifier = self._features(tree), self._classifier(tree)
        learners = Learners(features.vectorizers, features.selector, classifier.component)
        if bool(features.vectorizers) == (classifier.component.capabilities.takes == "rows"):
            raise ValueError("the vectorizers do not suit the classifier")
        if len(classifier.per_label) not in (0, len(classes)):
            raise ValueError("not every label has a classifier")
        calibration = self.decode(tree["calibration"])
        promise, seen = tree.get("promise"), self.decode(tree.get("fingerprints"))
        columns = None if tree["text_columns"] is None else tuple(map(str, tree["text_columns"]))
        return Pipeline(
            str(tree["preset"]),
            list(map(str, tree["notes"])),
            InputSchema(
                learners.field_names,
                columns,
                label_columns=tuple(map(str, tree.get("label_columns", ()))),
            ),
            self._analyzer(tree),
            features,
            classifier,
            tree["form"],
            classes,
            np.array(list(map(int, tree["counts"])), np.int64),
            int(tree["rows"]),
            restore_calibration(calibration, len(classes), multilabel=tree["form"] != "single"),
            bool(tree["calibrated"]),
            None if tree["validation"] is None else checked_evaluation(tree["validation"]),
            None if promise is None else _checked_promise(promise, classes.tolist()),
            None if seen is None else np.sort(checked_array(seen, np.int64, (None,))),
            recent_scores=RecentScores.restore(
                self.decode(tree.get("recent_scores")), len(classes)
            ),
            saved_with=self.saved_with,
            word_counts=WordCounts.restore(self.decode(tree.get("word_counts"))),
            usual_confidence=UsualConfidence.restore(self.decode(tree.get("usual_confidence"))),
        )

    def _features(self, tree: dict[str, Any]) -> FeatureUnion:
        vectorizers = [self._component("vectorizer", each) for each in tree["vectorizers"]]
        widths = [int(width) for width in tree["widths"]]
        if not tree["selector"]:
            return FeatureUnion(vectorizers, None, widths)
        columns = checked_array(self.decode(tree["selected"]), np.int64, (None,), sum(widths))
        selector = self._component("selector", tree["selector"], fitted=False)
        return FeatureUnion(vectorizers, selector, widths, Selection(np.unique(columns), widths))

    def _classifier(self, tree: dict[str, Any]) -> ClassifierAdapter:
        copies = [
            each if type(each) is bool else self._component("classifier", each)
            for each in tree["per_label"]
        ]
        component = self._component("classifier", tree["classifier"], fitted=not copies)
        return ClassifierAdapter(component, copies)

    def _analyzer(self, tree: dict[str, Any]) -> Analyzer:
        languages = {
            code: self._component("language", each) for code, each in tree["languages"].items()
        }
        tokenizers = [self._component("tokenizer", each) for each in tree["tokenizers"]]
        routes = {code: tokenizers[index] for code, index in tree["routes"].items()}
        if routes and not routes.keys() >= {*languages, tree["fallback"]}:
            raise ValueError("a language has no tokenizer")
        router = Router(languages, tree["fallback"], list(tree["doubted"]))
        normalizers = [self._component("normalizer", each) for each in tree["normalizers"]]
        return Analyzer(normalizers, routes, router)

    def _component(self, kind: str, record: dict[str, Any], fitted: bool = True) -> Component[Any]:
        """The component's class says how it is restored, so that no file can skip its checks."""
        if record["kind"] != kind:
            raise ValueError(f"a {kind} is recorded as a {record['kind']}")
        if record["provider"] is None:
            return Component(kind, str(record["name"]), self._estimator(record["estimator"]))
        component = self.factory.build(self._entry(record), self.decode(record["options"]))
        instance = component.instance
        if goes_through_skops(instance):
            # A class that a plugin offers is trusted.
            own_type = f"{type(instance).__module__}.{type(instance).__name__}"
            return replace(component, instance=self._estimator(record["estimator"], own_type))
        if fitted and isinstance(instance, Stateful):
            # A file has no state if it is from before the component had any.
            instance.set_state(self.decode(record.get("state", {})))
        elif fitted and learns(instance):
            vars(instance).update(self.decode(record["attributes"]))
        return component

    def _entry(self, record: dict[str, Any]) -> Entry:
        """The same provider's component. One that is registered at run time goes by name alone."""
        kind, name, provider = record["kind"], record["name"], record["provider"]
        registry = self.factory.registry
        same_name = [entry for entry in registry.entries(kind).values() if entry.name == name]
        for entry in sorted(same_name, key=lambda entry: entry.provider != provider):
            by_name_alone = not (entry.installed and record["installed"])
            if entry.provider == provider or (by_name_alone and entry.provider != OWN_PACKAGE):
                return entry
        if record["installed"]:
            remedy = format_remedy(provider, self.saved_with.get(provider), registry)
        else:
            remedy = f"the plugin {provider}. Call shiwake.register with it before loading."
        needs = f"This model needs the {kind} {name!r}, from {remedy}"
        raise MissingDependencyError("\n".join([needs, *registry.problems]))


def _classes(tree: dict[str, Any]) -> Array:
    if tree["form"] == "indicator":
        return classes_in_order(tree["labels"])
    if tree["form"] == "single" and "paths" in tree:
        return sorted_classes(list(map(LabelPath, tree["paths"])))
    return sorted_classes(tree["labels"])


def _checked_promise(saved: Any, labels: list[Any]) -> PrecisionThreshold:
    promise: PrecisionThreshold = {"raised": [], "labels": []} | saved  # Version 1 has neither.
    named, raised = promise["labels"], promise["raised"]
    targets = [each["target"] for each in named]
    if promise["precision"] is not None or not named:
        targets.append(saved["precision"])
    thresholds = [x["min_confidence"] for x in (saved, *raised)] + [x["threshold"] for x in named]
    if not (all(0 < x < 1 for x in targets) and all(x is None or 0 <= x <= 1 for x in thresholds)):
        raise ValueError("a promise is out of range")
    if not {each["label"] for each in (*named, *raised)} <= set(with_coarser(labels)):
        raise ValueError("a promise names a label that the model lacks")
    if not {each["measure"] for each in named} <= {"precision", "recall"}:
        raise ValueError("a promise is of an unknown measure")
    list(format_promise(promise))  # Putting it into words tries every other part.
    return promise


def _read_array(data: bytes) -> Array:
    file = io.BytesIO(data)
    is_first_version = npy.read_magic(file) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if abs(math.prod(takewhile(bool, shape))) * max(dtype.itemsize, 1) > len(data) + SLACK:
        raise ValueError(f"an array of {len(data):,} bytes claims the shape {shape}")
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def _read_csr(kind: str, shape: tuple[int, ...], values: Any, columns: Any, offsets: Any) -> Any:
    from scipy import sparse

    matrix = getattr(sparse, kind)((values, columns, offsets), shape=shape)
    # SciPy trusts these, yet its check misses some: their differences can wrap around.
    matrix.check_format()
    if (matrix.indptr[1:] < matrix.indptr[:-1]).any():
        raise ValueError("a matrix has its rows out of order")
    return matrix
