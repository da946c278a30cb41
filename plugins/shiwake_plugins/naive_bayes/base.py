"""The base class of the naive Bayes variants: counting, and scoring in log space."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from shiwake import DataError, NotFittedError, SettingsError
from shiwake.plugin import Array
from shiwake_plugins.naive_bayes.statistics import ClassStatistics

TINY = np.finfo(np.float64).tiny
Number = int | float | np.integer | np.floating


class ScorePolynomial(NamedTuple):
    """Scores as `bias + x @ weights[0] + x² @ weights[1]`, a form that keeps sparse rows sparse.

    `bias` has shape (n_classes,), and each array of `weights` (n_features, n_classes).
    """

    bias: Array
    weights: Sequence[Array]


class NaiveBayes(ABC):
    """A subclass turns the per-class statistics into scores. `_powers = 2` adds sums of squares."""

    incremental = True
    dense_weights = True
    needs_nonnegative = False
    _powers = 1
    _statistics: ClassStatistics | None = None
    _polynomial: ScorePolynomial | None = None

    @abstractmethod
    def _joint_log_likelihood(self, statistics: ClassStatistics) -> ScorePolynomial:
        """The joint log likelihood of a row and each class, as a polynomial in the features."""

    @property
    def classes_(self) -> Array:
        return self._fitted_statistics().labels

    def fit(self, features: Any, labels: Array, sample_weight: Array | None = None) -> Self:
        self._statistics = None
        return self.partial_fit(features, labels, sample_weight)

    def partial_fit(self, features: Any, labels: Array, sample_weight: Array | None = None) -> Self:
        """Learn more rows. They may bring new labels, and new columns after the old ones."""
        rows, labels = _as_csr(features), np.asarray(labels)
        weights = np.ones(len(labels)) if sample_weight is None else np.array(sample_weight, float)
        if not (len(labels) and labels.shape == weights.shape == rows.shape[:1]):
            raise DataError("Naive Bayes needs some rows, each with one label and one weight.")
        if not (np.isfinite(weights).all() and weights.min() >= 0):
            raise DataError("Sample weights must be finite, and not negative.")
        if not np.isfinite(rows.data).all():
            raise DataError("Naive Bayes cannot learn from features that are NaN or infinite.")
        if self.needs_nonnegative and (rows.data < 0).any():
            raise DataError("Negative features cannot be counted. Try 'gaussian-nb'.")
        statistics = self._statistics or ClassStatistics.empty(self._powers, labels.dtype)
        statistics.add(rows, labels, weights)
        self._statistics, self._polynomial = statistics, None
        return self

    def decision_function(self, features: Any) -> Array:
        """The joint log likelihoods, shape (n_rows, n_classes)."""
        bias, weights = self._cached_polynomial()
        rows = _as_csr(features)
        if rows.shape[1] != len(weights[0]):
            raise DataError(f"There are {rows.shape[1]} features, not {len(weights[0])}.")
        scores: Array = bias + rows @ weights[0]
        for power, higher_weights in enumerate(weights[1:], start=2):
            scores += rows.power(power) @ higher_weights
        return scores

    def predict_log_proba(self, features: Any) -> Array:
        scores = self.decision_function(features)
        scores -= scores.max(axis=1, keepdims=True)
        scores -= np.log(np.exp(scores).sum(axis=1, keepdims=True))
        return scores

    def predict_proba(self, features: Any) -> Array:
        return np.exp(self.predict_log_proba(features))

    def predict(self, features: Any) -> Array:
        best: Array = self.decision_function(features).argmax(axis=1)
        return self.classes_[best]

    def get_state(self) -> dict[str, Any]:
        return self._fitted_statistics().get_state()

    def set_state(self, state: dict[str, Any]) -> None:
        statistics = ClassStatistics.from_state(state, self._powers)
        if self.needs_nonnegative and (statistics.sums < 0).any():
            raise ValueError("The naive Bayes counts are negative.")
        self._statistics, self._polynomial = statistics, None

    def _fitted_statistics(self) -> ClassStatistics:
        if self._statistics is None:
            raise NotFittedError("This classifier has learned nothing yet. Call fit first.")
        return self._statistics

    def _cached_polynomial(self) -> ScorePolynomial:
        # No lock is needed: threads that race here assign equal values, atomically.
        if self._polynomial is None:
            self._polynomial = self._joint_log_likelihood(self._fitted_statistics())
        return self._polynomial


def log_normalize(totals: Array) -> Array:
    """`log(totals / totals.sum(axis=0))`, kept finite where a total is zero."""
    shares: Array = np.log(np.maximum(totals, TINY))
    shares -= np.log(np.maximum(totals.sum(axis=0), TINY))
    return shares


def checked_positive(name: str, value: float) -> float:
    if not (isinstance(value, Number) and 0 < value < math.inf):
        raise SettingsError(f"{name} must be a number above 0, not {value!r}.")
    return value


def checked_bool(name: str, value: bool) -> bool:
    if value not in (True, False):
        raise SettingsError(f"{name} must be true or false, not {value!r}.")
    return value


def _as_csr(features: Any) -> Any:
    if getattr(features, "format", None) == "csr" and features.dtype == np.float64:
        return features
    from scipy.sparse import csr_array

    return csr_array(features, dtype=np.float64)
