"""The variants that read features as counts. Their scores are linear in the features."""

import numpy as np

from shiwake.plugin import Array
from shiwake_plugins.naive_bayes.base import (
    TINY,
    NaiveBayes,
    ScorePolynomial,
    checked_bool,
    checked_positive,
    log_normalize,
)
from shiwake_plugins.naive_bayes.statistics import ClassStatistics


class DiscreteNB(NaiveBayes):
    needs_nonnegative = True

    def linear_weights(self, column: int) -> tuple[Array, float]:
        """The weights and the bias that give one column of `decision_function`."""
        bias, (weights,) = self._cached_polynomial()
        return weights[:, column].copy(), float(bias[column])


class MultinomialNB(DiscreteNB):
    """Multinomial naive Bayes: each label has its own word frequencies.

    The score is log P(label) + Σ count(word) · log P(word | label).

    Args:
        alpha: What is added to every word's count in every label.
        fit_prior: Whether P(label) is its share of the documents, or the same for all.
    """

    def __init__(self, *, alpha: float = 1.0, fit_prior: bool = True) -> None:
        self.alpha = checked_positive("alpha", alpha)
        self.fit_prior = checked_bool("fit_prior", fit_prior)

    def _joint_log_likelihood(self, statistics: ClassStatistics) -> ScorePolynomial:
        class_counts = (
            statistics.class_counts if self.fit_prior else np.ones_like(statistics.class_counts)
        )
        return ScorePolynomial(
            log_normalize(class_counts), [log_normalize(statistics.sums[0] + self.alpha)]
        )


class ComplementNB(DiscreteNB):
    """Complement naive Bayes, which suits labels of unequal size.

    The score is -Σ count(word) · log P(word | any other label), after Rennie et al. (2003).

    Args:
        alpha: What is added to every word's count in every complement.
        norm: Whether each label's weights are scaled to sum to one.
    """

    def __init__(self, *, alpha: float = 1.0, norm: bool = False) -> None:
        self.alpha = checked_positive("alpha", alpha)
        self.norm = checked_bool("norm", norm)

    def _joint_log_likelihood(self, statistics: ClassStatistics) -> ScorePolynomial:
        counts = statistics.sums[0]
        weights = -log_normalize(counts.sum(axis=1, keepdims=True) - counts + self.alpha)
        if self.norm:
            weights /= np.maximum(weights.sum(axis=0), TINY)
        return ScorePolynomial(np.zeros_like(statistics.class_counts), [weights])
