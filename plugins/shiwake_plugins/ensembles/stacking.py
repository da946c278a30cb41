"""A classifier that learns how far to trust each of several pipelines (Wolpert 1992)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Self

import shiwake
from shiwake import Rows, SettingsError, TextClassifier
from shiwake.plugin import Array
from shiwake_plugins.ensembles.base import DEFAULT_MEMBERS, Ensemble, ballots, check_models
from shiwake_plugins.ensembles.members import Member, Settings


class Stacking(Ensemble):
    """A final classifier, which learns from what the members made of rows that they had not seen.

    Args:
        members: Preset names, dicts of `TextClassifier` settings, or `TextClassifier`s to copy.
        final: Any classifier: a name, a `(name, options)` pair or an object.
        on: What it is told of each member: its "probabilities", or the "labels" that it chose.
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
        opinions = [self._out_of_fold(member, rows) for member in self.members_]
        final = self._model(self._final_settings())
        self.final_ = final.fit(self._with(opinions, rows), labels, sample_weight)
        return self

    def decision_function(self, rows: list[str]) -> Array:
        opinions = [self._opinion(member.assess(rows)) for member in self._fitted()]
        return self.final_.decision_function(self._with(opinions, rows))

    def get_state(self) -> dict[str, Any]:
        return super().get_state() | {"final": self.final_}

    def set_state(self, state: dict[str, Any]) -> None:
        super().set_state(state)
        check_models([*self.members_, state.get("final")])
        self.final_ = state["final"]

    def _opinion(self, assessment: shiwake.Assessment) -> Array:
        return ballots(assessment) if self.on == "labels" else assessment.probabilities

    def _out_of_fold(self, member: TextClassifier, rows: list[str]) -> Array:
        held_out = member.held_out_
        if held_out and len(held_out.rows) == len(rows):
            return self._opinion(held_out.assessment)[held_out.rows.argsort()]
        # The only example of a label cannot be held out, yet the label must be learned.
        opinions = self._opinion(member.assess(rows))
        if held_out:
            opinions[held_out.rows] = self._opinion(held_out.assessment)
        return opinions

    def _with(self, opinions: list[Array], rows: list[str]) -> Rows:
        fields = dict(zip(self._opinion_names(), map(list, opinions), strict=True))
        return Rows.of(rows, {**getattr(rows, "fields", {}), **fields})

    def _opinion_names(self) -> list[str]:
        return [f"opinion of member {number + 1}" for number in range(len(self.members))]

    def _final_settings(self) -> Settings:
        options = {"columns": self._opinion_names(), "width": len(self.classes_)}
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
