"""The base class of voting and stacking: building, fitting and saving the members."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

import shiwake
from shiwake import NotFittedError, TextClassifier
from shiwake.plugin import Array, FieldDescription
from shiwake_plugins.ensembles.members import Member, ModelParams, resolve_members

DEFAULT_MEMBERS = ("default", {"classifier": "linear-svm"}, {"classifier": "complement-nb"})


class Ensemble(ABC):
    """An ensemble of `TextClassifier`s, each of which extracts its own features from the rows."""

    takes = "rows"
    multilabel = True
    cased = True  # Each member has normalizers of its own.

    def __init__(
        self,
        members: Sequence[Member],
        registry: shiwake.Registry | None,
        random_state: int | None,
        n_jobs: int | None,
    ) -> None:
        self.members = resolve_members(members)
        self.registry = registry
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.members_: list[TextClassifier] = []
        models = [self._make_model(settings) for settings in self.members]
        names = (name for model in models for name in model.schema.field_names)
        self.field_names = tuple(dict.fromkeys(names))
        self.costly = any(model.costly for model in models)

    @abstractmethod
    def decision_function(self, rows: list[str]) -> Array: ...

    @property
    def classes_(self) -> Array:
        return self._fitted()[0].classes_

    def predict(self, rows: list[str]) -> Array:
        scores = self.decision_function(rows)
        if self._fitted()[0].multilabel_:
            return scores > 0
        return np.take(self.classes_, scores > 0 if scores.ndim == 1 else scores.argmax(axis=1))

    def familiarity(self, rows: list[str]) -> Array:
        """The highest familiarity that any member gives each row."""
        return np.asarray(np.max([member.familiarity(rows) for member in self._fitted()], axis=0))

    def describe_fields(self) -> dict[str, FieldDescription]:
        described = (member.pipeline_.describe_fields() for member in self._fitted())
        return {name: field for fields in described for name, field in fields.items()}

    def get_state(self) -> dict[str, Any]:
        return {"members": self._fitted()}

    def set_state(self, state: dict[str, Any]) -> None:
        members = state.get("members")
        if not (isinstance(members, list) and len(members) == len(self.members)):
            raise ValueError(f"The ensemble should have {len(self.members)} members.")
        check_models(members)
        self.members_ = members

    def _make_model(self, settings: ModelParams) -> TextClassifier:
        shared = {name: getattr(self, name) for name in ("registry", "random_state", "n_jobs")}
        return TextClassifier(**shared | settings)

    def _fit_members(
        self, members: list[ModelParams], rows: list[str], labels: Array, weights: Array | None
    ) -> None:
        self.members_ = [
            self._make_model(settings).fit(rows, labels, weights) for settings in members
        ]

    def _fitted(self) -> list[TextClassifier]:
        if not self.members_:
            raise NotFittedError("This ensemble has learned nothing yet. Call fit first.")
        return self.members_


def one_hot_predictions(assessment: shiwake.Assessment) -> Array:
    """1 for each predicted label and 0 for the others, shape (n_rows, n_classes)."""
    chosen, labels = assessment.chosen, np.arange(assessment.probabilities.shape[1])
    return np.asarray(chosen if chosen.ndim == 2 else chosen[:, None] == labels, np.float64)


def check_models(models: list[Any]) -> None:
    if not all(isinstance(each, TextClassifier) and hasattr(each, "classes_") for each in models):
        raise ValueError("The ensemble has a part that is not a fitted model.")
    if not all(np.array_equal(each.classes_, models[0].classes_) for each in models):
        raise ValueError("The ensemble has parts with different labels.")
