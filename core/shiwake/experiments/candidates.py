"""The models in an experiment, and the rows as each of them reads them."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from shiwake._util.arrays import Array
from shiwake.data.copies.links import Copies
from shiwake.data.fingerprints import canonical_text, fingerprints_of
from shiwake.data.frames import collected
from shiwake.data.labels import LabelIndex, Targets, check_enough
from shiwake.data.rows import Rows
from shiwake.data.schema import InputSchema
from shiwake.errors import DataError, PluginError, SettingsError
from shiwake.evaluation.groups import ReaderGroups
from shiwake.evaluation.holdout import Holdout, checked_pair
from shiwake.experiments.foreign import ForeignEstimator, can_predict
from shiwake.model import TextClassifier
from shiwake.registry import default_registry

Candidate = TextClassifier | ForeignEstimator


def as_models(candidates: Any) -> dict[str, Candidate]:
    """From a dict of candidates by name, or a list of presets."""
    if isinstance(candidates, list | tuple) and all(map(_is_name, candidates)):
        candidates = {name: name for name in candidates}
    if not isinstance(candidates, Mapping) or not candidates:
        # What came instead may be the texts, so it is not quoted.
        raise SettingsError(
            "Give the candidates as a dict of models by name, or a list of presets. They come "
            "first, as in compare(candidates, texts, labels)."
        )
    return {str(name): as_candidate(candidate) for name, candidate in candidates.items()}


def _is_name(value: Any) -> bool:
    """Whether it is a preset's name or may be a misspelt one, rather than a text."""
    if not isinstance(value, str):
        return False
    return value in default_registry().entries("preset") or bool(
        re.fullmatch(r"(?a)[\w.:-]+", value)
    )


def as_candidate(candidate: Any) -> Candidate:
    if can_predict(candidate) and not isinstance(candidate, TextClassifier):
        return ForeignEstimator(candidate)
    return as_model(candidate)


def as_model(candidate: Any) -> TextClassifier:
    if isinstance(candidate, TextClassifier):
        return candidate
    if isinstance(candidate, str):
        return TextClassifier(candidate)
    if isinstance(candidate, Mapping):
        return TextClassifier().set_params(**candidate)
    raise SettingsError(
        "A candidate is a TextClassifier, a preset's name or a dict of settings, "
        f"not {type(candidate).__name__}. compare also takes an estimator that has fit and predict."
    )


def unfitted(model: TextClassifier, n_jobs: int | None = None) -> TextClassifier:
    """A new model with the same settings and, if given, another number of jobs."""
    duplicate = type(model)(**model.get_params(deep=False))
    return duplicate if n_jobs is None else duplicate.set_params(n_jobs=n_jobs)


def to_train(models: Mapping[str, Candidate], n_jobs: int | None) -> dict[str, Candidate]:
    """Their settings alone. The user's own estimators are copied when they are fitted."""
    return {
        name: unfitted(model, n_jobs) if isinstance(model, TextClassifier) else model
        for name, model in models.items()
    }


def without_absent_labels(
    model: TextClassifier, learned: Targets, others: Targets
) -> TextClassifier:
    """A new model, whose settings name no label that only the `others` have.

    A label that neither has is a mistake, and stays for training to report.
    """
    present, held_out = (LabelIndex(x.classes.tolist()) for x in (learned.present()[0], others))

    def is_absent(label: Any) -> bool:
        return present.find(label) is None and held_out.find(label) is not None

    changes = {
        name: {label: x for label, x in by_label.items() if not is_absent(label)} or None
        for name in ("class_weight", "precision", "recall")
        if isinstance(by_label := getattr(model, name), Mapping)
    }
    return unfitted(model).set_params(**changes)


@contextmanager
def naming_candidate(name: str) -> Iterator[None]:
    """Say which candidate an error came from."""
    try:
        yield
    except (DataError, PluginError, SettingsError) as error:
        raise type(error)(f"In the candidate {name!r}: {error}") from error


@dataclass(frozen=True)
class CandidateData:
    """Labelled rows, as each candidate reads them. Those that read alike share their `Rows`."""

    schemas: dict[str, InputSchema]
    views: dict[InputSchema, Rows]
    targets: Targets
    holdout: Holdout = field(default_factory=Holdout)

    @classmethod
    def for_training(
        cls, models: Mapping[str, Candidate], texts: Any, labels: Any
    ) -> CandidateData:
        texts = _repeatable(texts)
        taken: dict[InputSchema, tuple[InputSchema, Rows]] = {}
        schemas = {}
        for name, model in models.items():
            with naming_candidate(name):
                if (asked := model.schema) not in taken:
                    asked.refuse_label(getattr(labels, "name", None))
                    rows = asked.rows(texts)
                    taken[asked] = asked.fitted(rows), rows
            schemas[name] = taken[asked][0]
        data = cls._labelled(schemas, dict(taken.values()), labels)
        check_enough(data.targets.classes, multilabel=data.targets.multilabel)
        return replace(data, holdout=Holdout.of(data.targets.truth, implied=ReaderGroups.of(texts)))

    @classmethod
    def for_testing(cls, schemas: dict[str, InputSchema], test: Any) -> CandidateData:
        test = checked_pair(test, "test")
        texts, views = _repeatable(test[0]), {}
        for name, schema in schemas.items():
            if schema not in views:
                with naming_candidate(name):
                    views[schema] = schema.rows(texts)
        return cls._labelled(schemas, views, test[1])

    @classmethod
    def _labelled(
        cls, schemas: dict[str, InputSchema], views: dict[InputSchema, Rows], labels: Any
    ) -> CandidateData:
        return cls(schemas, views, Targets.of(labels, len(next(iter(views.values())))))

    def rows(self, name: str) -> Rows:
        return self.views[self.schemas[name]]

    def take(self, positions: Array) -> CandidateData:
        views = {schema: rows.take(positions.tolist()) for schema, rows in self.views.items()}
        return replace(
            self,
            views=views,
            targets=self.targets.take(positions),
            holdout=self.holdout.take(positions),
        )

    def identities(self) -> Sequence[Hashable]:
        """Equal for copies of a row, whatever their letter case, width and spacing."""
        views = self._plainest_views()
        columns = [
            fingerprints_of(list(map(canonical_text, rows)), rows.fields).tolist() for rows in views
        ]
        return list(zip(*columns, strict=True))

    def copies(self, n_jobs: int | None) -> Copies:
        views = self._plainest_views()
        if fields := {name: values for rows in views for name, values in rows.fields.items()}:
            return Copies.of_rows(Rows.of(max(views, key=any), fields), n_jobs)
        return Copies.union([Copies.of_rows(rows, n_jobs) for rows in views])

    def holding_out(self, **arguments: Any) -> CandidateData:
        if all(value is None for value in arguments.values()):
            return self
        holdout = Holdout.of(self.targets.truth, **arguments)
        picked = None if holdout.validation else self.holdout.picked
        return replace(self, holdout=replace(holdout, picked=picked))

    def _plainest_views(self) -> list[Rows]:
        # To a candidate that reads only text, other fields do not make a row new.
        return [rows for rows in self.views.values() if not rows.fields] or [*self.views.values()]


def _repeatable(texts: Any) -> Any:
    texts = collected(texts)
    return list(texts) if isinstance(texts, Iterator) else texts
