"""The variants that read features as counts. Their scores are linear in the features."""

import numpy as np

from shiwake.plugin import Array
from shiwake_plugins.naive_bayes.base import (
    TINY,
    NaiveBayes,
    Polynomial,
    flag,
    log_shares,
    positive,
)
from shiwake_plugins.naive_bayes.tally import Tally


class CountingNB(NaiveBayes):
    needs_nonnegative = True

    def linear_weights(self, column: int) -> tuple[Array, float]:
        """The weights and the bias that give one column of `decision_function`."""
        bias, (weights,) = self._derived()
        return weights[:, column].copy(), float(bias[column])


class MultinomialNB(CountingNB):
    """Multinomial naive Bayes: each label has its own word frequencies.

    The score is log P(label) + Σ count(word) · log P(word | label).

    Args:
        alpha: What is added to every word's count in every label.
        fit_prior: Whether P(label) is its share of the documents, or the same for all.
    """

    def __init__(self, *, alpha: float = 1.0, fit_prior: bool = True) -> None:
        self.alpha = positive("alpha", alpha)
        self.fit_prior = flag("fit_prior", fit_prior)

    def _derive(self, tally: Tally) -> Polynomial:
        documents = tally.documents if self.fit_prior else np.ones_like(tally.documents)
        return Polynomial(log_shares(documents), [log_shares(tally.sums[0] + self.alpha)])


class ComplementNB(CountingNB):
    """Complement naive Bayes, which suits labels of unequal size.

    The score is -Σ count(word) · log P(word | any other label), after Rennie et al. (2003).

    Args:
        alpha: What is added to every word's count in every complement.
        norm: Whether each label's weights are scaled to sum to one.
    """

    def __init__(self, *, alpha: float = 1.0, norm: bool = False) -> None:
        self.alpha = positive("alpha", alpha)
        self.norm = flag("norm", norm)

    def _derive(self, tally: Tally) -> Polynomial:
        counts = tally.sums[0]
        weights = -log_shares(counts.sum(axis=1, keepdims=True) - counts + self.alpha)
        if self.norm:
            weights /= np.maximum(weights.sum(axis=0), TINY)
        return Polynomial(np.zeros_like(tally.documents), [weights])
