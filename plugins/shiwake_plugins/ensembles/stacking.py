"""Stacked generalization (Wolpert, 1992) over whole pipelines."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import shiwake
from shiwake import Rows, SettingsError, TextClassifier
from shiwake.plugin import Array
from shiwake_plugins.ensembles.base import (
    DEFAULT_MEMBERS,
    Ensemble,
    check_models,
    one_hot_predictions,
)
from shiwake_plugins.ensembles.members import Member, ModelParams


class Stacking(Ensemble):
    """Stacking: a final classifier trained on the out-of-fold predictions of whole pipelines.

    Args:
        members: Preset names, dicts of `TextClassifier` settings, or `TextClassifier`s to copy.
        final: Any classifier: a name, a `(name, options)` pair or an object.
        on: Its input from each member: the "probabilities", or the predicted "labels".
        features: Whether it also learns from the members' fields, and from the text's word TF-IDF.
    """

    final_: TextClassifier

    def __init__(
        self,
        *,
        members: Sequence[Member] = DEFAULT_MEMBERS,
        final: Any = "logistic-regression",
        on: str = "probabilities",
        features: bool = False,
        registry: shiwake.Registry | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        if on not in ("probabilities", "labels"):
            raise SettingsError(f"on must be 'probabilities' or 'labels', not {on!r}.")
        if features not in (True, False):
            raise SettingsError(f"features must be true or false, not {features!r}.")
        super().__init__(members, registry, random_state, n_jobs)
        self.final = final
        self.on = on
        self.features = features

    def fit(self, rows: list[str], labels: Array, sample_weight: Array | None = None) -> Self:
        members = [each | {"validate": "all"} for each in self.members]
        self._fit_members(members, rows, labels, sample_weight)
        predictions = [self._out_of_fold(member, rows) for member in self.members_]
        final = self._make_model(self._final_settings())
        self.final_ = final.fit(
            self._rows_with_predictions(predictions, rows), labels, sample_weight
        )
        return self

    def decision_function(self, rows: list[str]) -> Array:
        predictions = [self._meta_features(member.assess(rows)) for member in self._fitted()]
        return self.final_.label_scores(self._rows_with_predictions(predictions, rows))

    def get_state(self) -> dict[str, Any]:
        return super().get_state() | {"final": self.final_}

    def set_state(self, state: dict[str, Any]) -> None:
        super().set_state(state)
        check_models([*self.members_, state.get("final")])
        self.final_ = state["final"]

    def _meta_features(self, assessment: shiwake.Assessment) -> Array:
        return one_hot_predictions(assessment) if self.on == "labels" else assessment.probabilities

    def _out_of_fold(self, member: TextClassifier, rows: list[str]) -> Array:
        held_out = member.held_out_
        if held_out and len(held_out.rows) == len(rows):
            return self._meta_features(held_out.assessment)[held_out.rows.argsort()]
        # The only example of a label cannot be held out, yet the label must be learned.
        predictions = self._meta_features(member.assess(rows))
        if held_out:
            predictions[held_out.rows] = self._meta_features(held_out.assessment)
        return predictions

    def _rows_with_predictions(self, predictions: list[Array], rows: list[str]) -> Rows:
        fields = dict(zip(self._prediction_fields(), map(list, predictions), strict=True))
        return Rows.of(rows, {**getattr(rows, "fields", {}), **fields})

    def _prediction_fields(self) -> list[str]:
        # Model files hold these names.
        return [f"opinion of member {number + 1}" for number in range(len(self.members))]

    def _final_settings(self) -> ModelParams:
        options = {"columns": self._prediction_fields(), "width": len(self.classes_)}
        vectorizers: list[Any] = [("opinions", options)]
        settings = {"classifier": self.final, "vectorizer": vectorizers, "validate": False}
        if self.features and self.field_names:
            settings["fields"] = kinds = dict.fromkeys(self.field_names)
            for member in self.members_:
                kinds |= member.fields if isinstance(member.fields, Mapping) else {}
        if self.features and any(each.schema.text_columns != () for each in self.members_):
            vectorizers.append("tfidf")
        else:
            settings["text_column"] = []
        return settings
