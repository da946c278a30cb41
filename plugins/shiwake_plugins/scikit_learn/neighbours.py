"""Classifiers that go by distance: to the nearest examples, or to each label's mean."""

from typing import ClassVar

import numpy as np

from shiwake_plugins.scikit_learn.base import (
    GivesProbabilities,
    GivesScores,
    Options,
    Training,
    Weighted,
)
from shiwake_plugins.scikit_learn.forms import Linear, Neighbours
from shiwake_plugins.scikit_learn.matrices import dense, squared_lengths, transposed


class NearestNeighbours(GivesProbabilities):
    """A vote of the k nearest training rows, as in scikit-learn."""

    name = "knn"
    accepts = "metric n_neighbors weights"
    choices: ClassVar = {"metric": ("cosine", "euclidean"), "weights": ("distance", "uniform")}
    # Equal votes would always tie when each label has one example.
    defaults: ClassVar = {"metric": "cosine", "weights": "distance"}
    forms = (Neighbours,)

    def _learn(self, training: Training, options: Options) -> Neighbours:
        from sklearn.neighbors import KNeighborsClassifier

        estimator = KNeighborsClassifier(algorithm="brute", **options)
        estimator.fit(training.features, training.labels)
        return Neighbours(
            examples=transposed(training.features),
            labels=training.labels.astype(np.int32),
            n_neighbours=min(int(estimator.n_neighbors), len(training.labels)),
            cosine=estimator.metric == "cosine",
            weigh_by_distance=estimator.weights == "distance",
        )


class NearestMean(Weighted, GivesScores):
    """The label whose mean row is nearest, as in scikit-learn's NearestCentroid."""

    name = "nearest-mean"
    dense_weights = True
    accepts = "metric"
    choices: ClassVar = {"metric": ("euclidean",)}
    forms = (Linear,)

    def _learn(self, training: Training, options: Options) -> Linear:
        from scipy.sparse import csr_array

        # NearestCentroid would make the whole matrix dense to find these means.
        rows = np.arange(len(training.labels))
        weights = np.ones(len(rows)) if training.weights is None else training.weights
        shares = weights / np.bincount(training.labels, weights)[training.labels]
        means = dense(csr_array((shares, (training.labels, rows))) @ training.features)
        # This is -|row - mean|² without the row's own length, which is the same for every label.
        return Linear(2 * means.T, -squared_lengths(means, axis=1))
