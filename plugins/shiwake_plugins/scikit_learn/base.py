"""What these classifiers share: checking options, fitting once, and predicting from a form."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, ClassVar, Self

import numpy as np

from shiwake import DataError, NotFittedError, SettingsError
from shiwake.plugin import Array
from shiwake_plugins.scikit_learn.forms import Form, Linear
from shiwake_plugins.scikit_learn.forms.base import require
from shiwake_plugins.scikit_learn.matrices import Matrix

Options = dict[str, Any]


@dataclass(frozen=True)
class Training:
    """Rows to learn from. Labels are numbered from 0, as scikit-learn refuses some real ones."""

    features: Matrix
    labels: Array
    weights: Array | None
    n_labels: int

    def fit(self, estimator: Any) -> Any:
        return estimator.fit(self.features, self.labels, sample_weight=self.weights)


class Exported(ABC):
    """A classifier that is fitted by scikit-learn and kept as one of our forms.

    Loading a model constructs its classifier, and must not import scikit-learn. So construction
    checks options against the tables below, and scikit-learn checks their values in `fit`.

    Attributes:
        accepts: The names of the options, with spaces between.
        choices: For options of which the form reproduces only some values, those values.
        defaults: Where text wants something other than scikit-learn's default.
        forms: The forms that it may be exported to.
    """

    name: ClassVar[str]
    accepts: ClassVar[str]
    choices: ClassVar[Mapping[str, tuple[object, ...]]] = {}
    defaults: ClassVar[Mapping[str, object]] = {}
    forms: ClassVar[tuple[type[Form], ...]]
    classes_: Array
    _form: Form | None = None

    def __init__(self, *, random_state: Any = 0, n_jobs: int | None = None, **options: Any) -> None:
        for option, value in options.items():
            self._check_option(option, value)
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.options = options

    @abstractmethod
    def _learn(self, training: Training, options: Options) -> Form:
        """Fit the estimator with these options, and export it."""

    def get_params(self, deep: bool = True) -> Options:
        given = {"random_state": self.random_state, "n_jobs": self.n_jobs, **self.options}
        return {**self.defaults, **given}

    def fit(self, features: Matrix, labels: Array) -> Self:
        return self._fit(features, labels, None)

    def predict(self, features: Matrix) -> Array:
        scores = self._fitted().scores(features)
        return np.take(self.classes_, scores > 0 if scores.ndim == 1 else scores.argmax(axis=1))

    @property
    def linear_weights(self) -> Callable[[int], tuple[Array, float]]:
        """`linear_weights(column)` gives the weights and bias of one label's score.

        The attribute exists only where the fitted score is linear in the features.
        """
        form = self._fitted()
        if type(form) is not Linear:
            raise AttributeError(f"The scores of this {self.name} are not linear in the features.")
        return form.column

    def get_state(self) -> dict[str, Any]:
        form = self._fitted()
        return {"classes": self.classes_.tolist(), "form": form.name, "arrays": form.get_state()}

    def set_state(self, state: dict[str, Any]) -> None:
        try:
            classes = state["classes"]
            require(len(classes) > 1 and classes == sorted(set(classes)), "the labels are unsound")
            form = {form.name: form for form in self.forms}[state["form"]](**state["arrays"])
            form.check(len(classes))
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"This is not the state of a fitted {self.name}: {error}.") from error
        self.classes_ = np.array(classes, object if isinstance(classes[0], str) else None)
        self._form = form

    def _fit(self, features: Matrix, labels: Array, weights: Array | None) -> Self:
        classes, numbered = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise DataError(f"{self.name} needs examples of at least two labels.")
        if weights is not None and not (totals := np.bincount(numbered, weights)).all():
            weightless = classes.tolist()[totals.argmin()]
            raise DataError(f"{self.name} cannot learn {weightless!r}, whose rows all weigh 0.")
        options = {**self.defaults, **self.options}
        if isinstance(options.get("class_weight"), Mapping):
            options["class_weight"] = _by_number(options["class_weight"], classes.tolist())
        try:
            # The logarithm of a zero weight is harmless, or else the check below refuses it.
            with warnings.catch_warnings(), np.errstate(divide="ignore"):
                # With few rows a label, scikit-learn suspects a regression target.
                warnings.filterwarnings("ignore", "The number of unique classes is greater")
                form = self._learn(Training(features, numbered, weights, len(classes)), options)
            form.check(len(classes))
        except (TypeError, ValueError) as error:
            if self.options:
                problem = f"{self.name} cannot be fitted with {self.options}: {error}"
                raise SettingsError(problem) from error
            raise DataError(f"{self.name} cannot be fitted to these rows: {error}") from error
        self.classes_, self._form = classes, form
        return self

    def _fitted(self) -> Form:
        if self._form is None:
            raise NotFittedError(f"This {self.name} has learned nothing yet. Call fit first.")
        return self._form

    def _check_option(self, option: str, value: object) -> None:
        names = sorted(self.accepts.split())
        if option not in names:
            guess = "".join(f"Did you mean {n!r}? " for n in get_close_matches(option, names, 1))
            raise SettingsError(
                f"{self.name} has no option {option!r}. {guess}Its options are: {', '.join(names)}."
            )
        if option in self.choices and value not in self.choices[option]:
            allowed = " or ".join(map(repr, self.choices[option]))
            raise SettingsError(f"The {option} of {self.name} must be {allowed}, not {value!r}.")


class Weighted(Exported):
    """One that can weigh its training rows."""

    def fit(self, features: Matrix, labels: Array, sample_weight: Array | None = None) -> Self:
        return self._fit(features, labels, sample_weight)


class GivesScores(Exported):
    def decision_function(self, features: Matrix) -> Array:
        return self._fitted().scores(features)


class GivesProbabilities(Exported):
    def predict_proba(self, features: Matrix) -> Array:
        return self._fitted().scores(features)


def _by_number(class_weight: Mapping[Any, float], labels: list[Any]) -> dict[int, float]:
    # Keys in a settings file are always strings, whatever the labels are.
    numbers = {key: number for number, label in enumerate(labels) for key in (str(label), label)}
    for key in class_weight:
        if key not in numbers:
            raise SettingsError(f"class_weight names {key!r}, which is not one of the labels.")
    return {numbers[key]: weight for key, weight in class_weight.items()}
