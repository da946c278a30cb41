"""Classifiers that go by distance: to the nearest examples, or to each label's mean."""

from typing import ClassVar

import numpy as np

from shiwake_plugins.scikit_learn.base import (
    DecisionFunctionMixin,
    Options,
    PredictProbaMixin,
    SampleWeightMixin,
    TrainingSet,
)
from shiwake_plugins.scikit_learn.forms import LinearModel, NeighboursModel
from shiwake_plugins.scikit_learn.matrices import dense, squared_norms, transposed


class NearestNeighbours(PredictProbaMixin):
    """A vote of the k nearest training rows, as in scikit-learn."""

    name = "knn"
    option_names = "metric n_neighbors weights"
    choices: ClassVar = {"metric": ("cosine", "euclidean"), "weights": ("distance", "uniform")}
    # Equal votes would always tie when each label has one example.
    defaults: ClassVar = {"metric": "cosine", "weights": "distance"}
    forms = (NeighboursModel,)

    def _fit_and_export(self, training: TrainingSet, options: Options) -> NeighboursModel:
        from sklearn.neighbors import KNeighborsClassifier

        estimator = KNeighborsClassifier(algorithm="brute", **options)
        estimator.fit(training.features, training.labels)
        return NeighboursModel(
            examples=transposed(training.features),
            labels=training.labels.astype(np.int32),
            n_neighbours=min(int(estimator.n_neighbors), len(training.labels)),
            cosine=estimator.metric == "cosine",
            weigh_by_distance=estimator.weights == "distance",
        )


class NearestMean(SampleWeightMixin, DecisionFunctionMixin):
    """The label whose mean row is nearest, as in scikit-learn's NearestCentroid."""

    name = "nearest-mean"
    dense_weights = True
    option_names = "metric"
    choices: ClassVar = {"metric": ("euclidean",)}
    forms = (LinearModel,)

    def _fit_and_export(self, training: TrainingSet, options: Options) -> LinearModel:
        from scipy.sparse import csr_array

        # NearestCentroid would make the whole matrix dense to find these means.
        rows = np.arange(len(training.labels))
        weights = np.ones(len(rows)) if training.weights is None else training.weights
        shares = weights / np.bincount(training.labels, weights)[training.labels]
        means = dense(csr_array((shares, (training.labels, rows))) @ training.features)
        # This is -|row - mean|² without the row's own length, which is the same for every label.
        return LinearModel(2 * means.T, -squared_norms(means, axis=1))
