"""The base class of these classifiers: checking options, fitting, and exporting to arrays."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, ClassVar, Self

import numpy as np

from shiwake import DataError, NotFittedError, SettingsError
from shiwake.plugin import Array
from shiwake_plugins.scikit_learn.forms import ArrayModel, LinearModel
from shiwake_plugins.scikit_learn.forms.base import ensure
from shiwake_plugins.scikit_learn.matrices import Matrix, filled_columns

Options = dict[str, Any]


@dataclass(frozen=True)
class TrainingSet:
    """The training data. Labels are class indices, since scikit-learn refuses some real labels."""

    features: Matrix
    labels: Array
    weights: Array | None
    n_labels: int

    def fit(self, estimator: Any) -> Any:
        return estimator.fit(self.features, self.labels, sample_weight=self.weights)


class ExportedClassifier(ABC):
    """A classifier that scikit-learn fits, and that is then kept as an `ArrayModel`.

    Loading a model constructs its classifier, and must not import scikit-learn. So the constructor
    checks options against the attributes below, and scikit-learn checks their values in `fit`.

    Attributes:
        option_names: The accepted options, separated by spaces.
        choices: The allowed values of each option that the export supports only in part.
        defaults: The defaults that differ from scikit-learn's, to suit text.
        forms: The `ArrayModel` classes that it may be exported to.
        skips_empty_columns: Whether it is slowed by columns of zeros, and learns nothing from
            them. Its forms must then have `widened`.
    """

    name: ClassVar[str]
    option_names: ClassVar[str]
    choices: ClassVar[Mapping[str, tuple[object, ...]]] = {}
    defaults: ClassVar[Mapping[str, object]] = {}
    forms: ClassVar[tuple[type[ArrayModel], ...]]
    skips_empty_columns: ClassVar[bool] = False
    classes_: Array
    _form: ArrayModel | None = None

    def __init__(self, *, random_state: Any = 0, n_jobs: int | None = None, **options: Any) -> None:
        for option, value in options.items():
            self._check_option(option, value)
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.options = options

    @abstractmethod
    def _fit_and_export(self, training: TrainingSet, options: Options) -> ArrayModel:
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
        if type(form) is not LinearModel:
            raise AttributeError(f"The scores of this {self.name} are not linear in the features.")
        return form.column

    def get_state(self) -> dict[str, Any]:
        form = self._fitted()
        return {"classes": self.classes_.tolist(), "form": form.name, "arrays": form.get_state()}

    def set_state(self, state: dict[str, Any]) -> None:
        try:
            classes = state["classes"]
            ensure(len(classes) > 1 and classes == sorted(set(classes)), "the labels are unsound")
            form = {form.name: form for form in self.forms}[state["form"]](**state["arrays"])
            form.check(len(classes))
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"This is not the state of a fitted {self.name}: {error}.") from error
        self.classes_ = np.array(classes, object if isinstance(classes[0], str) else None)
        self._form = form

    def _fit(self, features: Matrix, labels: Array, weights: Array | None) -> Self:
        classes, class_indices = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise DataError(f"{self.name} needs examples of at least two labels.")
        if weights is not None and not (totals := np.bincount(class_indices, weights)).all():
            weightless = classes.tolist()[totals.argmin()]
            raise DataError(f"{self.name} cannot learn {weightless!r}, whose rows all weigh 0.")
        options = {**self.defaults, **self.options}
        if isinstance(options.get("class_weight"), Mapping):
            options["class_weight"] = _class_weight_by_index(
                options["class_weight"], classes.tolist()
            )
        try:
            # The logarithm of a zero weight is harmless, or else the check below refuses it.
            with warnings.catch_warnings(), np.errstate(divide="ignore"):
                # With few rows a label, scikit-learn suspects a regression target.
                warnings.filterwarnings("ignore", "The number of unique classes is greater")
                form = self._fit_filled_columns(
                    TrainingSet(features, class_indices, weights, len(classes)), options
                )
            form.check(len(classes))
        except (TypeError, ValueError) as error:
            if self.options:
                problem = f"{self.name} cannot be fitted with {self.options}: {error}"
                raise SettingsError(problem) from error
            raise DataError(f"{self.name} cannot be fitted to these rows: {error}") from error
        self.classes_, self._form = classes, form
        return self

    def _fit_filled_columns(self, training: TrainingSet, options: Options) -> ArrayModel:
        """Hashing leaves most columns empty. A caller's `max_features` counts them, though."""
        features, width = training.features, training.features.shape[1]
        if self.skips_empty_columns and "max_features" not in options:
            filled = filled_columns(features)
            if 0 < len(filled) < width / 2:
                narrow = replace(training, features=features[:, filled])
                return self._fit_and_export(narrow, options).widened(filled, width)
        return self._fit_and_export(training, options)

    def _fitted(self) -> ArrayModel:
        if self._form is None:
            raise NotFittedError(f"This {self.name} has learned nothing yet. Call fit first.")
        return self._form

    def _check_option(self, option: str, value: object) -> None:
        names = sorted(self.option_names.split())
        if option not in names:
            guess = "".join(f"Did you mean {n!r}? " for n in get_close_matches(option, names, 1))
            raise SettingsError(
                f"{self.name} has no option {option!r}. {guess}Its options are: {', '.join(names)}."
            )
        if option in self.choices and value not in self.choices[option]:
            allowed = " or ".join(map(repr, self.choices[option]))
            raise SettingsError(f"The {option} of {self.name} must be {allowed}, not {value!r}.")


class SampleWeightMixin(ExportedClassifier):
    """Adds `sample_weight` to `fit`."""

    def fit(self, features: Matrix, labels: Array, sample_weight: Array | None = None) -> Self:
        return self._fit(features, labels, sample_weight)


class DecisionFunctionMixin(ExportedClassifier):
    def decision_function(self, features: Matrix) -> Array:
        return self._fitted().scores(features)


class PredictProbaMixin(ExportedClassifier):
    def predict_proba(self, features: Matrix) -> Array:
        return self._fitted().scores(features)


def _class_weight_by_index(
    class_weight: Mapping[Any, float], labels: list[Any]
) -> dict[int, float]:
    # Keys in a settings file are always strings, whatever the labels are.
    indices = {key: index for index, label in enumerate(labels) for key in (str(label), label)}
    for key in class_weight:
        if key not in indices:
            raise SettingsError(f"class_weight names {key!r}, which is not one of the labels.")
    return {indices[key]: weight for key, weight in class_weight.items()}
