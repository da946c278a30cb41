"""scikit-learn's naive Bayes."""

import numpy as np

from shiwake.plugin import Array
from shiwake_plugins.scikit_learn.base import (
    DecisionFunctionMixin,
    Options,
    SampleWeightMixin,
    TrainingSet,
)
from shiwake_plugins.scikit_learn.forms import GaussianModel, LinearModel
from shiwake_plugins.scikit_learn.matrices import dense, slices


class SklearnMultinomialNB(SampleWeightMixin, DecisionFunctionMixin):
    """Multinomial naive Bayes, by scikit-learn."""

    name = "sklearn-multinomial-nb"
    dense_weights = True
    option_names = "alpha class_prior fit_prior force_alpha"
    forms = (LinearModel,)
    needs_nonnegative = True

    def _fit_and_export(self, training: TrainingSet, options: Options) -> LinearModel:
        from sklearn.naive_bayes import MultinomialNB

        estimator = training.fit(MultinomialNB(**options))
        return LinearModel(estimator.feature_log_prob_.T, estimator.class_log_prior_)


class SklearnGaussianNB(SampleWeightMixin, DecisionFunctionMixin):
    """Textbook Gaussian naive Bayes, by scikit-learn."""

    name = "sklearn-gaussian-nb"
    dense_weights = True
    option_names = "priors var_smoothing"
    forms = (GaussianModel,)

    def _fit_and_export(self, training: TrainingSet, options: Options) -> GaussianModel:
        from sklearn.naive_bayes import GaussianNB

        # It needs dense input. Features are independent, so it can have a few at a time.
        features = training.features
        features = features if isinstance(features, np.ndarray) else features.tocsc()
        parts = [
            GaussianNB(**options).fit(dense(features[:, part]), training.labels, training.weights)
            for part in slices(features.shape[1], features.shape[0])
        ]
        means = np.vstack([part.theta_.T for part in parts])
        variances = np.vstack([part.var_.T - part.epsilon_ for part in parts])
        # Smoothing follows the largest variance of all, not of each part.
        variances += max(part.epsilon_ for part in parts)
        return _export_gaussian(means, variances, parts[0].class_prior_)


def _export_gaussian(means: Array, variances: Array, priors: Array) -> GaussianModel:
    if not (variances.all() and priors.all()):
        raise ValueError("a variance or a prior is zero.")
    at_zero = -0.5 * (np.log(2 * np.pi * variances) + means**2 / variances).sum(axis=0)
    return GaussianModel(means / variances, np.log(priors) + at_zero, -0.5 / variances)
