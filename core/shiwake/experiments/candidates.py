"""The models in an experiment, and the rows as each of them reads them."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from shiwake.arrays import Array
from shiwake.classifier import TextClassifier
from shiwake.errors import DataError, PluginError, SettingsError
from shiwake.fingerprints import fingerprints_of, plain
from shiwake.labels import Targets, check_enough
from shiwake.rows import Intake, Rows


def as_models(candidates: Any) -> dict[str, TextClassifier]:
    """From a dict of candidates by name, or a list of presets."""
    if isinstance(candidates, list | tuple) and all(isinstance(each, str) for each in candidates):
        candidates = {name: name for name in candidates}
    if not isinstance(candidates, Mapping) or not candidates:
        raise SettingsError(
            "Give the candidates as a dict of models by name, or a list of presets, "
            f"not {candidates!r}."
        )
    return {str(name): as_model(candidate) for name, candidate in candidates.items()}


def as_model(candidate: Any) -> TextClassifier:
    if isinstance(candidate, TextClassifier):
        return candidate
    if isinstance(candidate, str):
        return TextClassifier(candidate)
    if isinstance(candidate, Mapping):
        return TextClassifier().set_params(**candidate)
    raise SettingsError(
        "A candidate is a TextClassifier, a preset's name or a dict of settings, "
        f"not {candidate!r}."
    )


def unfitted(model: TextClassifier, n_jobs: int | None = None) -> TextClassifier:
    """A new model with the same settings and, if given, another number of jobs."""
    duplicate = type(model)(**model.get_params(deep=False))
    return duplicate if n_jobs is None else duplicate.set_params(n_jobs=n_jobs)


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Say which candidate an error came from."""
    try:
        yield
    except (DataError, PluginError, SettingsError) as error:
        raise type(error)(f"In the candidate {name!r}: {error}") from error


@dataclass(frozen=True)
class Examples:
    """Labelled rows, as each candidate takes them in. Those that read alike share their `Rows`."""

    intakes: dict[str, Intake]
    views: dict[Intake, Rows]
    targets: Targets

    @classmethod
    def for_training(
        cls, models: Mapping[str, TextClassifier], texts: Any, labels: Any
    ) -> "Examples":
        texts = _repeatable(texts)
        taken: dict[Intake, tuple[Intake, Rows]] = {}
        intakes = {}
        for name, model in models.items():
            with blaming(name):
                if (asked := model.intake) not in taken:
                    asked.refuse_label(getattr(labels, "name", None))
                    taken[asked] = model._take_in(texts)
            intakes[name] = taken[asked][0]
        examples = cls._labelled(intakes, dict(taken.values()), labels)
        check_enough(examples.targets.classes, multilabel=examples.targets.multilabel)
        return examples

    @classmethod
    def for_testing(cls, intakes: dict[str, Intake], test: Any) -> "Examples":
        if not (isinstance(test, tuple | list) and len(test) == 2) or isinstance(test[0], str):
            raise DataError("test must be a pair: (texts, labels).")
        texts, views = _repeatable(test[0]), {}
        for name, intake in intakes.items():
            if intake not in views:
                with blaming(name):
                    views[intake] = intake.rows(texts)
        return cls._labelled(intakes, views, test[1])

    @classmethod
    def _labelled(
        cls, intakes: dict[str, Intake], views: dict[Intake, Rows], labels: Any
    ) -> "Examples":
        return cls(intakes, views, Targets.of(labels, len(next(iter(views.values())))))

    def rows(self, name: str) -> Rows:
        return self.views[self.intakes[name]]

    def take(self, positions: Array) -> "Examples":
        views = {intake: rows.take(positions.tolist()) for intake, rows in self.views.items()}
        return replace(self, views=views, targets=self.targets.take(positions))

    def identities(self) -> Sequence[Hashable]:
        """Equal for copies of a row, whatever their letter case, width and spacing."""
        # To a candidate that reads only text, other fields do not make a row new.
        views = [rows for rows in self.views.values() if not rows.fields] or self.views.values()
        columns = [fingerprints_of(list(map(plain, rows)), rows.fields).tolist() for rows in views]
        return list(zip(*columns, strict=True))


def _repeatable(texts: Any) -> Any:
    return list(texts) if isinstance(texts, Iterator) else texts
