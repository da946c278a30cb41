"""Encodes a model as a JSON tree, with its arrays as separate members of the archive.

What JSON lacks is written as an object with a "$" key that names its kind.
"""

import io
import os
from collections import Counter, defaultdict
from typing import Any, Protocol, runtime_checkable

import numpy as np

from shiwake.config.component import FUNCTION_ADAPTERS, Component
from shiwake.config.factory import LEARNING_KINDS, ComponentFactory
from shiwake.config.scikit_learn import is_estimator
from shiwake.config.settings import UNSAVED_SETTINGS
from shiwake.contracts.protocols import Stateful
from shiwake.errors import ModelFileError
from shiwake.pipeline.pipeline import Pipeline
from shiwake.registry import HOOKS
from shiwake.storage.paths import shorter_paths

DEFAULTS = {kind.__name__: kind for kind in (int, float, list, set, dict, Counter)}
"""What a saved defaultdict may give for a new key."""


@runtime_checkable
class NestedModel(Protocol):
    """A `TextClassifier` in a component's options or state, as in an ensemble."""

    def to_parts(self) -> tuple[dict[str, Any], Pipeline | None]: ...


class UnsavableError(ModelFileError):
    """A value is not plain data."""


class Encoder:
    def __init__(self, factory: ComponentFactory) -> None:
        self.factory = factory
        self.members: dict[str, bytes] = {}
        self.packages: set[str] = set()
        self.shorter_paths: dict[tuple[str, str], str] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, str | int | float):
            return value
        if type(value) in (list, tuple, set, frozenset, dict, Counter) or _has_plain_default(value):
            return self._collection(value)
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, bytes):
            return {"$": "bytes", "file": self._add_member(value, "bin")}
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, NestedModel):
            return self.model(*value.to_parts())
        if hasattr(value, "tocsr"):
            rows = value.tocsr()
            parts = self.encode([rows.data, rows.indices, rows.indptr])
            shape = self.encode(list(rows.shape))
            return {"$": type(rows).__name__, "parts": parts, "shape": shape}
        return self._object(value)

    def _collection(self, value: Any) -> Any:
        kind = type(value).__name__
        if isinstance(value, dict):
            if kind == "dict" and "$" not in value and all(isinstance(key, str) for key in value):
                return {key: self.encode(item) for key, item in value.items()}
            tree = {"$": kind, "items": self.encode([list(pair) for pair in value.items()])}
            factory = getattr(value, "default_factory", None)
            return tree | {"default": factory.__name__} if factory else tree
        if isinstance(value, set | frozenset):
            return {"$": kind, "items": self.encode(sorted(value, key=repr))}
        items = [item if type(item) is str else self.encode(item) for item in value]
        return items if isinstance(value, list) else {"$": kind, "items": items}

    def _array(self, array: Any) -> Any:
        if array.dtype.hasobject:
            items = self.encode(array.ravel().tolist())
            return {"$": "objects", "items": items, "shape": list(array.shape)}
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        return {"$": "array", "file": self._add_member(buffer.getvalue(), "npy")}

    def _add_member(self, data: bytes, suffix: str) -> str:
        name = f"{len(self.members)}.{suffix}"
        self.members[name] = data
        return name

    def model(self, params: dict[str, Any], pipeline: Pipeline | None) -> Any:
        settings = {name: value for name, value in params.items() if name not in UNSAVED_SETTINGS}
        learned = pipeline and self._pipeline(pipeline)
        return {"$": "model", "pipeline": learned, "settings": self.encode(settings)}

    def _pipeline(self, pipeline: Pipeline) -> Any:
        analyzer, features = pipeline.analyzer.without_unused(), pipeline.features
        router = analyzer.router
        self.shorter_paths.update(shorter_paths(pipeline.analyzer.tokenizers.values()))
        per_label = pipeline.classifier.per_label
        tokenizers = list(dict.fromkeys(analyzer.tokenizers.values()))
        return {
            "preset": pipeline.preset,
            "notes": pipeline.notes,
            "form": pipeline.form,
            "labels": pipeline.classes.tolist(),
            **({"paths": [x.parts for x in pipeline.classes]} if pipeline.hierarchy else {}),
            "counts": pipeline.counts.tolist(),
            "rows": pipeline.rows,
            "text_columns": pipeline.schema.text_columns,
            "label_columns": pipeline.schema.label_columns,
            "normalizers": [self._component(each) for each in analyzer.normalizers],
            "languages": {code: self._component(each) for code, each in router.languages.items()},
            "fallback": router.fallback,
            "doubted": router.doubted,
            "tokenizers": [self._component(each) for each in tokenizers],
            "routes": {code: tokenizers.index(each) for code, each in analyzer.tokenizers.items()},
            "vectorizers": [self._component(each) for each in features.vectorizers],
            "widths": self.encode(features.widths),
            "selector": features.selector and self._component(features.selector, fitted=False),
            "selected": features.selection and self.encode(features.selection.columns),
            "classifier": self._component(pipeline.classifier.component, fitted=not per_label),
            "per_label": [
                each if isinstance(each, bool) else self._component(each) for each in per_label
            ],
            "calibration": self.encode(pipeline.calibration.state()),
            "calibrated": pipeline.calibrated,
            "validation": pipeline.validation,
            "promise": pipeline.promise,
            "fingerprints": self.encode(pipeline.fingerprints),
            "recent_scores": pipeline.recent_scores and self.encode(vars(pipeline.recent_scores)),
            "word_counts": pipeline.word_counts and self.encode(pipeline.word_counts.state()),
            "usual_confidence": (usual := pipeline.usual_confidence) and self.encode(vars(usual)),
        }

    def _component(self, component: Component[Any], *, fitted: bool = True) -> Any:
        instance = component.instance
        if component.installed and component.provider:
            self.packages.add(component.provider)
        record = {
            "kind": component.kind,
            "name": component.name,
            "provider": component.provider,
            "installed": component.installed,
            "options": self.encode(component.options),
        }
        if goes_through_skops(instance):
            return record | {"estimator": self._estimator(instance)}
        if component.provider is None:
            raise _not_a_plugin(component)
        if not fitted:
            return record
        if isinstance(instance, Stateful):
            return record | {"state": self.encode(instance.get_state())}
        if learns(instance):
            return record | {"attributes": self._attributes(component)}
        return record

    def _attributes(self, component: Component[Any]) -> Any:
        """The state of a component that learns, but does not say what it learned."""
        if not hasattr(component.instance, "__dict__"):
            raise ModelFileError(f"The {component} has slots, so needs get_state and set_state.")
        entries = self.factory.registry.entries(component.kind)
        entry = entries.get(f"{component.provider}:{component.name}") or entries[component.name]
        fresh = vars(self.factory.build(entry, component.options).instance)
        attributes = {}
        for name, value in sorted(vars(component.instance).items()):
            if name in fresh and _same(value, fresh[name]):
                continue
            try:
                attributes[name] = self.encode(value)
            except UnsavableError as error:
                raise ModelFileError(
                    f"The {component} cannot be saved: its attribute {name!r} is not plain data. "
                    "It needs the methods get_state and set_state."
                ) from error
        return attributes

    def _object(self, value: Any) -> Any:
        for kind in HOOKS:
            if (component := self.factory.identify(kind, value)).provider:
                # An object that learns is only a prototype to clone, and has no state to save.
                fitted = kind not in LEARNING_KINDS
                return {"$": "component", **self._component(component, fitted=fitted)}
        if is_estimator(value):
            return self._estimator(value)
        raise UnsavableError(f"A model file cannot hold an object of type {type(value).__name__}.")

    def _estimator(self, estimator: Any) -> Any:
        from shiwake.storage.foreign import dump_estimator

        return {"$": "estimator", "file": self._add_member(dump_estimator(estimator), "skops")}


def learns(instance: Any) -> bool:
    return hasattr(instance, "fit") or hasattr(instance, "fit_texts")


def goes_through_skops(instance: Any) -> bool:
    return is_estimator(instance) and not isinstance(instance, Stateful)


def _has_plain_default(value: Any) -> bool:
    return type(value) is defaultdict and value.default_factory in DEFAULTS.values()


def _not_a_plugin(component: Component[Any]) -> UnsavableError:
    kind, is_function = component.kind, type(component.instance) in FUNCTION_ADAPTERS.values()
    factory = "lambda: the_function" if is_function else component.name
    return UnsavableError(
        f"The {component} was given as {'a function' if is_function else 'an object'}, so a file "
        f"cannot say how to make it again. Make it a plugin: return {{'NAME': {factory}}} from a "
        f"function shiwake_{kind}s under @shiwake.hookimpl, pass its module to shiwake.register, "
        "and give it by name."
    )


def _same(first: Any, second: Any) -> bool:
    """Whether two values are certainly equal. Distinct arrays count as different."""
    try:
        return first is second or (type(first) is type(second) and (first == second) is True)
    except ValueError:  # They hold arrays.
        return False
